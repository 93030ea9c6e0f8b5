"""Pretrained models and tokenisers, by their Hugging Face name or from a folder.

Weights are read as safetensors alone, and no code that comes with a model is ever run.
"""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import file_digest
from pathlib import Path
from typing import Any, NamedTuple

from textgan_bench.core.errors import InputError
from textgan_bench.core.plugins.source import digest

TOKENIZER_FILES = ("*.json", "*.txt", "*.model")
WEIGHT_FILES = ("model*.safetensors",)
WEIGHTS, WEIGHT_INDEX = "model.safetensors", "model.safetensors.index.json"

log = logging.getLogger(__name__)


class Pretrained(NamedTuple):
    """A model's files on this machine."""

    name: str
    folder: Path
    revision: str  # the hub's commit, or a digest of a folder's files

    def __str__(self) -> str:
        return f"{self.name}@{self.revision[:8]}"


def locate(name: str, weights: bool = True) -> Pretrained:
    """A folder, or the hub's NAME or NAME@REVISION. A copy in the hub's cache is used with no network."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        if folder.is_absolute() or name.startswith("."):
            raise InputError(f"{name!r} cannot be loaded: there is no such folder.")
        return _from_hub(name, weights)
    if missing := _missing_file(folder, weights):
        raise InputError(f"{name!r} cannot be loaded: it has no {missing}.")
    files = sorted(file for pattern in _patterns(weights) for file in folder.glob(pattern))
    contents = (_content_digest(file.resolve(), file.stat().st_mtime_ns) for file in files)
    return Pretrained(folder.resolve().name, folder.resolve(), digest(contents))


def load_pretrained(source: Pretrained, auto_class: str) -> tuple[Any, Any, set[str]]:
    """The model in float32, its tokeniser, and the weights that its files lack, which are now random."""
    import torch
    import transformers

    options = {"trust_remote_code": False, "local_files_only": True}
    try:
        with _quiet(), torch.random.fork_rng(devices=[]):
            config = transformers.AutoConfig.from_pretrained(source.folder, **options)
            if getattr(config, "activation_function", None) == "gelu_new":
                config.activation_function = "gelu_pytorch_tanh"  # the same function, in one step
            model, report = getattr(transformers, auto_class).from_pretrained(
                source.folder,
                config=config,
                use_safetensors=True,
                dtype=torch.float32,
                output_loading_info=True,
                **options,
            )
    except Exception as error:  # the library raises many kinds for files that do not fit
        raise _unloadable(source.name, error) from None
    return model, load_tokenizer(source), set(report["missing_keys"])


def load_tokenizer(source: Pretrained) -> Any:
    from transformers import AutoTokenizer

    try:
        with _quiet():
            return AutoTokenizer.from_pretrained(
                source.folder, trust_remote_code=False, local_files_only=True
            )
    except Exception as error:
        raise _unloadable(source.name, error) from None


def load_causal_model(source: Pretrained) -> tuple[Any, Any]:
    """A left-to-right language model and its tokeniser. Any other kind of model is refused."""
    import torch

    model, tokenizer, missing = load_pretrained(source, "AutoModelForCausalLM")
    with torch.no_grad():
        first, other = model(input_ids=torch.tensor([[0, 1], [0, 2]])).logits[:, 0]
    if missing or tokenizer.eos_token_id is None or not torch.allclose(first, other, atol=1e-3):
        raise InputError(
            f"{source.name!r} is no left-to-right language model, such as distilbert/distilgpt2."
        )
    model.loss_type = "ForCausalLM"  # what the library assumes anyway, but with a warning
    if tokenizer.bos_token is None:
        tokenizer.bos_token = tokenizer.eos_token  # one text's end is the next one's start
    return model, tokenizer


@cache
def _from_hub(name: str, weights: bool) -> Pretrained:
    from huggingface_hub import snapshot_download

    repository, _, revision = name.partition("@")
    wanted: dict[str, Any] = {"allow_patterns": list(_patterns(weights)), "ignore_patterns": ["*/*"]}
    folder = None
    with suppress(OSError, ValueError):
        folder = Path(
            snapshot_download(repository, revision=revision or None, local_files_only=True, **wanted)
        )
    if folder is None or _missing_file(folder, weights):
        log.info("Downloading %s from Hugging Face.", name)
        try:
            folder = Path(snapshot_download(repository, revision=revision or None, **wanted))
        except Exception as error:  # the client's own kinds, and those of its HTTP library
            raise _unloadable(name, error) from None
    if missing := _missing_file(folder, weights):
        raise InputError(f"{name!r} cannot be loaded: it has no {missing}.")
    return Pretrained(repository, folder, folder.name)


def _patterns(weights: bool) -> tuple[str, ...]:
    return TOKENIZER_FILES + WEIGHT_FILES * weights


def _missing_file(folder: Path, weights: bool) -> str | None:
    if not any(any(folder.glob(pattern)) for pattern in ("tokenizer.json", "vocab.*", "*.model")):
        return "tokeniser"
    parts = [WEIGHTS]
    with suppress(OSError, ValueError, KeyError):
        parts = list(json.loads((folder / WEIGHT_INDEX).read_bytes())["weight_map"].values())
    return next((file for file in ["config.json", *parts] if weights and not (folder / file).is_file()), None)


@cache
def _content_digest(file: Path, _modified: int) -> str:
    with file.open("rb") as content:
        return file_digest(content, "sha256").hexdigest()


def _unloadable(name: str, error: Exception) -> InputError:
    return InputError(f"{name!r} cannot be loaded: {' '.join(str(error).split())[:300]}")


@contextmanager
def _quiet() -> Iterator[None]:
    """Silence the progress bars and warnings of transformers."""
    from transformers.utils import logging as notes

    level, had_bars = notes.get_verbosity(), notes.is_progress_bar_enabled()
    notes.set_verbosity_error()
    notes.disable_progress_bar()
    try:
        yield
    finally:
        notes.set_verbosity(level)
        if had_bars:
            notes.enable_progress_bar()
