"""Running a pretrained model over texts, in batches of nearly equal length."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from textgan_bench.core.errors import InputError
from textgan_bench.core.hub import Pretrained, load_causal_model, load_pretrained
from textgan_bench.core.progress import progress

BATCH_TOKENS = {"cpu": 768, "cuda": 4096}
PADDING = 0.05  # the share of those that may be padding


class Output(NamedTuple):
    """What a model makes of one text."""

    features: np.ndarray
    nll: float = 0.0  # summed over the scored tokens
    tokens: int = 0  # how many were scored
    cut: bool = False


class Network(ABC):
    longest: int  # tokens of a text that are read, if the model has room for them

    def __init__(self, name: str, model: Any, tokenizer: Any, device: str) -> None:
        self.name, self.tokenizer, self.device = name, tokenizer, torch.device(device)
        self.model = model.to(device).eval()
        room = getattr(model.config, "max_position_embeddings", self.longest)
        self.longest = min(self.longest, room, tokenizer.model_max_length)

    def __call__(self, texts: Sequence[str]) -> list[Output]:
        rows = self.encode(list(texts))
        outputs: dict[int, Output] = {}
        with torch.inference_mode(), progress(f"Reading with {self.name}", len(rows)) as report:
            for batch in batches_by_length([len(row) for row in rows], BATCH_TOKENS[self.device.type]):
                tensors = [torch.tensor(rows[index]) for index in batch]
                ids = pad_sequence(tensors, batch_first=True).to(self.device)
                lengths = torch.tensor([len(row) for row in tensors], device=self.device)
                outputs.update(zip(batch, self.forward(ids, lengths), strict=True))
                report(len(outputs))
        return [outputs[index] for index in range(len(rows))]

    @abstractmethod
    def encode(self, texts: list[str]) -> list[list[int]]: ...

    @abstractmethod
    def forward(self, ids: Tensor, lengths: Tensor) -> Iterator[Output]:
        """`ids` is (batch, time), padded on the right."""


class LanguageModel(Network):
    """One pass gives both a text's likelihood and its features, the last hidden state at its last token."""

    longest = 1024

    def encode(self, texts: list[str]) -> list[list[int]]:
        """A text that spells out a special token is still text. One that is cut has no end to score."""
        start, end = self.tokenizer.bos_token_id, self.tokenizer.eos_token_id
        rows = self.tokenizer(texts, add_special_tokens=False, split_special_tokens=True, verbose=False)
        return [[start, *row, end][: self.longest + 1] for row in rows["input_ids"]]

    def forward(self, ids: Tensor, lengths: Tensor) -> Iterator[Output]:
        # No token attends to the padding that follows it, so there is no need for a mask.
        result = self.model(input_ids=ids[:, :-1], output_hidden_states=True, use_cache=False)
        rows, scored = torch.arange(len(ids), device=self.device), lengths - 1
        features = result.hidden_states[-1][rows, scored - 1].cpu().numpy()
        cut = ids[rows, scored] != self.tokenizer.eos_token_id
        logits = result.logits  # (batch, time, vocabulary), changed in place since it is large
        logits -= logits.amax(2, keepdim=True)
        chosen = logits.gather(2, ids[:, 1:, None])[..., 0]
        nll = (logits.exp_().sum(2).log() - chosen).double().cumsum(1)[rows, scored - 1]
        return map(Output, features, nll.tolist(), scored.tolist(), cut.tolist(), strict=True)


class Encoder(Network):
    """Features of a model such as BERT: its `pooler` layer's output, the `mean` state, or the `last` one."""

    longest = 512

    def __init__(self, name: str, model: Any, tokenizer: Any, device: str, pooling: str) -> None:
        super().__init__(name, model, tokenizer, device)
        self.pooling = pooling

    def encode(self, texts: list[str]) -> list[list[int]]:
        rows = self.tokenizer(texts, truncation=True, max_length=self.longest, split_special_tokens=True)
        return [row or [self.tokenizer.eos_token_id] for row in rows["input_ids"]]

    def forward(self, ids: Tensor, lengths: Tensor) -> Iterator[Output]:
        mask = torch.arange(ids.shape[1], device=self.device) < lengths[:, None]
        result = self.model(input_ids=ids, attention_mask=mask.long())
        if self.pooling == "pooler":
            features = result.pooler_output
        elif self.pooling == "mean":
            features = (result.last_hidden_state * mask[..., None]).sum(1) / lengths[:, None]
        else:
            features = result.last_hidden_state[torch.arange(len(ids), device=self.device), lengths - 1]
        return map(Output, features.cpu().numpy())


def batches_by_length(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Indices in batches of at most `tokens`, with little padding. The longest go first, to fail early."""
    batch: list[int] = []
    padding = 0
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        width = lengths[batch[0] if batch else index]
        padding += width - lengths[index]
        if batch and ((len(batch) + 1) * width > tokens or padding > tokens * PADDING):
            yield batch
            batch, padding = [], 0
        batch.append(index)
    if batch:
        yield batch


@lru_cache(maxsize=2)  # a language model and an encoder
def network(source: Pretrained, pooling: str | None, device: str) -> Network:
    """With no `pooling`, a left-to-right language model."""
    if pooling is None:
        return LanguageModel(source.name, *load_causal_model(source), device)
    model, tokenizer, missing = load_pretrained(source, "AutoModel")
    if model.config.is_encoder_decoder or any("pooler" not in name for name in missing):
        raise InputError(f"{source.name!r} is no text encoder, such as google-bert/bert-base-uncased.")
    return Encoder(source.name, model, tokenizer, device, pooling)
