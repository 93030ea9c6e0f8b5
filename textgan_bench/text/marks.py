"""What other tools leave in their samples: start, end and padding markers, and subword marks."""

import re
from collections.abc import Iterable, Iterator
from itertools import batched

from textgan_bench.core.sentences import UNKNOWN, Dataset

_ROLES = {
    marker: role
    for role, markers in {
        "start": "<s> <bos> <sos> <go> <start> <cls> [bos] [sos] [cls] [start] _go bos sos "
        "<|startoftext|> <|begin_of_text|> <|im_start|> <|bos|>",
        "end": "<eos> <end> <stop> <sep> [eos] [end] [sep] _eos eos "
        "<|im_end|> <|eot_id|> <|end|> <|eos|> <end_of_turn>",
        "start or end": "</s> <|endoftext|> <|end_of_text|>",  # BART, OPT and GPT-2 also begin with these
        "padding": "<pad> <blank> [pad] _pad pad <|pad|> <|padding|>",
        "unknown": "[unk] _unk unk",
    }.items()
    for marker in markers.split()
}
_BARE = [marker.upper() for marker in _ROLES if marker[0] not in "<["]  # bare words, in capitals
_IN_ANGLES, _IN_SQUARE_BRACKETS = r"<[\w/|]{1,20}>", r"\[\w{3,5}\]"
_MARKER = re.compile(rf"({_IN_ANGLES}|{_IN_SQUARE_BRACKETS}|(?<![^\s.!?>])(?:{'|'.join(_BARE)})(?![^\s<]))")

_BPE_PIECE = re.compile(r"(?<!\S)(\S*[^\s@])@@(?:\s+|$)")
_WORD_PIECE = re.compile(r"(?:^|\s)##([^\s#.,:/%-]\S*)")  # not ##.# or ##-day, whose digits were masked
_SENTENCEPIECE, _BYTE_LEVEL, _WORD_END = "▁", "Ġ", "</w>"

# Byte-level BPE writes a printable byte as itself, and the others as the characters from U+0100 on.
_UNPRINTABLE = [byte for byte in range(256) if byte <= 32 or 127 <= byte <= 160 or byte == 173]
_BYTES = {256 + number: byte for number, byte in enumerate(_UNPRINTABLE)}


def marks_in(text: str) -> set[str]:
    """Whatever in the text looks like a marker or a subword mark."""
    candidates = re.findall(_IN_ANGLES, text) + re.findall(_IN_SQUARE_BRACKETS, text)
    candidates += [word for word in _BARE if word in text and re.search(rf"\b{word}\b", text)]
    found = {marker.lower() for marker in candidates if marker.lower() in _ROLES}
    found.update(mark for mark in (_SENTENCEPIECE, _BYTE_LEVEL, _WORD_END) if mark in text)
    if _BYTE_LEVEL.lower() in text:  # Maltese
        found.add(_BYTE_LEVEL)
    for mark, pattern in (("@@", _BPE_PIECE), ("##", _WORD_PIECE)):
        if mark in text:
            found.update(match[0].strip().lower() for match in pattern.finditer(text))
    return found


def noting_marks(texts: Iterable[str], found: set[str]) -> Iterator[str]:
    """Yield the texts unchanged, and add their `marks_in` to `found`."""
    for batch in batched(texts, 1000, strict=False):
        found |= marks_in("\n".join(batch))
        yield from batch


class MarkRemover:
    """Cleans one sample at a time. A mark that the real text also has is text, and stays."""

    def __init__(self, dataset: Dataset) -> None:
        self._literal = dataset.literal_marks
        self._lower_case_words = set(_BARE).intersection(word.strip().upper() for word in dataset.lexicon)
        self.removed: dict[str, None] = {}  # in the order that they were met

    def __call__(self, text: str) -> str:
        return self._joined_pieces(self._without_markers(text))

    def ends_a_sample(self, text: str) -> bool:
        return self._role(text) in ("end", "start or end")

    def _role(self, marker: str) -> str | None:
        if marker.lower() in self._literal or (marker[:1] not in "<[" and marker not in _BARE):
            return None
        return _ROLES.get(marker.lower())

    def _without_markers(self, text: str) -> str:
        parts = _MARKER.split(text)  # text, marker, text, ...
        with_text = [place for place in range(0, len(parts), 2) if parts[place].strip()] or [len(parts)]
        kept, opened = parts[:1], False
        for place in range(1, len(parts), 2):
            marker, role = parts[place], self._role(parts[place])
            is_first, is_last = place < with_text[0], place > with_text[-1]
            if marker in _BARE and not is_first:
                # Among words, SOS is one too, and so is PAD where the real text has "pad".
                is_word = role == "start" or (marker in self._lower_case_words and not is_last)
                role = None if is_word else role
            if role is None:
                kept.append(marker)
            else:
                self.removed[marker] = None
                if role == "end" or (role == "start or end" and (opened or not is_first)):
                    break
                opened |= role == "start"
                kept.append(UNKNOWN if role == "unknown" else " ")
            kept.append(parts[place + 1])
        return "".join(kept)

    def _joined_pieces(self, text: str) -> str:
        for mark in (_SENTENCEPIECE, _BYTE_LEVEL, _WORD_END):
            if mark in text and mark not in self._literal:
                self.removed[mark] = None
                joined = "".join(text.split())
                return _from_bytes(joined) if mark == _BYTE_LEVEL else joined.replace(mark, " ")
        if "@@" in text:
            text = _BPE_PIECE.sub(lambda match: self._piece(match, "@@"), text)
        if "##" in text:
            text = _WORD_PIECE.sub(lambda match: self._piece(match, "##"), text)
        return text

    def _piece(self, match: re.Match[str], mark: str) -> str:
        if match[0].strip().lower() in self._literal:
            return match[0]
        self.removed[mark] = None
        return match[1]


def _from_bytes(pieces: str) -> str:
    try:
        return pieces.translate(_BYTES).encode("latin-1").decode()
    except UnicodeError:  # only the spaces were left marked
        return pieces.replace(_BYTE_LEVEL, " ")
