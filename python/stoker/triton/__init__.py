"""Exports Triton kernels to a bundle, which C++ launches with no Python.

    bundle = stoker.triton.Bundle()
    bundle.add(add_kernel, [x, y, out, n], {"BLOCK": 1024}, grid="cdiv(n, BLOCK)")
    bundle.save("kernels")

Importing this needs neither Triton nor a device.
"""

from ._bundle import Bundle
from ._compile import Pointer, compile_for

__all__ = ["Bundle", "Pointer", "compile_for"]
