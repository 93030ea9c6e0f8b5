"""A model's weights on disk, with the vocabulary that gives them their meaning."""

from dataclasses import asdict
from pathlib import Path

import torch
from torch import Tensor

from textgan_bench.core.method import Method
from textgan_bench.core.sentences import Vocabulary
from textgan_bench.core.settings import Settings
from textgan_bench.training.randomness import random_stream
from textgan_bench.training.tensor_files import load_state, save_state

# "balanced" is where nll_oracle plus validation NLL was lowest, on the synthetic test.
FINAL, SELECTED, BALANCED = "final", "selected", "balanced"


def weights_path(folder: Path, checkpoint: str) -> Path:
    return folder / f"{checkpoint}.safetensors"


def save_weights(folder: Path, checkpoint: str, weights: dict[str, Tensor], vocabulary: Vocabulary) -> None:
    save_state(weights_path(folder, checkpoint), {"vocabulary": asdict(vocabulary), "weights": weights})


def load_method(kind: type[Method], settings: Settings, path: Path, device: torch.device) -> Method:
    saved = load_state(path)
    if "is_text" in saved["vocabulary"]:  # format version 1
        saved["vocabulary"]["has_end"] = saved["vocabulary"].pop("is_text")
    with random_stream(0, "loading", device):
        method = kind(settings, Vocabulary(**saved["vocabulary"]))
    method.load_state(saved["weights"])
    return method.to(device)
