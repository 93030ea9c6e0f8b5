"""Tile sizes and the precision of products, for all kernels."""

import torch


def tile(size: int, at_most: int = 2**30) -> int:
    """The power of two that covers `size`. Triton's matrix products take no side under 16."""
    return min(at_most, max(16, 1 << (size - 1).bit_length()))


def float32_precision() -> str:
    """Products as exact as float32: three TF32 products on NVIDIA's GPUs. ROCm cannot compile those."""
    return "ieee" if torch.version.hip else "tf32x3"


def dot_precision() -> str:
    """TF32 where torch's own products use it, and otherwise float32. Few of AMD's GPUs have TF32."""
    allowed = torch.backends.cuda.matmul.fp32_precision == "tf32" and not torch.version.hip
    return "tf32" if allowed else float32_precision()
