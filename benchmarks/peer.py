"""Times TextGAN-PyTorch's own training functions, answering each job's name with its seconds.

It runs in a process of its own, because the peer's top-level modules have common names and global settings.
"""

import logging
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from importlib import import_module
from typing import Any
from unittest.mock import patch

import torch

from benchmarks.timing import seconds

SIZE, SENTENCES, BATCH, ROLLOUTS = 5000, 10_000, 64, 16


def instructor(name: str, real: torch.Tensor, device: torch.device) -> Any:
    """The peer's trainer for a method, without its files, logs and metrics."""
    kind = getattr(import_module(f"instructor.oracle_data.{name.lower()}_instructor"), f"{name}Instructor")
    with patch.object(kind.__base__, "__init__", return_value=None), patch.object(kind, "init_model"):
        trainer = kind(None)
    for network in [*(getattr(trainer, "gen_list", None) or [trainer.gen]), trainer.dis]:
        network.to(device)
    trainer.oracle_data = import_module("utils.data_loader").GenDataIter(real)
    trainer.log = logging.getLogger("peer")
    trainer.cal_metrics = trainer.comb_metrics = lambda fmt_str: ""
    trainer.optimize_multi = update_together
    return trainer


def update_together(optimisers: list[torch.optim.Optimizer], losses: list[torch.Tensor]) -> None:
    """The peer's LeakGAN steps between two backward passes, which today's torch refuses. This does less."""
    for optimiser in optimisers:
        optimiser.zero_grad()
    torch.autograd.backward(losses)
    for optimiser in optimisers:
        optimiser.step()


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("checkout")
    parser.add_argument("device", type=torch.device)
    parser.add_argument("length", type=int)
    options = parser.parse_args()
    device, on_gpu = options.device, options.device.type == "cuda"
    answers, sys.stdout = sys.stdout, sys.stderr  # the peer prints too
    sys.path.insert(0, options.checkout)
    with patch("torch.cuda.set_device"):  # it asks for a GPU even where there is none
        config: Any = import_module("config")
    # Its truncated normal is slow, and no job's time depends on the weights.
    config.gen_init = config.dis_init = "uniform"
    config.CUDA, config.max_seq_len, config.k_label = on_gpu, options.length, 1
    config.rollout_num = 1
    rollouts = ROLLOUTS if on_gpu else 1  # a CPU takes minutes over sixteen, which are a plain loop over one
    loaders, real = import_module("utils.data_loader"), torch.randint(SIZE, (SENTENCES, options.length))

    def job(name: str, warming: bool) -> Callable[[], object]:
        n = 2 * BATCH if warming else SENTENCES
        own = instructor(name if name[0].isupper() else "SeqGAN", real[:n], device)
        if name == "mle":
            return lambda: own.train_gen_epoch(
                own.gen, own.oracle_data.loader, torch.nn.NLLLoss(), own.gen_opt
            )
        if name == "samples":
            return lambda: own.gen.sample(n, 4 * BATCH)
        if name == "discriminator":
            examples = loaders.DisDataIter(real[:n], real[:n].flip(1)).loader
            return lambda: own.train_dis_epoch(own.dis, examples, torch.nn.CrossEntropyLoss(), own.dis_opt)
        if name == "rewards":
            rollout = import_module("utils.rollout").ROLLOUT(own.gen, on_gpu)
            return lambda: rollout.get_reward(real[:BATCH].to(device), 1 if warming else rollouts, own.dis)
        if name == "CoT":
            return lambda: (own.adv_train_generator(1), own.train_mediator(0, 1))
        if name == "RelGAN":
            return lambda: (own.adv_train_generator(1), own.adv_train_discriminator(5))
        return lambda: own.adv_train_generator(1)

    jobs: dict[str, Callable[[], object]] = {}
    for name in map(str.strip, sys.stdin):
        if name not in jobs:
            if on_gpu or name not in ("rewards", "SentiGAN", "LeakGAN"):
                job(name, warming=True)()
            jobs[name] = job(name, warming=False)
        taken = seconds(jobs[name], device)
        print(taken * (ROLLOUTS / rollouts if name == "rewards" else 1), file=answers, flush=True)


if __name__ == "__main__":
    main()
