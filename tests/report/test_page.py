import html
import json
import os
import re
import shutil
import subprocess

import pytest

from tests.report.conftest import HOSTILE
from tests.results.records import store, store_seeds
from textgan_bench.report.tables.summary import summary
from textgan_bench.results.comparison import compare
from textgan_bench.results.selection import find_runs
from textgan_bench.results.suites import StoredSuite

BROWSER = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)

# The report allows no script, so a page of the test's own looks at it through a frame.
INSPECTOR = """<!doctype html><iframe src="report.html" width="400" onload="
const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
document.body.textContent = JSON.stringify({
  title: page.title,
  scripts: page.scripts.length,
  drawn: all('img').map(image => image.naturalWidth > 0),
  requests: this.contentWindow.performance.getEntriesByType('resource').length,
  rows: all('#scores tbody bdi').map(name => name.innerText),
  samples: all('#samples li div').map(line => line.innerText),
  fits: page.documentElement.scrollWidth <= page.documentElement.clientWidth,
})"></iframe>"""


def judged(results):
    return summary(compare(find_runs(StoredSuite(results, "synthetic"))[0], "final"))


def test_the_verdict_names_the_winner_and_the_collapse(synthetic):
    headline, broken = judged(synthetic)
    assert headline.startswith("CoT beats MLE at equal coverage. These runs were not checked for copying")
    assert broken.startswith("Broken: SeqGAN (collapsed")


def test_the_verdict_claims_nothing_without_a_baseline_or_a_criterion(results):
    store_seeds(results, "cot", {"nll_test": [1, 1.1, 1.2]})
    assert "The baseline, mle, has no finished run" in judged(results)[0]
    store_seeds(results, "mle", {"nll_test": [9, 9, 9]})
    headline, undecided = judged(results)
    assert headline.startswith("No method is shown to beat MLE")
    assert undecided == "Undecided: CoT (no Frontier gain, as it was not scored)."


def test_sketches_stand_beside_their_sentences(results, cli, tmp_path):
    folder = store(results, "two-pass", 0, {"nll_test": 1}, settings={"width": 32})
    (folder / "sketches.txt").write_text("rough <b>\tfine text\n", encoding="utf-8")
    assert cli("report", "--suite", "synthetic", "-o", tmp_path / "report.html").code == 0
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert re.search(r"rough &lt;b&gt;.*\s*.*fine text", page)
    assert "width=32" in page
    assert "nll_test|v:1" in page


@pytest.mark.skipif(not BROWSER, reason="needs Chromium or Chrome on the PATH")
def test_the_report_in_a_browser(hostile, cli, tmp_path):
    assert cli("report", "--suite", "synthetic", "-o", tmp_path / "report.html").code == 0
    (tmp_path / "inspector.html").write_text(INSPECTOR, encoding="utf-8")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += [
        "--disable-background-networking",
        "--disable-component-update",
        "--allow-file-access-from-files",
    ]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path / 'profile'}"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [BROWSER, *flags, "--dump-dom", (tmp_path / "inspector.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout
    seen = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1]))
    assert (seen["title"], seen["scripts"], seen["requests"]) == ("synthetic · textgan-bench", 0, 0)
    assert seen["drawn"] == [True, True]
    assert set(HOSTILE[:-1]) <= set(seen["rows"]) & set(seen["samples"])
    assert seen["fits"]
