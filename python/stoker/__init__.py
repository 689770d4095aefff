"""Stoker runs compute kernels on any device. `stoker.triton` exports Triton kernels for it."""
