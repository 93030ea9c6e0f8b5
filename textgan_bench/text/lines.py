"""The lines of a UTF-8 file, within the stated limits."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedReader, TextIOWrapper
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from textgan_bench.core.errors import InputError, unknown
from textgan_bench.text import limits

_SAVE_AS = "Save it as text with the encoding UTF-8 (in a spreadsheet, as 'CSV UTF-8')."
_BUFFER = 1 << 19  # bytes, enough for the longest line
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_CODE_FENCE = re.compile(r"```\w*\s*")
_LONE_CR = re.compile(rb"\r(?![\r\n])")


class Tally(Counter[str]):
    """Counts of what was dropped or changed. A key is a message with {n} for the count, {s} for a plural."""

    def notes(self) -> list[str]:
        return [
            note.replace("{n}", f"{count:,}").replace("{s}", "" if count == 1 else "s")
            for note, count in self.items()
            if count
        ]


def check_size(name: str, size: int) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(f"{name} has {size:,} bytes, and the limit is {limits.FILE_BYTES:,}. Use a part.")


def without_colours(text: str) -> str:
    """Remove the colour codes that a terminal's saved output has."""
    return _COLOUR_CODE.sub("", text) if "\x1b" in text else text


def _without_returns(line: str) -> str:
    return line.rstrip("\r\n").replace("\r", " ") + "\n" if "\r" in line else line


@dataclass(frozen=True)
class Lines:
    """A file's lines, read afresh on each iteration. Every line ending becomes one line feed."""

    path: Path
    member: str | None = None  # inside a zip archive

    def __str__(self) -> str:
        return f"{self.path}:{self.member}" if self.member else str(self.path)

    @property
    def suffix(self) -> str:
        return Path(self.member or self.path).suffix.lower()

    @property
    def is_tsv(self) -> bool:
        return self.suffix in (".tsv", ".tab")

    def __iter__(self) -> Iterator[str]:
        return self._read(limits.LINE_CHARACTERS)

    def of_any_length(self) -> Iterator[str]:
        """For JSON, where one line may hold all the sentences."""
        return self._read(limits.FILE_BYTES)

    def _read(self, longest: int) -> Iterator[str]:
        try:
            with self._opened() as raw, BufferedReader(raw, _BUFFER) as binary:
                # A carriage return ends a line only in a file where most lines end so.
                start = binary.peek()
                newline = None if len(_LONE_CR.findall(start)) > start.count(b"\n") else "\n"
                file = TextIOWrapper(binary, encoding="utf-8-sig", newline=newline)
                for number, line in enumerate(iter(lambda: file.readline(longest + 2), ""), 1):
                    if "\0" in line:
                        raise InputError(
                            f"{self} is not UTF-8 text: line {number} has a zero byte. {_SAVE_AS}"
                        )
                    if len(line) > longest and len(line.removesuffix("\n").removesuffix("\r")) > longest:
                        raise InputError(
                            f"{self}, line {number}: a line may have {longest:,} characters at most. "
                            "Put one sentence on each line."
                        )
                    if not (line.startswith("```") and _CODE_FENCE.fullmatch(line)):
                        yield without_colours(_without_returns(line))
        except UnicodeDecodeError as error:
            near = error.object[max(error.start - 20, 0) : error.end + 20]
            raise InputError(f"{self} is not UTF-8 text, near {repr(near)[1:]}. {_SAVE_AS}") from None
        except FileNotFoundError:
            raise InputError(f"There is no file {self.path}.") from None
        except (OSError, BadZipFile) as error:
            raise InputError(f"{self} cannot be read: {getattr(error, 'strerror', error)}.") from None

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        if self.member is None:
            check_size(str(self), self.path.stat().st_size)
            with self.path.open("rb", buffering=0) as file:
                yield file
            return
        with ZipFile(self.path) as archive:
            if self.member not in archive.namelist():
                raise InputError(f"{self.path}: {unknown('member', self.member, archive.namelist())}")
            check_size(str(self), archive.getinfo(self.member).file_size)
            with archive.open(self.member) as member:
                yield member
