"""Predictions as short text: five base-3 digits to a byte, the bytes in Base85."""

from base64 import b85decode, b85encode

import numpy as np
from numpy.typing import NDArray

PLACES = 3 ** np.arange(5)


def pack(predictions: NDArray[np.int64]) -> str:
    digits = np.pad(predictions, (0, -len(predictions) % len(PLACES))).reshape(-1, len(PLACES))
    return b85encode((digits @ PLACES).astype(np.uint8).tobytes()).decode()


def unpack(text: str, count: int) -> NDArray[np.int64]:
    values = np.frombuffer(b85decode(text), dtype=np.uint8).astype(np.int64)
    return (values[:, None] // PLACES % 3).ravel()[:count]
