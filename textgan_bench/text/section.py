"""The keys of a suite's `data` section."""

from pathlib import PurePath
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from textgan_bench.core.errors import validated
from textgan_bench.core.suite import Suite
from textgan_bench.text import limits

SPLITS = ("train", "validation", "test")

Format = Literal["text", "csv", "tsv", "json", "jsonl", "sst"]


class _Keys(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class CorpusFile(_Keys):
    """One split's file. A bare string stands for `path`."""

    path: str | None = None  # relative to the suite's folder
    file: str | None = None  # relative to the data folder
    url: str | None = None
    sha256: Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$")] | None = None
    git_blob: Annotated[str, Field(pattern="^[0-9a-fA-F]{40}$")] | None = None
    member: str | None = None  # the file to read inside a zip archive

    @property
    def is_published(self) -> bool:
        """Whether it is a published corpus, pinned by a hash. Those are read with no line left out."""
        return bool(self.file and (self.sha256 or self.git_blob))

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, values: Any) -> Any:
        return {"path": str(values)} if isinstance(values, str | PurePath) else values

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if bool(self.path) == bool(self.file):
            raise ValueError("Give either path or file")
        if self.url and not (self.file and (self.sha256 or self.git_blob)):
            raise ValueError("A url needs a file to be saved as, and its sha256 or git_blob")
        if self.file and (PurePath(self.file).anchor or ".." in PurePath(self.file).parts):
            raise ValueError("A file lies inside the data folder; use path for any other place")
        return self


class TextSection(_Keys):
    source: str = "files"  # the task, which may be any that reads its data as a corpus
    train: CorpusFile
    validation: CorpusFile | None = None
    test: CorpusFile | None = None
    format: Format | None = None
    column: str | None = None
    label_column: str | None = None
    where: dict[str, str | bool] = {}
    tokenizer: str | None = None  # a built-in one, "bpe", or a Hugging Face name or folder
    min_count: Annotated[int, Field(ge=1)] | None = None
    max_vocabulary: Annotated[int, Field(ge=1, le=limits.VOCABULARY)] = 10_000
    max_length: Annotated[int, Field(ge=2, le=limits.MAX_LENGTH)] | None = None
    keep_overlap: bool = False  # train on sentences that are also in a held-out split


def text_section(suite: Suite) -> TextSection:
    return validated(TextSection, _given(suite), f"Suite {suite.name}, data")


def _given(suite: Suite) -> dict[str, Any]:
    """The keys that have a value. An empty one unsets the value inherited through `extends`."""
    return {key: value for key, value in suite.data.items() if value is not None}
