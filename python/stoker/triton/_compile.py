"""All that touches Triton. It works on Triton 3.0 and later, and launches nothing."""

import copy
import importlib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

_ALIGNED = 256
_UNALIGNED = 264


class _DType(str):
    """What Triton asks of a tensor's type."""

    @property
    def itemsize(self) -> int:
        bits = re.search(r"\d+", self)
        return int(bits[0]) // 8 if bits else 1

    @property
    def is_floating_point(self) -> bool:
        return "float" in self


class Pointer:
    """Stands for a tensor where there is no device. `dtype` is a name such as "float32"."""

    def __init__(self, dtype: object, *, aligned: bool = True) -> None:
        self.dtype = _DType(str(dtype).rpartition(".")[2])
        self.aligned = aligned

    def data_ptr(self) -> int:
        return _ALIGNED if self.aligned else _UNALIGNED


def resolve_target(target: Any) -> Any:
    """Triton's GPUTarget for a name such as "sm_90", or for the current device given None."""
    if target is None:
        return importlib.import_module("triton.runtime").driver.active.get_current_target()
    if not isinstance(target, str):
        return target
    if not (match := re.fullmatch(r"sm_?(\d+)a?", target)):
        raise ValueError(
            f"the target '{target}' is not a name such as 'sm_90'; or give a GPUTarget"
        )
    return importlib.import_module("triton.backends.compiler").GPUTarget("cuda", int(match[1]), 32)


@dataclass
class _CompilingDriver:
    target: Any

    def get_current_target(self) -> Any:
        return self.target

    def get_current_device(self) -> str:
        return repr(self.target)  # Triton keeps each device's kernels under this key.

    def get_current_stream(self, device: object = None) -> int:
        return 0


@contextmanager
def _compiling_for(target: Any) -> Iterator[None]:
    driver = importlib.import_module("triton.runtime").driver
    with patch.dict(vars(driver)):
        driver.set_active(_CompilingDriver(target))
        yield


def compile_for(
    target: Any, kernel: Any, args: Sequence[Any], kwargs: Mapping[str, Any] | None = None
) -> Any:
    """Compiles `kernel[grid](*args, **kwargs)` into Triton's cache, and returns the result.

    `kernel` is a plain `@triton.jit` function. The target's device need not be present.
    """
    with _compiling_for(resolve_target(target)):
        return kernel.run(*args, **{**(kwargs or {}), "grid": None, "warmup": True})


@dataclass
class Call:
    """A launch as it reaches the `@triton.jit` function, below any autotuner and heuristics."""

    function: Any
    arguments: dict[str, Any] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    # The names that an autotuner or heuristic set, and those that each looked at.
    chosen: set[str] = field(default_factory=set)
    tuning_key: list[str] | None = None
    read_by_heuristics: set[str] = field(default_factory=set)
    # Whether the autotuner rules out some configurations for some arguments.
    prunes: bool = False
    # The names whose values may follow from other arguments in a way that no rule can record.
    unexplained: set[str] = field(default_factory=set)


class Watched(dict[str, Any]):
    """Adds each name that is looked up to `read`."""

    def __init__(self, values: Mapping[str, Any], read: set[str]) -> None:
        super().__init__(values)
        self._read = read

    def __getitem__(self, name: str) -> Any:
        self._read.add(name)
        return super().__getitem__(name)

    def get(self, name: str, default: Any = None) -> Any:
        self._read.add(name)
        return super().get(name, default)


def _refuse_to_tune(*args: object, **kwargs: object) -> None:
    raise ValueError(
        "the autotuner has made no choice for these arguments; launch the kernel with them first,"
        " or give a config"
    )


class _Described:
    """What a `pre_hook` sees of a tensor. A launch from a bundle could not repeat any more."""

    _FACTS = "data_ptr device dim dtype element_size ndim numel shape size stride"

    def __init__(self, tensor: Any) -> None:
        self._tensor = tensor

    def __getattr__(self, name: str) -> Any:
        if name not in self._FACTS.split():
            raise ValueError(
                f"a pre_hook uses a tensor's {name}, but a launch from a bundle runs no hooks;"
                " remove the hook, and do its work before each launch"
            )
        return getattr(self._tensor, name)


def _without_tensors(hook: Callable[[dict[str, Any]], None]) -> Callable[[dict[str, Any]], None]:
    return lambda values: hook(
        {k: _Described(v) if hasattr(v, "data_ptr") else v for k, v in values.items()}
    )


