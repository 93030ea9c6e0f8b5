"""A working text GAN to start from. Try it with:

textgan-bench check ./NAME.py
textgan-bench run synthetic --budget smoke --method mle --method ./NAME.py
"""

from torch import Tensor

from textgan_bench import AdversarialSettings, Corpus, Field, Range, Run
from textgan_bench.methods.mle import MLE, LanguageModelMethod
from textgan_bench.nn import Adam, Contest, ConvolutionalDiscriminator, ConvolutionSettings, controlled


class MyMethod(LanguageModelMethod):  # brings self.generator, sample and log_prob
    """REINFORCE with one reward for each sentence. Listings show this line."""

    name = "NAME"
    title = "NAME"  # as tables print it
    starts_from = (MLE,)
    search_space = {"generator_rate": Range(3e-4, 3e-2, log=True)}

    class Settings(AdversarialSettings, ConvolutionSettings):
        baseline: float = Field(default=1.0, description="How much of the mean reward is subtracted.")

    def fit(self, data: Corpus, run: Run) -> None:
        settings = self.settings
        self.generator = run.pretrained(MLE).generator
        discriminator = ConvolutionalDiscriminator(self.vocabulary, settings)
        contest = Contest(run, settings, data, discriminator, self.sample)
        optimiser = Adam(self.generator, settings.generator_rate, clip=settings.clip)
        run.keep(optimiser=optimiser)  # so that a stopped run resumes exactly

        @run.step  # a CUDA graph on a GPU: no .item(), and no `if` on a tensor
        def generator_step() -> dict[str, Tensor]:
            tokens = self.sample(settings.batch_size)  # (batch, time)
            rewards = discriminator.probability(tokens)  # (batch,)
            advantages = controlled(rewards - settings.baseline * rewards.mean(), settings)
            loss = -(advantages * self.log_prob(tokens).sum(1)).mean()
            return {"generator_loss": optimiser.minimise(loss), "reward": rewards.mean()}

        contest.alternate(generator_step)
