"""Single precision, for predictions that are only averaged into a sampled estimate.

It halves the time of kernels and networks. It is never the default: a row's result then depends on its batch in the
seventh figure, which an optimiser would see as noise.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

_working_type: ContextVar[type[np.floating]] = ContextVar("working type", default=np.float64)


def working_type() -> type[np.floating]:
    """Return the type in which a model does its heavy arithmetic."""
    return _working_type.get()


@contextmanager
def single_precision() -> Iterator[None]:
    token = _working_type.set(np.float32)
    try:
        yield
    finally:
        _working_type.reset(token)
