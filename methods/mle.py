"""Maximum likelihood: the LSTM language model that every GAN here starts from and is compared with."""

from torch import Tensor

from textgan_bench import Corpus, GeneratorSettings, Method, PretrainingSettings, Range, Run, Vocabulary
from textgan_bench.nn import Adam, LanguageModel, train_by_likelihood
from textgan_bench.nn.generator import Autoregressive


class GeneratorMethod(Method):
    """The base of every method whose model is one autoregressive network."""

    generator: Autoregressive

    def sample(self, n: int, temperature: float = 1.0) -> Tensor:
        return self.generator.sample(n, temperature)

    def log_prob(self, tokens: Tensor, temperature: float = 1.0) -> Tensor:
        return self.generator.log_prob(tokens, temperature)


class LanguageModelMethod(GeneratorMethod):
    """The base of every method whose model is the standard LSTM language model."""

    generator: LanguageModel

    def __init__(self, settings: GeneratorSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.generator = LanguageModel(vocabulary, settings.width)


class MLE(LanguageModelMethod):
    """An LSTM language model trained by teacher forcing (the baseline of Yu et al., 2017)."""

    name = "mle"
    aliases = ("rnnlm",)
    search_space = {"pretrain_rate": Range(3e-4, 3e-2, log=True), "dropout": Range(0.0, 0.6)}

    Settings = PretrainingSettings

    def fit(self, data: Corpus, run: Run) -> None:
        settings = self.settings
        optimiser = Adam(self.generator, settings.pretrain_rate, clip=settings.clip)
        train_by_likelihood(run, settings, data.tokens, self.loss, optimiser)

    def loss(self, tokens: Tensor) -> Tensor:
        return self.generator.nll(tokens, self.settings.dropout)
