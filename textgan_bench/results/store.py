"""The results folder: <results>/<suite>/<budget>/<label>-seed<k>-<hash>/record.json."""

import json
import logging
import os
import re
from hashlib import sha256
from pathlib import Path

from pydantic import ValidationError

from textgan_bench.core.files import write_atomically
from textgan_bench.results.migrations import MIGRATIONS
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


def run_folder(suite_folder: Path, budget: str, label: str, seed: int, recipe: str) -> Path:
    return suite_folder / budget / f"{folder_name(label)}-seed{seed}-{recipe}"


def same_runs(results: Path, seed: int, recipe: str) -> list[Path]:
    """The folders of this recipe and seed, in every suite and under any label."""
    return sorted(results.glob(f"*/*/*-seed{seed}-{recipe}"))


def write_record(folder: Path, record: Record) -> None:
    write_atomically(folder / RECORD, record.model_dump_json() + "\n")


def read_record(folder: Path, name: str = RECORD) -> Record:
    path = folder / name
    try:
        fields = json.loads(path.read_bytes())
        if (version := fields["format_version"]) > FORMAT_VERSION:
            raise DamagedFileError(f"{path} has format version {version}, which needs a newer textgan-bench.")
        for earlier in range(version, FORMAT_VERSION):
            fields = MIGRATIONS[earlier](fields) | {"format_version": earlier + 1}
        return Record.model_validate(fields)
    except (ValidationError, ValueError, KeyError, TypeError, OSError) as error:
        raise DamagedFileError(f"{path} is damaged: {str(error).splitlines()[0]}") from error


def read_records(results: Path) -> dict[Path, Record]:
    """Every suite's readable records, by the run's folder."""
    return {at: record for folder in sorted(results.glob("*/")) for at, record in read_folder(folder).items()}


def read_folder(suite_folder: Path, quietly: bool = False) -> dict[Path, Record]:
    """The readable records in one suite's folder. A damaged one is reported and harms no other."""
    records = {}
    for path in sorted(suite_folder.glob(f"*/*/{RECORD}")):
        try:
            records[path.parent] = read_record(path.parent)
        except DamagedFileError as error:
            log.log(logging.DEBUG if quietly else logging.WARNING, "Skipped a run. %s", error)
    return records
