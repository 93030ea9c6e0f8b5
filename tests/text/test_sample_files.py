"""Samples as other tools write them are read as the plain lines that they stand for."""

import csv
import io
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.text.corpora import as_text, texts
from textgan_bench.core.errors import InputError
from textgan_bench.text.samples import dataset_from_files, has_column, read_samples

REAL = ["the kettle sings .", "my café , then home .", "rain again ."]
LINES = ["the kettle waits , then sings .", "rain at the café .", "my home again ."]
SAMPLES = st.lists(st.sampled_from(LINES), min_size=3, max_size=8)
WITH_EMPTY_ONES = st.lists(st.sampled_from([*LINES, ""]), max_size=8).map(lambda some: [*some, *LINES * 4])


def read(samples, real=REAL, name="samples.txt"):
    """`samples` is a list, or a file's content."""
    with TemporaryDirectory() as folder:
        if isinstance(samples, str):
            content, samples = samples, Path(folder, name)
            samples.write_bytes(content.encode())
        sentences, dataset = read_samples(samples, dataset_from_files(real, None, "words"))
    return texts(dataset, sentences)


def table(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


FILES = {
    "doubled-ends.txt": lambda lines: "".join(f"{line}\r\r\n" for line in lines),
    "old-mac.txt": lambda lines: "".join(f"{line}\r" for line in lines),
    "stray-return.txt": lambda lines: as_text(lines).replace(" ", "\r", 1),
    "coloured.txt": lambda lines: as_text(f"\x1b[1;32m{line}\x1b[0m" for line in lines),
    "fenced.txt": lambda lines: as_text(["```text", *lines, "```"]),
    "double-spaced.txt": lambda lines: "".join(f"{line}\n\n" for line in lines),
    "triple-spaced.txt": "\r\n\r\n\r\n".join,
    "banners.txt": lambda lines: as_text(f"== Sample {n} ==\n{line}\n" for n, line in enumerate(lines)),
    "wrapped.txt": lambda lines: as_text(
        f"Output {n}:\n{line.replace(' ', '\n', 1)}" for n, line in enumerate(lines)
    ),
    "rules.txt": lambda lines: as_text(f"---\n{line}" for line in lines),
    "quoted.txt": lambda lines: table([[line] for line in lines], quoting=csv.QUOTE_ALL),
    "escaped.txt": lambda lines: as_text(map(json.dumps, lines)),
    "no-header.csv": lambda lines: table([[line] for line in lines]),
    "one-column.csv": lambda lines: table([["poem"], *([line] for line in lines)]),
    "bare-commas.csv": lambda lines: as_text(["generated text", *lines]),
    "indexed.csv": lambda lines: table([("", "0"), *enumerate(lines)]),
    "blank-rows.csv": lambda lines: table(
        [("id", "text"), *enumerate(lines)],
    ).replace("\r\n", "\n,\n\n"),
    "strings.json": json.dumps,
    "coloured.json": lambda lines: json.dumps([f"\x1b[32m{line}\x1b[0m" for line in lines]),
    "objects.json": lambda lines: json.dumps([{"n": 1, "Text": line} for line in lines], indent=2),
    "wrapped.json": lambda lines: json.dumps({"model": "m", "seeds": [1], "outputs": lines}),
    "lines.json": lambda lines: as_text(json.dumps({"poem": line}) for line in lines),
    "strings.jsonl": lambda lines: as_text(map(json.dumps, lines)),
}


@pytest.mark.parametrize("name", FILES)
@given(WITH_EMPTY_ONES)
def test_every_sample_counts_once_and_so_do_empty_ones(name, lines):
    assert read(FILES[name](lines), name=name) == lines


def test_a_json_object_without_the_text_is_no_empty_sample():
    with pytest.raises(InputError, match="line 1 has no key 'text'"):
        read('{"model": "m"}\n{"text": "a b"}\n', name="a.jsonl")


def test_a_single_json_line_with_a_list_is_one_sample():
    assert read('{"text": "a b", "tokens": ["a", "b"]}\n', name="a.jsonl") == ["a b"]


def test_json_may_be_one_long_line():
    assert len(read(json.dumps(LINES * 3000), name="a.json")) == 9000


def test_a_few_blank_lines_are_empty_samples():
    for lines in (["a", "", "b"], ["a", "", "b", "c", "", "", "d"], ["", "a", "b"]):
        assert read(as_text(lines)) == lines


def test_an_end_marker_on_a_line_of_its_own():
    assert read(as_text(f"{line}\n<|endoftext|>" for line in LINES)) == LINES
    lines = ["a", "", "b", ""]
    assert read(as_text(f"{line}</s>" for line in lines)) == lines


def test_several_lines_between_rules_are_ambiguous():
    with pytest.raises(InputError, match="line 3: '==========' is a separator"):
        read("a\nb\n==========\nc\nd\n")
    assert read("a\nb\n---\nc\n") == ["a", "b", "---", "c"]


def test_quotes_around_dialogue_are_text():
    assert read('"Go."\nWe went.\n') == ['" go . "', "we went ."]
    assert read('"Go."\n"No."\n', real=['"Stay."', "We stayed."]) == ['" go . "', '" no . "']
    assert read('id\ttext\n1\t"Go."\n2\ta "b"\n', name="a.tsv") == ['" go . "', 'a " b "']


@given(st.lists(st.sampled_from(['"a b', 'c d "', "e", 'f " g']), min_size=1, max_size=8))
def test_stray_quotes_in_a_tsv_file_lose_no_row(lines):
    content = as_text(["id\ttext", *(f"{n}\t{line}" for n, line in enumerate(lines))])
    assert read(content, name="a.tsv") == read(lines)


@pytest.mark.parametrize("separator", "\t,")
def test_a_spreadsheets_cell_may_span_lines(separator):
    content = table([("id", "text"), (1, 'a\n"b", c'), (2, "d\ne, f")], delimiter=separator)
    assert read(content, name="a.csv") == ['a " b " , c', "d e , f"]


MARKED = [
    "<s> {} </s> <pad> <pad>",
    "</s><s>{}</s>left over",
    "<|endoftext|><|endoftext|>{}<|endoftext|>another text",
    "[CLS] {} [SEP] [PAD]",
    "BOS {} EOS more EOS",
    "<PAD> <SOS> {} <EOS> more",
    "{} PAD PAD",
    "{} <end> more",
]


@pytest.mark.parametrize("form", MARKED)
def test_markers_are_not_words_and_nothing_after_the_end_counts(form):
    assert read([form.format(line) for line in LINES]) == LINES


def test_a_sample_of_markers_alone_is_empty():
    assert read(["<s> </s> more", "EOS EOS", "<eos> more", "<pad>"]) == [""] * 4


def test_other_unknown_markers_are_the_unknown_word():
    assert read(["a [UNK] b UNK"]) == ["a <unk> b <unk>"]


@pytest.mark.parametrize("word", ["EOS", "<s>", "</s>", "@@", "##", "##1", "a@@", "▁", "Ġużi"])
def test_a_mark_that_the_real_text_has_is_a_word(word):
    real = [f"we {word} go"]
    dataset = dataset_from_files(real, None, "words")
    assert read(real, real) == texts(dataset, dataset.test)
    assert read(["we go <pad>"], real) == ["we go"]


def test_a_word_in_lower_case_does_not_hide_the_marker_in_capitals():
    real = ["a pad for my eos camera"]
    assert read(["my EOS camera pad EOS PAD", "send an SOS now"], real) == [
        "my eos camera pad",
        "send an sos now",
    ]


def byte_level(piece):
    return piece.encode().decode("latin-1")


PIECES = {
    "bpe": lambda pieces: "@@ ".join(pieces),
    "wordpiece": lambda pieces: " ##".join(pieces),
    "sentencepiece": lambda pieces: "▁" + " ".join(pieces),
    "byte-level": lambda pieces: "Ġ" + " ".join(map(byte_level, pieces)),
    "word-ends": lambda pieces: " ".join(pieces) + "</w>",
}


@pytest.mark.parametrize("kind", PIECES)
@given(SAMPLES, st.integers(1, 5))
def test_subword_pieces_are_joined(kind, lines, size):
    def marked(word):
        return PIECES[kind]([word[start : start + size] for start in range(0, len(word), size)])

    assert read([f"<s> {' '.join(map(marked, line.split()))} </s>" for line in lines]) == lines


@pytest.mark.parametrize("batches", [1, 3])
def test_a_batch_under_a_banner_is_never_read_as_one_sample(batches):
    with pytest.raises(InputError, match="line 1: '== Generation 0 ==' is a separator"):
        read("".join(as_text([f"== Generation {n} ==", *LINES]) for n in range(batches)))


def test_a_first_sentence_that_ends_like_a_column_name_is_no_header():
    lines = ["i loved every single word", *LINES]
    assert read(as_text(lines), name="a.csv") == lines


def test_a_cell_that_says_text_is_no_header():
    with pytest.raises(InputError, match="Choose from: id, kind, review"):
        read(table([("id", "kind", "review"), *((n, "text", LINES[n]) for n in range(3))]), name="a.csv")
    for lines in ([*LINES * 2, "text", "rain"], ["rain .", "pictures , text , sound", "home ."]):
        assert read(as_text(["sentence", *lines]), name="a.csv") == lines


def test_titles_and_repeated_headers_are_counted(caplog):
    caplog.set_level("INFO", "textgan_bench")
    assert read("Run 4\n\nid,text\n1,a\nid,text\n2,b\n", name="a.csv") == ["a", "b"]
    assert "1 line above the header" in caplog.text and "1 repeat of the header" in caplog.text


def test_a_table_with_no_rows_still_has_its_columns(tmp_path):
    (path := tmp_path / "a.csv").write_text("id,review\n")
    assert has_column(path, "review") and not has_column(path, "poem")


def test_a_line_above_the_first_banner_is_not_taken_for_a_sample():
    with pytest.raises(InputError, match="line 2"):
        read("Loading the model\n== Sample 1 ==\nrain\n== Sample 2 ==\nhome\n")


def test_masked_digits_are_no_subword_pieces():
    assert read(["a ##-day trip of ##.# miles"]) == ["a ## - day trip of ## . # miles"]
