"""Methods that train in an instant, note each step in steps.log, and go wrong on request."""

import os
import signal
import sys
import time
from pathlib import Path

import torch

from textgan_bench import Method, Settings


class Unigram(Method):
    name = "unigram"

    class Settings(Settings):
        steps: int = 6

    def __init__(self, settings, vocabulary):
        super().__init__(settings, vocabulary)
        self.table = torch.nn.Embedding(1, vocabulary.size)

    def fit(self, data, run):
        weights = self.table.weight
        momentum = torch.zeros_like(weights)
        run.keep(momentum=momentum)
        run.checkpoint_seconds = 0 if Path("checkpoints").exists() else run.checkpoint_seconds

        @run.step
        def step():
            loss = -self.log_prob(data.tokens[torch.randint(len(data), (8,))]).mean()
            momentum.mul_(0.9).add_(*torch.autograd.grad(loss, weights))
            weights.data -= 0.1 * momentum
            return loss

        for number in run.phase(self.name, self.settings.steps):
            with Path("steps.log").open("a") as log:
                print(self.name, number, torch.get_num_threads(), file=log)
            self.mishap(number)
            step()

    def mishap(self, number):
        """A file such as unigram.3 says what happens at that step. After "once" it happens once."""
        if not (file := Path(f"{self.name}.{number}")).exists():
            return
        what, _, once = file.read_text().partition(" ")
        if once:
            file.unlink()
        match what:
            case "crash":
                raise ValueError("out of luck")
            case "exit":
                sys.exit(3)
            case "nan":
                self.table.weight.data[:] = torch.nan
            case "memory":
                raise torch.OutOfMemoryError("no room")
            case "interrupt":
                raise KeyboardInterrupt
            case "die":
                os._exit(70)
            case "warn":
                signal.raise_signal(signal.SIGUSR2)
            case "wait":
                signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits none
                Path("waiting").write_text(str(os.getpid()))
                while file.exists():
                    time.sleep(0.02)

    def log_probabilities(self, temperature):
        return (self.table.weight[0] / temperature).log_softmax(0)

    def sample(self, n, temperature=1.0):
        words = torch.multinomial(self.log_probabilities(temperature)[1:].exp(), n * 3, True) + 1
        return torch.cat([words.view(n, 3), torch.full((n, 1), self.vocabulary.end)], 1)

    def log_prob(self, tokens, temperature=1.0):
        written = tokens != self.vocabulary.pad
        return self.log_probabilities(temperature)[tokens * written] * written


class Follower(Unigram):
    name = "follower"
    starts_from = (Unigram,)

    def fit(self, data, run):
        self.table = run.pretrained(Unigram).table
        super().fit(data, run)


class Loner(Unigram):
    name = "loner"
