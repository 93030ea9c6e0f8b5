"""The lines of a UTF-8 file, within the stated limits."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import TextIOWrapper
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

from textgan_bench.core.errors import InputError, unknown
from textgan_bench.text import limits

_SAVE_AS = "Save it as text with the encoding UTF-8 (in a spreadsheet, as 'CSV UTF-8')."


def check_size(name: str, size: int) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(f"{name} has {size:,} bytes, and the limit is {limits.FILE_BYTES:,}. Use a part.")


@dataclass(frozen=True)
class Lines:
    """Each iteration streams the file anew. Lines keep their ending, always as a line feed."""

    path: Path
    member: str | None = None  # inside a zip archive

    def __str__(self) -> str:
        return f"{self.path}:{self.member}" if self.member else str(self.path)

    @property
    def suffix(self) -> str:
        return Path(self.member or self.path).suffix.lower()

    def __iter__(self) -> Iterator[str]:
        try:
            with self._opened() as binary, TextIOWrapper(binary, encoding="utf-8-sig") as file:
                for number, line in enumerate(iter(lambda: file.readline(limits.LINE_CHARACTERS + 1), ""), 1):
                    if "\0" in line:
                        raise InputError(
                            f"{self} is not UTF-8 text: line {number} has a zero byte. {_SAVE_AS}"
                        )
                    if len(line) > limits.LINE_CHARACTERS and not line.endswith("\n"):
                        raise InputError(
                            f"{self}, line {number}: a line may have {limits.LINE_CHARACTERS:,} characters "
                            "at most. Put one sentence on each line."
                        )
                    yield line
        except UnicodeDecodeError as error:
            near = error.object[max(error.start - 20, 0) : error.end + 20]
            raise InputError(f"{self} is not UTF-8 text, near {repr(near)[1:]}. {_SAVE_AS}") from None
        except FileNotFoundError:
            raise InputError(f"There is no file {self.path}.") from None
        except (OSError, BadZipFile) as error:
            raise InputError(f"{self} cannot be read: {getattr(error, 'strerror', error)}.") from None

    @contextmanager
    def _opened(self) -> Iterator[IO[bytes]]:
        if self.member is None:
            check_size(str(self), self.path.stat().st_size)
            with self.path.open("rb") as file:
                yield file
            return
        with ZipFile(self.path) as archive:
            if self.member not in archive.namelist():
                raise InputError(f"{self.path}: {unknown('member', self.member, archive.namelist())}")
            check_size(str(self), archive.getinfo(self.member).file_size)
            with archive.open(self.member) as member:
                yield member
