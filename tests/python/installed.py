"""What routes.sh runs with the package that it installed under the given folder."""

import importlib.metadata
import sys
from pathlib import Path

import numpy as np
import stoker

package = Path(stoker.__file__).parent
assert package.is_relative_to(sys.argv[1]), package
assert all(
    (package / name).exists() for name in ("py.typed", "__init__.pyi", "triton/__init__.pyi")
)
assert stoker.__version__ == importlib.metadata.version("stoker")

host = np.random.default_rng().random((64, 64), np.float32)
a = stoker.asarray(host)
np.testing.assert_array_equal(a + a, host + host)
np.testing.assert_allclose(
    stoker.softmax(a), np.exp(host) / np.exp(host).sum(1)[:, None], rtol=1e-5
)
np.testing.assert_allclose(a @ a, host.astype(float) @ host, rtol=1e-5)
print(f"add, softmax and matmul are right on {a.device}")
for driver in stoker.drivers():
    print(f"{driver.backend}: {driver.name or driver.problem}")
