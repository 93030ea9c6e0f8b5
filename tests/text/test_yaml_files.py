import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from textgan_bench.core.errors import InputError
from textgan_bench.core.yaml_files import parse_yaml

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text("ab1: é", max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab", max_size=2), inner, max_size=3),
    max_leaves=10,
)


def multiplying(first, later):
    return "\n".join([f"a0: &a0 {first}", *(f"a{n + 1}: &a{n + 1} {later(f'*a{n}')}" for n in range(60))])


@given(VALUES)
def test_what_is_written_is_read_back(value):
    assert parse_yaml(yaml.safe_dump([value, value]), "a.yaml") == [value, value]


def test_values_anchors_and_merges_keep_their_meaning():
    text = "a: &a {rate: 1e-3, flag: yes, n: 010}\nb: &b {m: 1_000}\nc: {<<: [*a, *b], n: 2}"
    assert parse_yaml(text, "a.yaml")["c"] == {"rate": "1e-3", "flag": True, "n": 2, "m": 1000}


WRONG = {
    "twice": ("data: {}\nname: a\ndata: {}", "line 3: the key 'data' is also on line 1"),
    "twice-inside": ("data:\n  train: a\n  'train': b", "line 3: the key 'train' is also on line 2"),
    "merge-twice": ("a: &a {}\nb: {<<: *a, <<: *a}", "the key '<<' is also on line 2"),
    "aliases": (multiplying("[x]", lambda alias: f"[{alias}, {alias}, {alias}]"), "aliases repeat"),
    "merges": (multiplying("{k: 1}", lambda alias: f"{{<<: [{alias}, {alias}, {alias}]}}"), "aliases repeat"),
    "nested": ("description: " + "[" * 3000 + "]" * 3000, "line 1: the values nest more than"),
    "nested-by-aliases": (multiplying("[x]", lambda alias: f"[{alias}]"), "nest more than"),
    "circle": ("description: &a [*a]", "inside its own anchor"),
    "date": ("description: 2024-13-45", "cannot be read as YAML"),
    "long-value": (f"description: [{'word, ' * 2000}]", "description cannot be"),
    "large": ("#" * 1_000_001, "more than 1,000,000 bytes"),
}


@pytest.mark.parametrize("case", WRONG)
def test_a_wrong_suite_gets_a_short_refusal(cli, write, case):
    content, message = WRONG[case]
    path = write("own.yaml", content)
    outcome = cli("data", "show", path)
    assert outcome.code == 2 and message in outcome.err
    assert len(outcome.err) < len(str(path)) + 300


def test_a_value_of_set_is_checked_too(cli):
    outcome = cli("run", "synthetic", "--dry-run", "--set", "mle.width=" + "[" * 3000)
    assert outcome.code == 2 and "nest more than" in outcome.err and len(outcome.err) < 300


def test_errors_name_their_source():
    with pytest.raises(InputError, match="--set a cannot be read as YAML"):
        parse_yaml("{", "--set a")
