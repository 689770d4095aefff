"""What a pickled Array names. Pickle cannot name a compiled function, nor pass a keyword."""

import stoker
from stoker.typing import ArrayLike


def remake(values: ArrayLike, device: str) -> stoker.Array:
    return stoker.asarray(values, device=device)
