"""The settings that methods have in common. Defaults are the published ones for the synthetic test."""

from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

Budget = Literal["smoke", "quick", "paper"]
BUDGETS: tuple[Budget, ...] = get_args(Budget)

Count = Annotated[int, Field(ge=0)]
Size = Annotated[int, Field(ge=1)]
Rate = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    """A method's settings. `budgets` holds what the smaller budgets change; subclasses add to it."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    budgets: ClassVar[dict[str, dict[str, Any]]] = {}

    @classmethod
    def for_budget(cls, budget: Budget) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for ancestor in reversed(cls.__mro__):
            values |= vars(ancestor).get("budgets", {}).get(budget, {})
        # A subclass may have turned a setting into a constant.
        return {key: value for key, value in values.items() if key not in cls.__class_vars__}


class GeneratorSettings(Settings):
    """The generator's size, which a suite sets alike for every method."""

    width: Size = Field(default=32, description="Size of the generator's embeddings and states.")
    dropout: Share = Field(default=0.0, description="Dropout in the generator during likelihood training.")
    batch_size: Size = Field(default=64, description="Sentences in a batch.")
    clip: Rate = Field(default=5.0, description="Largest global norm of a generator's gradient.")


class PretrainingSettings(GeneratorSettings):
    """The likelihood schedule, which a suite sets alike for every method."""

    pretrain_epochs: Count = Field(default=120, description="Passes over the training data.")
    pretrain_steps: Count | None = Field(default=None, description="Stop after this many batches, if sooner.")
    pretrain_rate: Rate = Field(default=0.01, description="Adam's rate in likelihood training.")
    patience: Size | None = Field(
        default=None,
        description="Stop after this many evaluations with no better validation NLL; keep the best.",
    )

    budgets = {"quick": {"pretrain_steps": 1560}, "smoke": {"pretrain_steps": 10}}


class RewardSettings(Settings):
    """Control experiments: a gain that survives shuffled or constant rewards is not due to the rewards."""

    reward: Literal["learned", "shuffled", "constant"] = Field(
        default="learned", description="Use the rewards, permute them across the batch, or replace them."
    )
    reward_constant: float = Field(
        default=1.0, description="With reward=constant, the number in their place, after any baseline."
    )


class AdversarialSettings(PretrainingSettings, RewardSettings):
    """SeqGAN's schedule. A draw is a new set of real and generated sentences for the discriminator."""

    rounds: Count = Field(default=200, description="Rounds of generator and discriminator training.")
    generator_steps: Size = Field(default=1, description="Generator batches in a round.")
    generator_rate: Rate = Field(default=0.01, description="The generator's rate in those rounds.")
    discriminator_rate: Rate = Field(default=1e-4, description="Adam's rate for the discriminator.")
    discriminator_pretraining: Count = Field(default=50, description="Draws before the first round.")
    discriminator_draws: Count = Field(default=5, description="Draws in a round.")
    discriminator_passes: Size = Field(default=3, description="Shuffled passes over each draw.")
    discriminator_sentences: Size = Field(
        default=10_000, description="Real sentences in a draw, and as many generated ones."
    )

    budgets = {
        "quick": {
            "rounds": 40,
            "discriminator_rate": 3e-3,
            "discriminator_pretraining": 100,
            "discriminator_draws": 1,
            "discriminator_passes": 1,
            "discriminator_sentences": 320,
        },
        "smoke": {
            "rounds": 2,
            "discriminator_pretraining": 1,
            "discriminator_draws": 1,
            "discriminator_passes": 1,
            "discriminator_sentences": 64,
        },
    }


class Evaluation(BaseModel):
    """How much is measured, as a suite and budget set it."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    samples: Size = Field(default=10_000, description="Samples behind each score.")
    jaccard_samples: Size = Field(default=1_000, description="Samples behind novelty and diversity.")
    jsd_samples: Size = Field(default=12_800, description="Samples on each side of the two divergences.")
    likelihood_sentences: Size = Field(default=10_000, description="Most test sentences behind an NLL.")
    references: Size | None = Field(default=None, description="Test sentences behind BLEU; all by default.")
    wmd_samples: Size = Field(default=500, description="Sentences on each side of the exact transport.")
    critic_steps: Size = Field(default=5_000, description="Training steps of eWMD's critic.")
    language_model: str = Field(
        default="openai-community/gpt2-large", description="The model behind gen_ppl, precision and recall."
    )
    encoder: str = Field(default="google-bert/bert-base-uncased", description="The model behind fbd.")
    mauve_model: str | None = Field(default=None, description="MAUVE's model, if not the language model.")
    temperatures: tuple[Rate, ...] = Field(
        default=(0.4, 0.5, 2 / 3, 0.8, 0.9, 1.0, 1.1, 1.25), description="The frontier's sweep."
    )
    frontier_samples: Size = Field(default=5_000, description="Samples and test sentences at each of them.")
    curve_points: Size = Field(default=40, description="Evaluations in each phase of training.")
    curve_samples: Size = Field(default=2_000, description="Samples and held-out sentences in each of them.")
