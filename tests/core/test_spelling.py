import pytest
from hypothesis import given
from hypothesis import strategies as st

from textgan_bench.core.spelling import as_written


@pytest.mark.parametrize(
    ("tokens", "written"),
    [
        ("i do n't know , it 's fine .", "I don't know, it's fine."),
        ("`` why ? '' he said -lrb- twice -rrb- ...", '"Why?" He said (twice)...'),
        ('the dogs \' " bowl " costs $ 5 , or 10 % . yes !', 'The dogs\' "bowl" costs $5, or 10%. Yes!'),
        ("<unk> runs ... and runs", "<unk> runs... and runs"),
        ("", ""),
    ],
)
def test_known_sentences(tokens, written):
    assert as_written(tokens) == written


@given(st.lists(st.sampled_from(["dog", "é", "i", ".", ",", "n't", "'s", "(", ")", '"', "$", "3"])))
def test_only_spaces_and_case_change(tokens):
    assert as_written(" ".join(tokens)).lower().replace(" ", "") == "".join(tokens)
