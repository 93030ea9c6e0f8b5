from textgan_bench import score

SPACED = [f"the dog number {number} sleeps ." for number in range(10)] * 4


def test_a_suites_own_tokenizer_is_used_unless_another_is_given(tmp_path):
    (tmp_path / "dogs.txt").write_text("\n".join(SPACED))
    suite = tmp_path / "dogs.yaml"
    suite.write_text("extends: text\ndata: {train: dogs.txt, tokenizer: whitespace}\n")
    assert score(["dog, cat,"], suite=suite, metrics="distinct1") == {"distinct1": 1}
    assert score(["dog, cat,"], suite=suite, metrics="distinct1", tokenizer="nltk") == {"distinct1": 3 / 4}


def test_text_without_spaces_is_split_into_characters_as_in_a_run():
    test = ["今天天气很好我们出去走走吧", "这部电影的结局让人非常意外"] * 5
    assert score(["天天很好"], test=test, metrics="distinct1") == {"distinct1": 3 / 4}
