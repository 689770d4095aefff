"""Calls Stoker's operations on NumPy arrays, through the program that runner.cpp makes.

An array reaches the device as the same view of the same memory, so strides, offsets and overlap
are all kept. Python's numbers are weak scalars.
"""

import math
import os
import struct
import subprocess
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("STOKER_BIN_DIR", ROOT / "build" / "bin"))


class StokerError(Exception):
    pass


def owner_of(array):
    """The array that owns the memory, through whatever stride tricks put in between."""
    owner = array
    while (array := getattr(array, "base", None)) is not None:
        owner = array if isinstance(array, np.ndarray) else owner
    return owner


def bytes_of(owner):
    return owner.ravel(order="K").view(np.uint8)


def expr_words(expr):
    """An int is an input, and a tuple is a name, its operands and perhaps a dict of attributes."""
    if isinstance(expr, int):
        return [f"${expr}"]
    name, *operands = expr
    attributes = operands.pop() if isinstance(operands[-1], dict) else {}
    attributes = {key: value for key, value in attributes.items() if value is not None}
    words = [name, len(attributes)]
    for key, value in attributes.items():
        words += [key, attribute_text(value)]
    return words + [word for operand in operands for word in expr_words(operand)]


def attribute_text(value):
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple | list):
        return "(" + ",".join(map(str, value)) + ")"
    return np.dtype(value).name if isinstance(value, type | np.dtype) else str(value)


class Runner:
    def __init__(self, device=None, program=BIN / "differential_runner", stderr=None):
        self.process = subprocess.Popen(
            [program],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env={**os.environ, **({"STOKER_DEVICE": device} if device else {})},
        )
        self.owners = []
        self.value_count = 0
        self.device, self.device_type, *_ = self.ask("device")[0]

    def close(self):
        self.process.stdin.close()
        assert self.process.wait() == 0

    def names(self, elementwise=False):
        rows = [word.split(":") for word in self.ask("names")[0]]
        return [name for name, kind in rows if kind or not elementwise]

    def apply(self, name, *operands, out=None, **attributes):
        """The result. All the memory that `out` is a view of gets what the device then holds."""
        return self.call(["apply", name], operands, [] if out is None else [out], attributes)[0]

    def fuse(self, exprs, *operands, outs=()):
        """The results of one kernel. An expression is like ("sum", ("add", 0, 1), {"axis": 0})."""
        words = [word for expr in exprs for word in expr_words(expr)]
        return self.call(["fuse", len(exprs), *words], operands, outs, {})

    def call(self, command, operands, outs, attributes):
        self.prepare(operands, outs, attributes)
        results = self.ask(*command)[1]
        for out in outs:
            buffer = self.buffer(owner_of(out))
            bytes_of(owner_of(out))[:] = self.ask("read", buffer)[1][0]
        return results

    def prepare(self, operands, outs, attributes):
        self.tell("reset")
        self.owners, self.value_count = [], 0
        self.tell("operands", *map(self.value, operands))
        self.tell("outs", *map(self.value, outs))
        for key, value in attributes.items():
            if value is not None:
                is_array = isinstance(value, np.ndarray)
                self.tell("set", key, self.value(value) if is_array else attribute_text(value))

    def value(self, value):
        if isinstance(value, np.ndarray | np.generic):
            self.send_array(np.asarray(value))
        elif isinstance(value, bool):
            self.tell("bool", int(value))
        elif isinstance(value, int):
            self.tell("int" if value < 2**63 else "uint", value)
        else:
            self.tell("float", *struct.unpack("Q", struct.pack("d", value)))
        self.value_count += 1
        return self.value_count - 1

    def send_array(self, array):
        owner = owner_of(array)
        offset = (array.ctypes.data - owner.ctypes.data) // array.itemsize if array.size else 0
        strides = [stride // array.itemsize for stride in array.strides]
        buffer = self.buffer(owner)
        self.tell("array", buffer, array.dtype.name, offset, array.ndim, *array.shape, *strides)

    def buffer(self, owner):
        for number, known in enumerate(self.owners):
            if known is owner:
                return number
        self.owners.append(owner)
        self.send_buffer(bytes_of(owner), owner.nbytes)
        return len(self.owners) - 1

    def repeat_view(self, data, size, dtype, offset, outline):
        """value() for a view of `size` bytes that repeat `data`. `outline` is of bytes."""
        self.owners.append(None)
        self.send_buffer(data, size)
        geometry = outline.ndim, *outline.shape, *outline.strides
        self.tell("array", len(self.owners) - 1, dtype, offset, *geometry)
        self.value_count += 1
        return self.value_count - 1

    def send_buffer(self, data, size):
        self.tell("buffer", size, data.size)
        self.process.stdin.write(data.data)

    def tell(self, *words):
        self.process.stdin.write(" ".join(map(str, words)).encode() + b"\n")

    def ask(self, command, *words):
        """The words and the arrays of the reply."""
        self.tell("?" + command, *words)
        self.process.stdin.flush()
        line = self.process.stdout.readline().decode()
        if not line:
            raise RuntimeError(f"the runner ended with status {self.process.wait()}")
        status, count, *text = line.split()
        if status == "error":
            raise StokerError(self.process.stdout.read(int(count)).decode())
        return text, [self.receive_array() for _ in range(int(count))]

    def receive_array(self):
        name, *sizes = self.process.stdout.readline().decode().split()
        shape, dtype = tuple(map(int, sizes)), np.dtype(name)
        data = self.process.stdout.read(math.prod(shape) * dtype.itemsize)
        return np.frombuffer(data, dtype).reshape(shape)
