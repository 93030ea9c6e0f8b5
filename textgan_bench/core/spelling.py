"""Tokenised text as a person would write it, which is what pretrained models have learned from."""

import re

from textgan_bench.core.sentences import Dataset, Sentences

_TREEBANK = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "``": "“", "''": "”", "`": "‘", "i": "I"}
_JOINS_THE_LAST = re.compile(r"[.,;:!?%)\]}…”’»।。、，！？]+|n't|'(?:s|m|d|re|ve|ll)?")
_JOINS_THE_NEXT = re.compile(r"[(\[{$£#“‘«¿¡]")
_STRAIGHT = str.maketrans("“”‘", '""\'')
_FIRST_LETTER = re.compile(r"""(^|(?<!\.\.)[.!?]["')]* )(["'(¿¡]*)([^\W\d_])""")


def as_written(text: str) -> str:
    """`i do n't know .` becomes `I don't know.`"""
    parts, joined, quoting = [], True, False
    for token in text.split():
        token = _TREEBANK.get(token, token)
        if token == '"':
            token, quoting = "”" if quoting else "“", not quoting
        parts.append(token if joined or _JOINS_THE_LAST.fullmatch(token) else f" {token}")
        joined = bool(_JOINS_THE_NEXT.fullmatch(token))
    written = "".join(parts).translate(_STRAIGHT)
    return _FIRST_LETTER.sub(lambda found: found[1] + found[2] + found[3].upper(), written)


def written_texts(sentences: Sentences, dataset: Dataset) -> list[str]:
    """The sentences as text, detokenised if their tokens are words."""
    texts = dataset.decode(sentences)
    return list(map(as_written, texts)) if (dataset.words or dataset).vocabulary.separator else texts
