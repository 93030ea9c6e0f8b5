"""The results folder: <results>/<suite>/<budget>/<label>-seed<k>-<hash>/record.json."""

import json
import logging
import os
import re
from hashlib import sha256
from pathlib import Path

from pydantic import ValidationError

from textgan_bench.core.files import write_atomically
from textgan_bench.results.record import FORMAT_VERSION, Record

RECORD = "record.json"
SAMPLES = "samples.txt"  # the final checkpoint's samples, one on each line
SKETCHES = "sketches.txt"  # for two-pass methods: a sketch, a tab and its sentence on each line

log = logging.getLogger(__name__)


class DamagedFileError(Exception):
    """A stored file cannot be read. The message names it."""


def results_folder(chosen: str | Path | None = None) -> Path:
    return Path(chosen or os.environ.get("TEXTGAN_BENCH_RESULTS") or "results/runs").expanduser()


def folder_name(name: str) -> str:
    """A user's name for something, as a folder name that is safe on every system and stays distinct."""
    if re.fullmatch(r"[a-z0-9]([a-z0-9_.-]{0,58}[a-z0-9])?", name):
        return name
    plain = re.sub(r"[^a-z0-9_-]+", "-", name.lower()).strip("-")[:40]
    return f"{plain or 'x'}-{sha256(name.encode()).hexdigest()[:8]}"


def suite_folder(results: Path, suite: str) -> Path:
    return results / folder_name(suite)


def run_folder(results: Path, suite: str, budget: str, label: str, seed: int, recipe: str) -> Path:
    return suite_folder(results, suite) / budget / f"{folder_name(label)}-seed{seed}-{recipe}"


def write_record(folder: Path, record: Record) -> None:
    write_atomically(folder / RECORD, record.model_dump_json() + "\n")


def read_record(folder: Path) -> Record:
    path = folder / RECORD
    try:
        content = path.read_bytes()
        version = json.loads(content)["format_version"]
        if version > FORMAT_VERSION:
            raise DamagedFileError(f"{path} has format version {version}, which needs a newer textgan-bench.")
        return Record.model_validate_json(content)
    except (ValidationError, ValueError, KeyError, TypeError, OSError) as error:
        raise DamagedFileError(f"{path} is damaged: {str(error).splitlines()[0]}") from error


def read_records(results: Path, suite: str | None = None) -> dict[Path, Record]:
    """Every readable record by its folder. A damaged one is reported and harms no other."""
    records = {}
    for path in sorted(results.glob(f"{folder_name(suite) if suite else '*'}/*/*/{RECORD}")):
        try:
            records[path.parent] = read_record(path.parent)
        except DamagedFileError as error:
            log.warning("Skipped a run. %s", error)
    return records
