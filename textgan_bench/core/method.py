"""The contract between a method and the harness."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Protocol, Self, TypeVar, get_args

import torch
from pydantic import TypeAdapter
from torch import Tensor

from textgan_bench.core import settings as shared
from textgan_bench.core.plugins.base import Plugin, require_one_of
from textgan_bench.core.sentences import Sentences, Vocabulary

Stage = TypeVar("Stage", bound="Method")
type MethodName = str | Path | type[Method]  # an id, a label, a .py file or the class itself
Likelihood = Literal["exact", "estimated", "bound"]
Sweep = dict[str, list[float]]
Losses = Tensor | dict[str, Tensor] | None


class CorpusText(NamedTuple):
    """How a corpus reaches its text, which is made only for a method that asks for it."""

    sentences: Callable[[], list[str]]
    written: Callable[[], list[str]]
    encode: Callable[[Sequence[str]], Sentences]


@dataclass(frozen=True, eq=False)
class Corpus:
    """The training split, on the run's device."""

    tokens: Tensor  # (n, time), padded after the end token
    vocabulary: Vocabulary
    labels: Tensor | None = None  # (n,) indices into `vocabulary.labels`
    text: CorpusText = field(default=None, repr=False)  # type: ignore[assignment]

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def texts(self) -> list[str]:
        """The sentences as their tokeniser left them: uncut, and with their rare words."""
        return self.text.sentences()

    @cached_property
    def written_texts(self) -> list[str]:
        """The same as a person would write them, with capitals and with punctuation attached."""
        return self.text.written()

    def encode(self, texts: Sequence[str]) -> Tensor:
        """Any text as `tokens` holds it: (n, max_length) ids, cut or padded."""
        return torch.from_numpy(self.vocabulary.padded(self.text.encode(texts))).to(self.tokens.device)

    def decode(self, tokens: Tensor) -> list[str]:
        return self.vocabulary.decode(self.vocabulary.trimmed(tokens.cpu().numpy()))


class Range(NamedTuple):
    """An interval of a search space. Two whole numbers give whole numbers."""

    low: float
    high: float
    log: bool = False


class Sketched(NamedTuple):
    """Both passes of a two-pass generator, each (n, time), with P(real) for every word of each."""

    sketches: Tensor
    sketch_weights: Tensor
    sentences: Tensor
    sentence_weights: Tensor


class Run(Protocol):
    """The harness's services for `Method.fit`: phases, checkpoints, graphed steps and pre-training."""

    device: torch.device

    def phase(
        self,
        name: str,
        steps: int,
        *,
        epoch: int = 1,
        evaluate: bool = True,
        every: int | None = None,
        patience: int | None = None,
    ) -> Iterator[int]:
        """Count `steps` steps, with a progress bar, evaluation, checkpoints and resumption.

        Phases nest. Only an outermost one is evaluated: unless `evaluate` is off, at the suite's number of
        points and at least once in `every` steps. With `patience` it ends after that many evaluations with no
        better validation score, and puts the best weights back. `epoch` steps count as one epoch.

        On resuming, `fit` runs from its top, finished phases yield nothing, and the method and all that was
        kept get their values back where the checkpoint was taken.
        """

    def keep(self, **state: Any) -> None:
        """Add training state, such as optimisers, to checkpoints: tensors, or things with a `state_dict`."""

    def watch(self, discriminator: torch.nn.Module, realness: Callable[[Tensor], Tensor]) -> None:
        """Have every evaluation from now on measure `discriminator_auc`. `Contest` does this itself.

        `realness` maps (n, time) ids to (n,) scores that are higher for real text, and must change nothing.
        """

    def step(self, function: Callable[[], Losses]) -> Callable[[], None]:
        """Run one training step as a CUDA graph where there is a GPU, and log the losses that it returns.

        A graph freezes Python values and cannot branch, so schedules and gates must be device tensors.
        """

    def pretrained(self, stage: type[Stage]) -> Stage:
        """A trained copy of another method, under this one's values for the settings that they share."""


