"""Triton kernels. These modules load on first use, since only GPU builds of torch bring Triton."""

import os

os.environ.setdefault("TRITON_DEFAULT_FP_FUSION", "1")  # its default in 3.9, which warns unless this is set
