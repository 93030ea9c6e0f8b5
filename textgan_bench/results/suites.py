"""Which stored runs belong to a suite, where several of the user's files have the same name."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import file_digest
from pathlib import Path

from textgan_bench.core.errors import InputError
from textgan_bench.core.plugins.source import digest
from textgan_bench.core.suite import YAML_SUFFIXES, Suite, built_in_suites, load_suite
from textgan_bench.results.record import Record
from textgan_bench.results.store import folder_name, read_folder

type Records = dict[Path, Record]  # by the run's folder


@dataclass(frozen=True)
class StoredSuite:
    """A suite's place in a results folder."""

    results: Path
    name: str
    file: str | None = None  # the user's file, relative to `results`; None for a built-in or bare name

    @classmethod
    def of(cls, suite: Suite, results: Path) -> StoredSuite:
        return cls(results, suite.name, relative_path(suite.path, results) if suite.path else None)

    @classmethod
    def named(cls, source: str | Path, results: Path) -> StoredSuite:
        """The suite that a name or path given to --suite refers to. Its file may be gone."""
        path = Path(source).expanduser()
        is_yaml = path.suffix.lower() in YAML_SUFFIXES
        if is_yaml and path.is_file():
            return cls.of(load_suite(path), results)
        is_path = str(source) not in built_in_suites() and (path.is_file() or len(path.parts) > 1)
        return cls(
            results, path.stem if is_yaml else path.name, relative_path(path, results) if is_path else None
        )

    def __str__(self) -> str:
        """The name or path that a user passes to --suite."""
        return relative_path(self._path(self.file), Path()) if self.file else self.name

    @cached_property
    def folder(self) -> Path:
        """Where its runs are written: under its name, with a hash if another file has taken that."""
        plain = self.results / folder_name(self.name)
        if self.file is None:
            return plain
        own = plain.with_name(f"{plain.name}-{digest([self.file])[:8]}")
        if own.exists() or self.name in built_in_suites():
            return own
        files = {record.suite_file for record in read_folder(plain, quietly=True).values()} - {None}
        return own if files and self.file not in files else plain

    @cached_property
    def file_hash(self) -> str | None:
        if not (self.file and self._path(self.file).is_file()):
            return None
        with self._path(self.file).open("rb") as content:
            return file_digest(content, "sha256").hexdigest()[:12]

    def records(self) -> Records:
        """Its readable records. Raises an InputError if the name could mean several files."""
        name = folder_name(self.name)
        folders = [self.results / name, *sorted(self.results.glob(f"{name}-{'?' * 8}"))]
        found = {
            at: one for folder in folders for at, one in read_folder(folder).items() if one.suite == self.name
        }
        file = self._stored_file(found)
        # The same suite may have been run from another place, as on a cluster's other nodes.
        alike = {one.suite_digest for one in found.values() if one.suite_file == file}
        if file is None or self.name not in built_in_suites():
            alike.add(None)  # format version 1 did not say which file a run came from
        return {at: one for at, one in found.items() if one.suite_digest in alike}

    def _stored_file(self, found: Records) -> str | None:
        """Which of these records' files this suite is. None for runs that name no file."""
        newest_last = sorted(found.values(), key=lambda record: record.requested)
        latest = {record.suite_file: record.suite_digest for record in newest_last}
        files = {file: content for file, content in latest.items() if file}
        if not files or self.file in files:
            return self.file
        if self.file is None and self.name in built_in_suites() and None in latest:
            return None
        candidates = list(files)
        if self.file:  # it may have been moved here
            same = {one.suite_file for one in newest_last if one.suite_file_hash == self.file_hash}
            candidates = [file for file in files if file in same and not self._path(file).exists()]
        if len({files[file] for file in candidates}) == 1:
            return candidates[0]
        if None in latest and not candidates:
            return None
        listed = ", ".join(str(replace(self, file=file)) for file in sorted(files))
        problem = "has no runs" if self.file else "could mean several files"
        raise InputError(f"{self} {problem}. The runs under that name are of: {listed}. Name one of them.")

    def _path(self, file: str) -> Path:
        return Path(os.path.normpath(self.results.resolve() / file))


def stored_suites(results: Path, records: Records) -> list[StoredSuite]:
    """Each suite that these records come from, once."""
    latest: dict[tuple[str, str | None], str | None] = {}
    for record in sorted(records.values(), key=lambda record: record.requested):
        latest[record.suite, record.suite_file] = record.suite_digest
    files = {(name, content): file for (name, file), content in latest.items()}
    named = {name for name, content in files if content}
    suites = [
        StoredSuite(results, name, file)
        for (name, content), file in files.items()
        if content or name not in named
    ]
    return sorted(suites, key=lambda suite: (suite.name, suite.file or ""))


def relative_path(path: Path, folder: Path) -> str:
    """The file's path relative to the folder, which stays right when both are moved together."""
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return path.resolve().as_posix()
