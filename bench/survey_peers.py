"""The survey's cases as a user of NumPy or PyTorch would write them."""

import importlib
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from survey_cases import Case, View

# A prime number of random values repeats, since drawing 2^28 takes longer than a case.
PERIOD = 1_048_573


def random_values(view: View, random: np.random.Generator) -> Any:
    """Floats are float32 here, since NumPy has no bfloat16."""
    count = min(PERIOD, math.prod(view.stored))
    if view.dtype == "bool":
        return random.random(count) < 0.5
    if "int" in view.dtype:
        return random.integers(0, min(view.below, np.iinfo(view.dtype).max), count, view.dtype)
    return random.standard_normal(count, np.float64 if view.dtype == "float64" else np.float32)


def log_softmax(x: Any, axis: int) -> Any:
    shifted = x - x.max(axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def softmax(x: Any, axis: int) -> Any:
    powers = np.exp(x - x.max(axis, keepdims=True))
    powers /= powers.sum(axis, keepdims=True)
    return powers


def added_at(x: Any, indices: Any, values: Any) -> Any:
    result = x.copy()
    np.add.at(result, indices, values)
    return result


def layer(x: Any, weights: Any, bias: Any, activation: str) -> Any:
    y = x @ weights
    y += bias
    return np.maximum(y, 0, out=y) if activation == "relu" else np.tanh(y, out=y)


class NumPy:
    def __init__(self) -> None:
        self.library: Any = np
        self.functions: dict[str, Callable[..., Any]] = {
            "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
            "relu": lambda x: np.maximum(x, 0),
            "fused": lambda a, b: np.exp(-a * a) * b + 1,
            "copy": lambda x: x.copy(),
            "astype": lambda x, dtype: x.astype(dtype),
            "softmax": softmax,
            "log_softmax": log_softmax,
            "argsort": lambda x, axis: np.argsort(x, axis, stable=True),
            "scatter_add": added_at,
            "extract": lambda mask, x: x[mask],
            "concatenate": lambda *parts, axis: np.concatenate(parts, axis),
            "layer": layer,
        }

    def stored(self, view: View, random: np.random.Generator) -> Any:
        return np.resize(self.astype(random_values(view, random), view.dtype), view.stored)

    def astype(self, x: Any, dtype: str) -> Any:
        return x.astype(dtype)

    def period_of(self, stored: Any) -> Any:
        """The bytes that repeat."""
        return stored.reshape(-1)[:PERIOD].view(np.uint8)

    def bind(self, case: Case, operands: list[Any]) -> Callable[[], Any]:
        function = self.functions.get(case.name) or getattr(self.library, case.name)
        attributes = case.attributes
        return lambda: function(*operands, **attributes)

    def wait(self) -> None:
        """NumPy's work is done when it returns."""


class Torch(NumPy):
    def __init__(self) -> None:
        self.library = torch = importlib.import_module("torch")
        nn = torch.nn.functional
        self.functions = {
            "less": torch.lt,
            "equal": torch.eq,
            "fused": lambda a, b: torch.exp(-a * a) * b + 1,
            "copy": lambda x: x.clone(memory_format=torch.contiguous_format),
            "astype": lambda x, dtype: x.to(getattr(torch, dtype), copy=True),
            "max": torch.amax,
            "min": torch.amin,
            "var": lambda x, axis=None: x.var(axis, correction=0),
            "count_nonzero": lambda x, axis=None: x.count_nonzero(axis),
            "sort": lambda x, axis: x.sort(dim=axis, stable=True).values,
            "argsort": lambda x, axis: x.argsort(dim=axis, stable=True),
            "take": lambda x, indices, axis: x.index_select(axis, indices),
            # Like Stoker's, and unlike index_add, it gives the same bits on every run.
            "scatter_add": lambda x, indices, values: x.index_put((indices,), values, True),
            "extract": lambda mask, x: x[mask],
            "flatnonzero": lambda x: x.flatten().nonzero()[:, 0],
            "concatenate": lambda *parts, axis: torch.cat(parts, axis),
            "layer": lambda x, weights, bias, activation: getattr(nn, activation)(
                torch.addmm(bias, x, weights)
            ),
        }

    def stored(self, view: View, random: np.random.Generator) -> Any:
        values = self.astype(
            self.library.from_numpy(random_values(view, random)).cuda(), view.dtype
        )
        size = math.prod(view.stored)
        return values.repeat(-(-size // len(values)))[:size].reshape(view.stored)

    def astype(self, x: Any, dtype: str) -> Any:
        return x.to(getattr(self.library, dtype))

    def period_of(self, stored: Any) -> Any:
        return stored.reshape(-1)[:PERIOD].view(self.library.uint8).cpu().numpy()

    def wait(self) -> None:
        self.library.cuda.synchronize()
