"""Triton kernels. Each has a plain torch twin in the package above, and is tested against it."""