class Method(Plugin):
    """A way to train a text generator. The docstring's first line is its citation in listings."""

    starts_from: ClassVar[tuple[type[Method], ...]] = ()  # what `fit` asks `run.pretrained` for
    likelihood: ClassVar[Likelihood] = "exact"  # of `log_prob`, if there is one; a "bound" is a lower one
    sampling_settings: ClassVar[tuple[str, ...]] = ()  # settings that training never sees, such as top-p
    sweep: ClassVar[Sweep] = {}  # one of them with its values, for a frontier in the temperature's place
    pretrained_elsewhere: ClassVar[bool] = False  # whether it brings weights that learned from other text
    conservative: ClassVar[bool] = False  # also scored at temperature 2/3, in a starred row
    search_space: ClassVar[dict[str, Range | list[Any]]] = {}

    if TYPE_CHECKING:
        Settings: ClassVar[Any]
    else:
        Settings = shared.Settings

    def __init__(self, settings: Any, vocabulary: Vocabulary) -> None:
        """Build the model, so that a new process can load saved weights into it."""
        self.settings = settings
        self.vocabulary = vocabulary

    @abstractmethod
    def fit(self, data: Corpus, run: Run) -> None: ...

    @abstractmethod
    def sample(self, n: int, temperature: float = 1.0) -> Tensor | list[str]:
        """(n, time) ids, padded after the end token. Or n strings."""

    def log_prob(self, tokens: Tensor, temperature: float = 1.0) -> Tensor:
        """Optional: (n, time) log-probabilities, which score the end token and are zero after it."""
        raise NotImplementedError

    def sample_label(self, n: int, label: int, temperature: float = 1.0) -> Tensor:
        """Optional: samples of the class `vocabulary.labels[label]`."""
        raise NotImplementedError

    def sample_sketched(self, n: int, temperature: float = 1.0) -> Sketched:
        """Optional: samples together with the first pass that each was written from."""
        raise NotImplementedError

    def fill(self, tokens: Tensor, gaps: Tensor, temperature: float = 1.0) -> Tensor:
        """Optional: `tokens` with new ids where the boolean `gaps` is set."""
        raise NotImplementedError

    @classmethod
    def can(cls, ability: Literal["log_prob", "sample_label", "sample_sketched", "fill"]) -> bool:
        return getattr(cls, ability) is not getattr(Method, ability)

    @classmethod
    def check_declaration(cls) -> None:
        super().check_declaration()
        if not (isinstance(cls.Settings, type) and issubclass(cls.Settings, shared.Settings)):
            raise TypeError(f"{cls.__name__}.Settings must be a subclass of textgan_bench.Settings")
        require_one_of(cls, "likelihood", cls.likelihood, get_args(Likelihood))
        fields = cls.Settings.model_fields
        if not isinstance(cls.sampling_settings, tuple) or any(
            key not in fields or fields[key].is_required() for key in cls.sampling_settings
        ):
            raise TypeError(f"{cls.__name__}.sampling_settings must be a tuple of settings with defaults")
        if problem := cls.sweep_problem(cls.sweep):
            raise TypeError(f"{cls.__name__}.sweep {problem}")
        if not (
            isinstance(cls.starts_from, tuple) and all(issubclass(one, Method) for one in cls.starts_from)
        ):
            raise TypeError(f"{cls.__name__}.starts_from must be a tuple of methods, such as (MLE,)")

    @classmethod
    def sweep_problem(cls, sweep: Sweep) -> str | None:
        """What is wrong with a sweep of this method, if anything."""
        if not isinstance(sweep, dict) or len(sweep) > 1 or sweep.keys() - set(cls.sampling_settings):
            return f"must name one of its sampling_settings: {', '.join(cls.sampling_settings) or 'none'}"
        for key, values in sweep.items():
            kind = TypeAdapter(cls.Settings.model_fields[key].rebuild_annotation())
            try:
                if not values or not all(math.isfinite(kind.validate_python(value)) for value in values):
                    raise ValueError
            except ValueError, TypeError:
                return f"must list numbers that {key} can be, not {values!r}"
        return None

    def networks(self) -> torch.nn.ModuleDict:
        """The torch modules among the method's attributes."""
        found = {name: value for name, value in vars(self).items() if isinstance(value, torch.nn.Module)}
        return torch.nn.ModuleDict(found)

    def to(self, device: torch.device) -> Self:
        self.networks().to(device)
        return self

    def state(self) -> dict[str, Tensor]:
        """All that `sample` needs. Override it, and `load_state`, for a model that is no torch module."""
        return self.networks().state_dict()

    def load_state(self, state: dict[str, Tensor]) -> None:
        self.networks().load_state_dict(state)

    def parameter_count(self) -> int:
        """The number of learned parameters that sampling uses."""
        if networks := self.networks():
            return sum(weights.numel() for weights in networks.parameters() if weights.requires_grad)
        return sum(values.numel() for values in self.state().values())
