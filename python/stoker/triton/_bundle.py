"""The bundle format, which docs/triton.md describes."""

import hashlib
import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from ._compile import (
    Call,
    Member,
    Watched,
    compile_variants,
    members_of,
    resolve_call,
    resolve_target,
)
from ._rules import Rule, combine, parse_rules

_MANIFEST = "bundle.json"
_FORMAT = "stoker-triton-bundle"
_VERSION = 1
_LONGEST_STEM = 150


class Bundle:
    """Compiled kernels, with what Triton's cache does not record of them."""

    def __init__(self) -> None:
        self._variants: list[dict[str, Any]] = []
        self._files: dict[str, bytes] = {}

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        """Reads a saved bundle, so that another kernel or another Triton's target can be added."""
        bundle = cls()
        bundle._variants = _read_variants(Path(path))
        bundle._files = {
            file.relative_to(path).as_posix(): file.read_bytes()
            for file in _files_of(Path(path), bundle._variants)
        }
        return bundle

    def add(
        self,
        kernel: Any,
        args: Sequence[Any],
        kwargs: Mapping[str, Any] | None = None,
        *,
        grid: str | None = None,
        where: str | None = None,
        target: Any = None,
        config: Any = None,
    ) -> None:
        """Compiles what `kernel[...](*args, **kwargs)` would run, and its unspecialised forms.

        grid:   the grid from the integer arguments and constexprs, as in "cdiv(n, BLOCK), rows".
        where:  when the constexprs are right, as in "columns <= BLOCK", or "True" for always. It
                is needed if the call gives a constexpr, unless the grid names each one and every
                integer argument. Without it, a kernel with heuristics or pruned configurations is
                kept to the values that they see here.
        target: "sm_90" or a GPUTarget; the current device's by default.
        config: the autotuner's choice. Without it, launch the kernel with these arguments first.
        """
        target = resolve_target(target)
        call = resolve_call(kernel, args, kwargs or {}, config)
        compiled_variants = list(compile_variants(call, target))
        variants = [_describe(call, compiled, grid, where) for compiled in compiled_variants]
        self._check_same_source(variants[0])
        if call.tuning_key is not None and grid is not None:
            self._mark_fallback(variants)
        for variant, compiled in zip(variants, compiled_variants, strict=True):
            self._files |= _entry_files(variant["entry"], compiled)
            self._merge(variant)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a folder, which must be new, empty or a bundle. It can be copied anywhere."""
        root = Path(path)
        is_used = root.exists() and any(root.iterdir())
        if is_used and not (root / _MANIFEST).exists():
            raise FileExistsError(f"'{root}' holds files and is no bundle; give a new folder")
        old_files = _files_of(root, _read_variants(root)) if is_used else []
        if not is_used:
            _write_manifest(root, [])  # So that a save that is cut short can be repeated.
        for name, contents in self._files.items():
            _write_whole(root / name, contents)
        _write_manifest(root, self._variants)
        for file in old_files:
            if file.relative_to(root).as_posix() not in self._files:
                file.unlink()
                if not any(file.parent.iterdir()):
                    file.parent.rmdir()

    def _check_same_source(self, variant: dict[str, Any]) -> None:
        for known in self._variants:
            is_namesake = all(known[key] == variant[key] for key in ("kernel", "target"))
            if is_namesake and known["source"] != variant["source"]:
                raise ValueError(
                    f"the bundle has other code named {known['kernel']} for {known['target']};"
                    " rename one kernel, or start a new bundle"
                )

    def _mark_fallback(self, variants: list[dict[str, Any]]) -> None:
        """The first choice added for a kind of call also serves the keys that were not tuned."""

        def kind(variant: dict[str, Any]) -> object:
            types = [p.get("type", "") for p in variant["parameters"]]
            memory = [t if t.startswith("*") else "" for t in types]
            wide = [t in ("i64", "u64") for t in types]
            fixed = [variant.get(key) for key in ("kernel", "target", "constants", "where")]
            return fixed, memory, wide

        first = next(
            (v for v in self._variants if v.get("fallback") and kind(v) == kind(variants[0])),
            variants[0],
        )
        for variant in variants:
            if variant["tuned"] == first["tuned"]:
                variant["fallback"] = True

    def _merge(self, variant: dict[str, Any]) -> None:
        for known in self._variants:
            if all(known.get(key) == variant.get(key) for key in ("entry", "grid", "where")):
                keys = [v["tuned_for"] for v in (known, variant) if "tuned_for" in v]
                known |= variant | ({"tuned_for": combine("or", keys)} if keys else {})
                return
        self._variants.append(variant)


def _text_of(value: Any) -> str:
    return str(value.__name__ if callable(value) and hasattr(value, "__name__") else value)


def _parameter(member: Member) -> dict[str, Any]:
    if member.type is None:
        return {"name": member.name, "value": member.value}
    return {"name": member.name, "type": member.type}


def _check_constexprs_suit_any_call(call: Call, members: list[Member], in_grid: set[str]) -> None:
    """Python may have worked a constexpr out from an argument, which a launch is free to change."""
    fixed = [m for m in members if m.is_constexpr and m.name.split(".")[0] in call.unexplained]
    free = [
        m
        for m in members
        if not (m.is_constexpr or m.value is None or hasattr(m.value, "data_ptr"))
    ]
    sizes = [m for m in free if not isinstance(m.value, bool | float)]
    # A grid that divides all the sizes into blocks of these constexprs covers any size.
    if not fixed or not free or {m.name for m in fixed + sizes} <= in_grid:
        return
    settings = ", ".join(f"{m.name}={_text_of(m.value)}" for m in fixed)
    raise ValueError(
        f"{call.function.__name__} is compiled for {settings}, which may be wrong for other"
        f" values of {', '.join(m.name for m in free)}; say when it is right, as in"
        ' where="n <= BLOCK", or where="True" for always. A grid that names every size and'
        ' constexpr, as in grid="cdiv(n, BLOCK)", says so too'
    )


def _describe(call: Call, compiled: Any, grid: str | None, where: str | None) -> dict[str, Any]:
    members = members_of(call, compiled)
    integers = [member for member in members if isinstance(member.value, int)]
    names: dict[str, Rule] = {m.name: int(m.value) if m.is_constexpr else m.name for m in integers}

    def pinned(chosen: Sequence[str] | set[str]) -> "Rule | None":
        kept = [m for m in integers if not m.is_constexpr and m.name.split(".")[0] in chosen]
        return combine("and", [["==", m.name, int(m.value)] for m in kept])

    in_grid: set[str] = set()
    grid_rules = None if grid is None else parse_rules(grid, Watched(names, in_grid))
    if grid_rules is not None and not 1 <= len(grid_rules) <= 3:
        raise ValueError(f"the grid '{grid}' must have one to three dimensions")
    if where is None:
        _check_constexprs_suit_any_call(call, members, in_grid)

    constexprs = {member.name: _text_of(member.value) for member in members if member.is_constexpr}
    options = {k: _text_of(v) for k, v in call.options.items() if v is not None}
    settings = constexprs | options
    stem = re.sub(r"\W", "_", call.function.__name__)[:_LONGEST_STEM]
    target = compiled.metadata.target
    variant = {
        "kernel": call.function.__name__,
        "target": target.arch.get("name") if target.backend == "xpu" else f"sm_{target.arch}",
        "source": hashlib.sha256(call.function.cache_key.encode()).hexdigest()[:16],
        "entry": f"{stem}-{compiled.hash[:12]}/{stem}.json",
        "parameters": [_parameter(member) for member in members if not member.is_constexpr],
        "constants": {k: v for k, v in settings.items() if k not in call.chosen},
        "tuned": {k: v for k, v in settings.items() if k in call.chosen},
        "grid": grid_rules,
        "where": pinned(call.read_by_heuristics | set(call.tuning_key or [] if call.prunes else []))
        if where is None
        else combine("and", parse_rules(where, names)),
        "tuned_for": None if call.tuning_key is None else pinned(call.tuning_key) or 1,
    }
    return {key: value for key, value in variant.items() if value is not None}


def _entry_files(entry: str, compiled: Any) -> dict[str, bytes]:
    """What a launch needs of a cache entry."""
    target = compiled.metadata.target
    metadata = compiled.metadata._asdict() | {"target": vars(target)}
    metadata.pop("extern_libs", None)  # Paths on this machine.
    kinds = ["source" if "source" in compiled.asm else "ttir", "cubin", "spv"]
    if target.backend == "cuda" and target.arch < 90:
        kinds.append("ptx")  # It also runs on later GPUs.
    elif target.backend not in ("cuda", "xpu"):
        raise ValueError(f"Stoker launches kernels for cuda and xpu, not for {target.backend}")
    files = {"json": json.dumps(metadata, default=str)}
    files |= {kind: compiled.asm[kind] for kind in kinds if kind in compiled.asm}
    return {
        f"{entry.removesuffix('json')}{kind}": data.encode() if isinstance(data, str) else data
        for kind, data in files.items()
    }


def _read_variants(root: Path) -> list[dict[str, Any]]:
    manifest = json.loads((root / _MANIFEST).read_bytes())
    is_ours = isinstance(manifest, dict) and manifest.get("format") == _FORMAT
    if not is_ours or manifest.get("version") != _VERSION:
        raise ValueError(f"'{root / _MANIFEST}' is not a bundle of version {_VERSION}")
    return list(manifest["variants"])


def _files_of(root: Path, variants: list[dict[str, Any]]) -> list[Path]:
    files = set()
    for variant in variants:
        for kind in ("json", "source", "ttir", "cubin", "ptx", "spv"):
            file = (root / variant["entry"]).with_suffix(f".{kind}")
            if not file.resolve().is_relative_to(root.resolve()):
                raise ValueError(f"'{root / _MANIFEST}' names '{file}', which is outside it")
            if file.exists():
                files.add(file)
    return sorted(files)


def _write_manifest(root: Path, variants: list[dict[str, Any]]) -> None:
    rows = ",\n".join(f"  {json.dumps(variant)}" for variant in variants)
    text = f'{{"format": "{_FORMAT}", "version": {_VERSION}, "variants": [\n{rows}\n]}}\n'
    _write_whole(root / _MANIFEST, text.encode())


def _write_whole(path: Path, contents: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.getpid()}")
    temporary.write_bytes(contents)
    temporary.replace(path)
