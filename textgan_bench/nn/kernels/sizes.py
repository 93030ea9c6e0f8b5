"""Choices that all kernels make alike."""

import torch


def tile(size: int, at_most: int = 2**30) -> int:
    """The power of two that covers `size`. Triton's matrix products take no side under 16."""
    return min(at_most, max(16, 1 << (size - 1).bit_length()))


def dot_precision() -> str:
    """TF32 where torch's own products use it; otherwise three TF32 products, as exact as float32."""
    return "tf32" if torch.backends.cuda.matmul.allow_tf32 else "tf32x3"
