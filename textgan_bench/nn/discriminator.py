"""SeqGAN's convolutional discriminator, which most of its successors kept."""

from collections.abc import Callable

import torch
from pydantic import Field
from torch import Tensor, nn

from textgan_bench.core.sentences import Vocabulary
from textgan_bench.core.settings import Settings, Share, Size
from textgan_bench.nn.convolution import PooledConvolutions
from textgan_bench.nn.device import fixed_shapes
from textgan_bench.nn.fast import examples
from textgan_bench.nn.fast.operation import operation
from textgan_bench.nn.layers import Embedding, dropped, linear
from textgan_bench.nn.tokens import trimmed

REAL = 0  # the class of real text; generated text is the last class

CPU_SENTENCES = 256  # scored at a time, so that their activations fit a CPU's cache
MANY_SENTENCES = 8192  # at a time on a GPU, and in `SentenceFeatures`, whose table look-up gains by it


class ConvolutionSettings(Settings):
    discriminator_embedding: Size = Field(default=64, description="Size of the discriminator's embeddings.")
    discriminator_filters: tuple[tuple[Size, Size], ...] = Field(
        default=(
            *((1, 100), (2, 200), (3, 200), (4, 200), (5, 200), (6, 100)),
            *((7, 100), (8, 100), (9, 100), (10, 100), (15, 160), (20, 160)),
        ),
        min_length=1,
        description="Its filters, as pairs of a width and how many.",
    )
    discriminator_dropout: Share = Field(default=0.25, description="Dropout on its features while it learns.")
    discriminator_l2: float = Field(
        default=0.1, ge=0, description="Weight of its output layer's squared norm."
    )

    budgets = {
        "quick": {
            "discriminator_embedding": 32,
            "discriminator_filters": ((1, 64), (2, 64), (3, 64)),
            # In so few steps it has no time to overfit, and both of these keep it near chance.
            "discriminator_dropout": 0.0,
            "discriminator_l2": 0.0,
        },
        "smoke": {"discriminator_embedding": 16, "discriminator_filters": ((1, 8), (2, 8), (5, 8))},
    }


@operation(examples.highway_gate, triton="kernels.highway:Gate.apply")
def highway_gate(features: Tensor, projected: Tensor, /) -> Tensor:
    transformed, gate = projected.chunk(2, -1)
    return torch.lerp(features, transformed.relu(), gate.sigmoid())


@operation(examples.penalised_cross_entropy, triton="kernels.classifier:penalised_cross_entropy")
def penalised_cross_entropy(
    features: Tensor, weight: Tensor, bias: Tensor, classes: Tensor, penalty: float, /
) -> Tensor:
    """A linear classifier's mean cross-entropy, plus `penalty` times its parameters' squared norm."""
    loss = nn.functional.cross_entropy(nn.functional.linear(features, weight, bias), classes)
    parameters = torch.cat([weight.flatten(), bias])
    return loss.add(parameters @ parameters, alpha=penalty)


class Highway(nn.Linear):
    """τ ⊙ ReLU(Ay + a) + (1 − τ) ⊙ y with τ = σ(Cy + c); A and C are stacked in one matrix."""

    def __init__(self, size: int) -> None:
        super().__init__(size, 2 * size)

    def forward(self, features: Tensor) -> Tensor:
        return highway_gate(features, linear(features, self.weight, self.bias))


class SentenceFeatures(nn.Module):
    """Embedding, pooled convolutions and a highway layer: (batch, time) ids -> (batch, size)."""

    def __init__(self, vocabulary: Vocabulary, settings: ConvolutionSettings) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.embedding = Embedding(vocabulary.input_size, settings.discriminator_embedding)
        nn.init.uniform_(self.embedding.weight, -1, 1)
        self.convolutions = PooledConvolutions(
            settings.discriminator_embedding, settings.discriminator_filters
        )
        self.size = self.convolutions.size
        self.highway = Highway(self.size)

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = trimmed(tokens, self.vocabulary)
        mask = tokens != self.vocabulary.pad
        if torch.is_grad_enabled() or fixed_shapes(tokens) or len(tokens) <= CPU_SENTENCES:
            return self.highway(self.convolutions(self.embedding(tokens), mask))
        pooled = self.convolutions.of_tokens(self.embedding.weight, tokens, mask)
        for part in pooled.split(CPU_SENTENCES):
            part.copy_(self.highway(part))
        return pooled


class ConvolutionalDiscriminator(nn.Module):
    """A softmax over `classes` on top of the features."""

    def __init__(self, vocabulary: Vocabulary, settings: ConvolutionSettings, classes: int = 2) -> None:
        super().__init__()
        self.settings = settings
        self.features = SentenceFeatures(vocabulary, settings)
        self.output = nn.Linear(self.features.size, classes)
        nn.init.trunc_normal_(self.output.weight, std=0.1, a=-0.2, b=0.2)
        nn.init.constant_(self.output.bias, 0.1)

    def forward(self, tokens: Tensor, dropout: float = 0.0) -> Tensor:
        """(batch, classes) logits."""
        return self.output(dropped(self.features(tokens), dropout))

    def loss(self, tokens: Tensor, classes: Tensor) -> Tensor:
        features = dropped(self.features(tokens), self.settings.discriminator_dropout)
        weight, bias, penalty = self.output.weight, self.output.bias, self.settings.discriminator_l2
        return penalised_cross_entropy(features, weight, bias, classes, penalty)

    def probability(self, tokens: Tensor, of_class: int = REAL) -> Tensor:
        """(n,) with no dropout and no gradient, for any number of sentences."""
        return in_batches(self, tokens, self.features.vocabulary, MANY_SENTENCES).softmax(1)[:, of_class]


@torch.no_grad()
def in_batches(
    network: Callable[[Tensor], Tensor], tokens: Tensor, vocabulary: Vocabulary, on_cpu: int = CPU_SENTENCES
) -> Tensor:
    """A network's output for each of many sentences. A CPU groups them by length, to skip padding."""
    size = MANY_SENTENCES if tokens.is_cuda else on_cpu
    if len(tokens) <= size:
        return network(tokens)
    if fixed_shapes(tokens) or not vocabulary.has_end:
        return torch.cat([network(batch) for batch in tokens.split(size)])
    order = (tokens != vocabulary.pad).sum(1).argsort(stable=True)
    return torch.cat([network(batch) for batch in tokens[order].split(size)])[order.argsort()]
