"""SeqGAN: Sequence Generative Adversarial Nets with Policy Gradient (Yu, Zhang, Wang and Yu, AAAI 2017).

Rollouts come from the current generator. The paper describes a lagging copy, but in the authors' code its
update never takes effect.
"""

from torch import Tensor

from textgan_bench import AdversarialSettings, Corpus, Field, Range, Run, Size
from textgan_bench.nn import Adam, Contest, ConvolutionalDiscriminator, ConvolutionSettings, controlled

from .mle import MLE, LanguageModelMethod


class SeqGAN(LanguageModelMethod):
    """Policy gradients from a CNN discriminator, through Monte Carlo rollouts (Yu et al., 2017)."""

    name = "seqgan"
    starts_from = (MLE,)
    search_space = {
        "generator_rate": Range(3e-4, 3e-2, log=True),
        "discriminator_rate": Range(3e-5, 3e-3, log=True),
    }

    class Settings(AdversarialSettings, ConvolutionSettings):
        rollouts: Size = Field(default=16, description="Completions of each prefix.")

        # Few rollouts make a noisy gradient, which at the paper's rate undoes the pre-training.
        budgets = {"quick": {"rollouts": 2, "generator_rate": 0.002}, "smoke": {"rollouts": 1}}

    def fit(self, data: Corpus, run: Run) -> None:
        settings = self.settings
        self.generator = run.pretrained(MLE).generator
        discriminator = ConvolutionalDiscriminator(self.vocabulary, settings)
        contest = Contest(run, settings, data, discriminator, self.sample)
        optimiser = Adam(self.generator, settings.generator_rate, clip=settings.clip)
        run.keep(optimiser=optimiser)

        @run.step
        def generator_step() -> dict[str, Tensor]:
            tokens = self.sample(settings.batch_size)
            rewards = self.rewards(tokens, discriminator)
            loss = self.loss(tokens, controlled(rewards, settings))
            return {"generator_loss": optimiser.minimise(loss), "reward": rewards[:, -1].mean()}

        contest.alternate(generator_step)

    def rewards(self, tokens: Tensor, discriminator: ConvolutionalDiscriminator) -> Tensor:
        """Q_t: the mean of D over completions of the first t tokens, and D itself at the end."""
        start = self.generator.initial(len(tokens))
        return self.generator.rollout_values(start, tokens, self.settings.rollouts, discriminator.probability)

    def loss(self, tokens: Tensor, rewards: Tensor) -> Tensor:
        """−Σ Q_t log π_t: a sum, with no baseline and no discount."""
        return -(rewards * self.log_prob(tokens)).sum()
