"""Runs compute kernels on any device, and has NumPy-style arrays there.

    a = stoker.asarray([[1.0, 2.0], [3.0, 4.0]], "float32")
    print(stoker.softmax(a @ a + 1))

Importing it starts no driver.
"""

try:
    from ._core import *  # type: ignore[import-not-found]  # noqa: F403
    from ._core import __version__ as __version__
except ModuleNotFoundError:
    # In the source tree there is only the export helper, which needs nothing compiled.
    import typing as _typing

    def __getattr__(name: str) -> _typing.Any:
        raise AttributeError(f"stoker.{name} needs the compiled package; install it with pip")


from . import triton as triton
