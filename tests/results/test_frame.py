import pytest

from tests.results.records import store, store_seeds
from textgan_bench import InputError, load_results


def test_results_load_as_a_data_frame(tmp_path):
    store_seeds(tmp_path, "mle", {"nll_test": [1, 2, 3]})
    store(tmp_path, "mle", 0, {"bleu4": 0.5}, suite="reviews.txt", budget="smoke")
    frame = load_results(results=tmp_path)
    assert frame[["suite", "budget", "metric", "mean", "seeds"]].to_numpy().tolist() == [
        ["reviews.txt", "smoke", "bleu4", 0.5, 1],
        ["synthetic", "quick", "nll_test", 2, 3],
    ]
    assert frame["low"].isna().tolist() == [True, False]
    assert load_results("folder/reviews.txt", results=tmp_path)["metric"].tolist() == ["bleu4"]
    assert load_results(results=tmp_path, budget="quick")["suite"].tolist() == ["synthetic"]


def test_an_empty_folder_gives_an_empty_frame_with_columns(tmp_path):
    assert load_results(results=tmp_path)["mean"].empty


@pytest.mark.parametrize("wrong", [{"budget": "quik"}, {"checkpoint": "best"}, {"suite": "synthtic"}])
def test_a_mistyped_name_is_refused(tmp_path, wrong):
    with pytest.raises(InputError, match=next(iter(wrong.values()))):
        load_results(results=tmp_path, **wrong)
