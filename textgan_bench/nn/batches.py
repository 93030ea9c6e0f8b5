"""Minibatches of data that stays on the device."""

import torch
from torch import Tensor


class Batches:
    """Cycles through the rows in a shuffled order. The position is a tensor, so a graph can advance it."""

    def __init__(self, rows: Tensor, size: int) -> None:
        self.rows = rows
        self.order = torch.randperm(len(rows), device=rows.device)
        self._places = torch.arange(size, device=rows.device) % len(rows)
        self.position = torch.zeros((), dtype=torch.long, device=rows.device)
        self.size = size
        self.epoch = max(1, len(rows) // size)  # batches in one pass

    def next_indices(self) -> Tensor:
        places = (self._places + self.position).remainder_(len(self.rows))
        self.position += self.size
        return self.order.index_select(0, places)

    def next(self) -> Tensor:
        return self.rows.index_select(0, self.next_indices())

    def shuffle(self) -> None:
        """Start a pass in a new order."""
        self.order.copy_(torch.rand(len(self.rows), device=self.rows.device).argsort())
        self.position.zero_()

    def state_dict(self) -> dict[str, Tensor]:
        return {"order": self.order, "position": self.position}

    def load_state_dict(self, state: dict[str, Tensor]) -> None:
        self.order.copy_(state["order"])
        self.position.copy_(state["position"])
