"""The types that Stoker's signatures name, for your annotations too."""

from collections.abc import Sequence
from types import EllipsisType
from typing import Any, Protocol, SupportsIndex, TypeAlias

import numpy as np
import numpy.typing as npt

import stoker


class SupportsDLPack(Protocol):
    """A tensor of NumPy, PyTorch, CuPy, JAX or Stoker."""

    def __dlpack__(self, *args: Any, **kwargs: Any) -> Any: ...


class TorchDType(Protocol):
    @property
    def is_floating_point(self) -> bool: ...


ArrayLike: TypeAlias = SupportsDLPack | np.generic | float | Sequence[Any]
DTypeLike: TypeAlias = stoker.DType | npt.DTypeLike | TorchDType
#: A shape, some axes, or a launch's size.
Sizes: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
NumPyArray: TypeAlias = npt.NDArray[Any]
Bytes: TypeAlias = bytes | bytearray | memoryview | NumPyArray
Index: TypeAlias = SupportsIndex | slice | EllipsisType | SupportsDLPack | Sequence[int] | None
Key: TypeAlias = Index | tuple[Index, ...]
ArgumentLike: TypeAlias = (
    SupportsDLPack
    | stoker.Buffer
    | stoker.Argument
    | stoker.Local
    | np.generic
    | float
    | Bytes
    | None
)
