from pathlib import Path

import pytest

from tests.workshop import edit, folder_of, run


@pytest.mark.usefixtures("workshop")
def test_real_text_is_drawn_from_the_whole_validation_file():
    Path("sorted.txt").write_text("".join(f"{'early' if n < 200 else 'late'} w{n}\n" for n in range(400)))
    edit("tiny.yaml", "train: corpus.txt", "train: corpus.txt, validation: sorted.txt")
    run(methods=["mle"])
    lines = (folder_of("real") / "samples.txt").read_text().splitlines()
    assert len(lines) == 100 and 30 < sum(line.startswith("late") for line in lines) < 70
