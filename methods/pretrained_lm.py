"""A pretrained left-to-right model, fine-tuned on the training text. It works on strings throughout."""

import torch
from pydantic import Field
from torch import Tensor

from textgan_bench.core.errors import InputError, require_extra
from textgan_bench.core.hub import load_causal_model, locate
from textgan_bench.core.method import Corpus, Method, Run
from textgan_bench.core.sentences import Vocabulary
from textgan_bench.core.settings import Count, Rate, Size
from textgan_bench.core.settings import Settings as BaseSettings


class PretrainedLM(Method):
    """A fine-tuned language model from Hugging Face, by default DistilGPT2 (Sanh et al., 2019)."""

    name, title = "pretrained-lm", "Pretrained LM"
    pretrained_elsewhere = True
    sampling_settings = ("top_p",)

    class Settings(BaseSettings):
        model: str = Field(default="distilbert/distilgpt2", description="A Hugging Face name or folder.")
        blocks: Size = Field(default=6, description="Transformer blocks that are trained, from the top.")
        steps: Count = Field(default=2000, description="Batches of fine-tuning.")
        sentences: Size = Field(default=16, description="Sentences in a batch.")
        rate: Rate = Field(default=1e-4, description="AdamW's rate.")
        top_p: Rate = Field(default=1.0, le=1, description="Sample from the likeliest tokens with this mass.")

        budgets = {"quick": {"blocks": 2, "steps": 200}, "smoke": {"blocks": 1, "steps": 2, "sentences": 4}}

    def __init__(self, settings: Settings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        require_extra(self.name, "pretrained", ["transformers"])
        if not vocabulary.has_end:
            raise InputError(f"{self.name} writes text, and this suite has none.")
        self.model, self.tokenizer = load_causal_model(locate(settings.model))
        self.tokenizer.pad_token, self.tokenizer.padding_side = self.tokenizer.eos_token, "right"
        # A word takes more than one of the model's own tokens.
        self.longest = min(2 * vocabulary.max_length, self.model.config.max_position_embeddings)
        blocks = next(part for part in self.model.modules() if isinstance(part, torch.nn.ModuleList))
        self.model.requires_grad_(False)
        blocks[-settings.blocks :].requires_grad_(True)

    def fit(self, data: Corpus, run: Run) -> None:
        texts = [self.tokenizer.bos_token + text + self.tokenizer.eos_token for text in data.written_texts]
        options = {"padding": True, "truncation": True, "max_length": self.longest, "return_tensors": "pt"}
        optimiser = torch.optim.AdamW(self.state().values(), self.settings.rate)
        run.keep(optimiser=optimiser)
        self.model.train()
        for _ in run.phase("fine-tuning", self.settings.steps):
            chosen = [texts[row] for row in torch.randint(len(texts), (self.settings.sentences,))]
            batch = self.tokenizer(chosen, add_special_tokens=False, **options).to(run.device)
            labels = batch.input_ids.masked_fill(batch.attention_mask == 0, -100)
            optimiser.zero_grad()
            self.model(batch.input_ids, labels=labels, use_cache=False).loss.backward()
            optimiser.step()

    def sample(self, n: int, temperature: float = 1.0) -> list[str]:
        end = self.tokenizer.eos_token_id
        options = {"temperature": float(temperature), "top_p": self.settings.top_p, "top_k": 0}
        options |= {"do_sample": True, "max_length": self.longest, "eos_token_id": end, "pad_token_id": end}
        texts = []
        for start in torch.full((n, 1), self.tokenizer.bos_token_id, device=self.model.device).split(64):
            ids = self.model.generate(start, attention_mask=torch.ones_like(start), **options)
            texts += self.tokenizer.batch_decode(ids, skip_special_tokens=True)
        return texts

    def state(self) -> dict[str, Tensor]:
        """Only what is trained: the rest is loaded again by name."""
        return {name: weights for name, weights in self.model.named_parameters() if weights.requires_grad}

    def load_state(self, state: dict[str, Tensor]) -> None:
        self.model.load_state_dict(state, strict=False)

    def parameter_count(self) -> int:
        return self.model.num_parameters()
