"""Weights that follow a model's at a distance, and so smooth over the noise of its updates."""

import math

from torch.optim.swa_utils import get_ema_multi_avg_fn

from absa_lib.models.base import Model


class MovingAverage:
    """PyTorch's `AveragedModel` reads its count from the device, which a CUDA graph cannot."""

    def __init__(self, followed: Model, twin: Model, updates: float) -> None:
        """`twin` holds the average, in which weights that many updates old count 1/e as much."""
        twin.load_state_dict(followed.state_dict())
        self.model, self._mix = twin, get_ema_multi_avg_fn(math.exp(-1 / updates))
        self._own, self._followed = (
            [tensor for tensor in model.state_dict().values() if tensor.is_floating_point()]
            for model in (twin, followed)
        )

    def update(self) -> None:
        self._mix(self._own, self._followed, None)
