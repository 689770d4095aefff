"""Launches compiled Triton kernels, and exports them to bundles that need no Python.

    bundle = stoker.triton.Bundle()
    bundle.add(add_kernel, [x, y, out, n], {"BLOCK": 1024}, grid="cdiv(n, BLOCK)")
    bundle.save("kernels")
    kernel = stoker.triton.load("cuda:0", "kernels")

Importing this needs neither Triton nor a device.
"""

import contextlib as _contextlib

from ._bundle import Bundle as Bundle
from ._compile import Pointer as Pointer
from ._compile import compile_for as compile_for

# The source tree has no compiled part.
with _contextlib.suppress(ModuleNotFoundError):
    from .._core import _triton  # type: ignore[import-not-found]

    globals().update({name: item for name, item in vars(_triton).items() if name[0] != "_"})