def _watching(call: Call, name: str, heuristic: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def run(values: Mapping[str, Any]) -> Any:
        read: set[str] = set()
        result = heuristic(Watched(values, read))
        call.read_by_heuristics |= read
        # Rules see only integer arguments, and neither a float nor a tensor's shape.
        if any(isinstance(v, float) or hasattr(v, "shape") for v in map(values.get, read)):
            call.unexplained.add(name)
        return result

    return run


def resolve_call(kernel: Any, args: Sequence[Any], kwargs: Mapping[str, Any], config: Any) -> Call:
    """Lets the kernel's own decorators decide, as in a launch, and records what they pass on."""
    runtime = importlib.import_module("triton.runtime")
    wrappers = []
    while isinstance(kernel, runtime.Autotuner | runtime.Heuristics):
        wrappers.append(kernel)
        kernel = kernel.fn
    if not isinstance(kernel, runtime.JITFunction):
        raise TypeError(f"{kernel!r} is not a compiled @triton.jit function")
    call = Call(kernel)

    def record(*positional: Any, **named: Any) -> None:
        call.chosen = set(named) - set(kwargs)
        call.options = {k: v for k, v in named.items() if k not in kernel.arg_names}
        bound = kernel.signature.bind(
            *positional, **{k: v for k, v in named.items() if k in kernel.arg_names}
        )
        call.unexplained |= set(bound.arguments) - call.chosen
        bound.apply_defaults()
        # An autotuner's pre_hook changes descriptors in place.
        call.arguments = {
            name: copy.copy(value) if hasattr(value, "block_shape") else value
            for name, value in bound.arguments.items()
        }

    with ExitStack() as patches:
        patches.enter_context(patch.object(kernel, "run", record))
        for wrapper in wrappers:
            if isinstance(wrapper, runtime.Heuristics):
                values = {
                    name: _watching(call, name, rule) for name, rule in wrapper.values.items()
                }
                patches.enter_context(patch.object(wrapper, "values", values))
                continue
            keys = wrapper.keys if hasattr(wrapper, "keys") else wrapper.key_idx
            if len(wrapper.configs) > 1:
                call.tuning_key = [k if isinstance(k, str) else kernel.arg_names[k] for k in keys]
            call.prunes = wrapper.early_config_prune is not None
            patches.enter_context(patch.object(wrapper, "_bench", _refuse_to_tune))
            if config is not None:
                patches.enter_context(patch.object(wrapper, "configs", [config]))
            for each in wrapper.configs:
                if each.pre_hook is not None:
                    hook = _without_tensors(each.pre_hook)
                    patches.enter_context(patch.object(each, "pre_hook", hook))
        if config is not None and not any(isinstance(w, runtime.Autotuner) for w in wrappers):
            raise ValueError(f"{kernel.__name__} has no autotuner to take a config")
        (wrappers[0] if wrappers else kernel).run(*args, **kwargs)
    return call


def _unspecialised(value: Any, keep_ones: bool) -> Any:
    """A value of the same type that Triton can assume nothing of."""
    if isinstance(value, tuple):
        members = [_unspecialised(member, keep_ones) for member in value]
        return type(value)(*members) if hasattr(value, "_fields") else tuple(members)
    if hasattr(value, "data_ptr"):
        return SimpleNamespace(dtype=value.dtype, data_ptr=lambda: _UNALIGNED)
    if not isinstance(value, int) or isinstance(value, bool) or (keep_ones and value == 1):
        return value
    return value | 3


def compile_variants(call: Call, target: Any) -> Iterator[Any]:
    """The kernel as Triton would specialise it, then with only its 1s folded, then with nothing."""
    errors = importlib.import_module("triton.compiler.errors")

    def loosened(keep_ones: bool) -> Any:
        arguments = [
            value if parameter.is_constexpr else _unspecialised(value, keep_ones)
            for parameter, value in zip(call.function.params, call.arguments.values(), strict=True)
        ]
        return compile_for(target, call.function, arguments, call.options)

    yield compile_for(target, call.function, list(call.arguments.values()), call.options)
    yield loosened(keep_ones=True)
    try:
        yield loosened(keep_ones=False)
    except errors.CompilationError:
        return  # The kernel needs the 1, as a descriptor does for its last stride.


@dataclass
class Member:
    """One argument, or one member of a tuple."""

    name: str
    value: Any
    is_constexpr: bool
    type: str | None  # None where the compiled kernel does not take it.


def members_of(call: Call, compiled: Any) -> list[Member]:
    language = importlib.import_module("triton.language")
    names = call.function.arg_names

    def path_of(key: Any) -> tuple[int, ...]:
        if isinstance(key, tuple):
            return key
        return (names.index(key) if isinstance(key, str) else key,)

    folded = set(map(path_of, compiled.src.constants))
    types = {path_of(key)[0]: value for key, value in compiled.src.signature.items()}

    def visit(name: str, path: tuple[int, ...], value: Any, kind: Any) -> Iterator[Member]:
        if isinstance(value, language.constexpr):
            yield Member(name, value.value, True, None)
        elif call.function.params[path[0]].is_constexpr or callable(value):
            yield Member(name, value, True, None)
        elif isinstance(value, tuple):
            for index, member in enumerate(value):
                yield from visit(f"{name}.{index}", (*path, index), member, kind[index])
        else:
            yield Member(name, value, False, None if path in folded else kind)

    return [
        member
        for index, (name, value) in enumerate(call.arguments.items())
        for member in visit(name, (index,), value, types.get(index))
    ]
