"""Nested state in one safetensors file, with its structure as JSON in the header. Nothing is pickled."""

import json
import zlib
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from textgan_bench.core.files import write_atomically
from textgan_bench.results.store import DamagedFileError


def copied(tensor: Tensor) -> Tensor:
    """A contiguous copy on the CPU."""
    return tensor.detach().to("cpu", copy=True, memory_format=torch.contiguous_format)


def _checksum(outline: Any, tensors: dict[str, Tensor]) -> int:
    """Safetensors notices a file that was cut short, but not one whose numbers have changed."""
    checksum = zlib.crc32(json.dumps(outline).encode())
    for name in sorted(tensors):
        if tensors[name].numel():
            checksum = zlib.crc32(tensors[name].reshape(-1).view(torch.uint8).numpy().data, checksum)
    return checksum


class Snapshot:
    """A copy of the state as it is now, which can be written while training goes on."""

    def __init__(self, state: dict[str, Any]) -> None:
        self._tensors: dict[str, Tensor] = {}
        self._outline = self._extract_tensors(state, "")
        self.bytes = sum(tensor.nbytes for tensor in self._tensors.values())

    def _extract_tensors(self, value: Any, name: str) -> Any:
        if isinstance(value, Tensor):
            self._tensors[name] = copied(value)
            return {"tensor": name}
        if isinstance(value, dict):
            return {
                "dict": [[key, self._extract_tensors(item, f"{name}/{key}")] for key, item in value.items()]
            }
        if isinstance(value, list | tuple):
            items = [self._extract_tensors(item, f"{name}/{index}") for index, item in enumerate(value)]
            return {"tuple": items} if isinstance(value, tuple) else items
        return value

    def write(self, path: Path) -> None:
        outline = self._outline | {"crc32": _checksum(self._outline, self._tensors)}
        # One entry, since safetensors writes several in no fixed order.
        write_atomically(path, save(self._tensors, {"outline": json.dumps(outline)}))


def save_state(path: Path, state: dict[str, Any]) -> None:
    Snapshot(state).write(path)


def load_state(path: Path) -> Any:
    try:
        with safe_open(path, "pt") as file:
            outline = json.loads(file.metadata()["outline"])
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        if outline.pop("crc32") != _checksum(outline, tensors):
            raise ValueError("its checksum is wrong")
    except (SafetensorError, ValueError, KeyError, TypeError, FileNotFoundError) as error:
        raise DamagedFileError(f"{path} is damaged or missing: {error}") from error

    def filled(value: Any) -> Any:
        match value:
            case {"tensor": name}:
                return tensors[name]
            case {"dict": pairs}:
                return {key: filled(item) for key, item in pairs}
            case {"tuple": items}:
                return tuple(map(filled, items))
            case list():
                return list(map(filled, value))
        return value

    return filled(outline)
