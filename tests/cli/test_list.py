from tests.results.records import store


def rows(outcome):
    assert outcome.code == 0
    return {line.split()[0]: line for line in outcome.out.splitlines()[1:]}


def test_methods_show_their_aliases_abilities_and_citations(cli):
    listed = rows(cli("list", "methods"))
    assert "(rnnlm)" in listed["mle"] and "Yu et al., 2017" in listed["seqgan"]
    assert "fill" in listed["maskgan"] and "fill" not in listed["seqgan"]
    assert "estimated likelihood, sketch" in listed["delibgan-2"]


def test_one_method_shows_its_settings_at_each_budget(cli):
    printed = cli("list", "methods", "seqgan").out
    assert "rollouts = 16  (quick: " in printed and "Completions of each prefix." in printed
    assert "Did you mean 'seqgan'" in cli("list", "methods", "seqgn").err


def test_suites_leave_out_their_bases(cli):
    listed = rows(cli("list", "suites"))
    assert {"synthetic", "sstb", "happydb", "wmt_news", "coco"} <= listed.keys() and "common" not in listed


def test_metrics_say_which_direction_is_better(cli):
    listed = rows(cli("list", "metrics"))
    assert [listed[id].split()[1] for id in ("bleu4", "self_bleu4")] == ["higher", "lower"]


def test_runs_show_what_failed_and_what_was_superseded(cli, tmp_path):
    assert "There are no runs" in cli("list", "runs").err
    results = tmp_path / "results"
    store(results, "oracle")
    store(results, "mle", recipe="aaaaaaaa")
    store(results, "mle", recipe="bbbbbbbb", minute=1, overrides={"width": 8})
    store(results, "[red]x", error="out of memory")
    store(results, "cot", suite="sstb", budget="paper")

    lines = [" ".join(line.split()) for line in cli("list", "runs").out.splitlines()[1:]]
    assert lines == [
        "sstb paper cot 0 aaaaaaaa 0 done",
        "synthetic quick mle 0 bbbbbbbb 0 done (width=8)",
        "synthetic quick mle 0 aaaaaaaa 0 earlier",
        "synthetic quick [red]x 0 aaaaaaaa 0 failed: out of memory",
    ]
    assert list(rows(cli("list", "runs", "--suite", "sstb"))) == ["sstb"]
    assert list(rows(cli("list", "runs", "--budget", "quick"))) == ["synthetic"]
