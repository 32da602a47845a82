"""Where a run computes, and in what precision."""

import platform
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from absa_lib.errors import AbsaError, unknown
from absa_lib.models.registry import in_library
from absa_lib.models.setup import Setup
from absa_lib.training.lane import CudaLane, Lane

LEAST_STATES = 1000
"""Units times batch size. Below it, bfloat16's conversions cost more than its products save."""
_ONE_RUN = threading.RLock()
"""A process has one random generator, so its threads take turns."""


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    bfloat16: bool
    every_thread: bool = False
    """A pretrained encoder's products are large enough to gain from PyTorch's threads."""

    @classmethod
    def choose(cls, device: str = "auto") -> "Hardware":
        """`auto`, `cpu`, `cuda` or `cuda:N`. bfloat16 pays only on a processor that has it."""
        if device == "auto":
            device = "cuda" if torch.cuda.is_available() else "cpu"
        if device == "cpu":
            return cls(torch.device(device), bfloat16="avx512_bf16" in _cpu_info("flags"))
        if not re.fullmatch(r"cuda(:\d+)?", device):
            raise unknown("device", device, ["auto", "cpu", "cuda", "cuda:N"])
        if (torch.device(device).index or 0) >= torch.cuda.device_count():
            raise AbsaError(f"PyTorch finds no device {device}. Use the device `cpu`.")
        return cls(torch.device(device), bfloat16=False)

    def suited_to(self, setup: Setup) -> "Hardware":
        states = int(setup.settings.get("units", 0)) * setup.recipe.batch_size
        pays = setup.fine_tunes or states >= LEAST_STATES
        return replace(self, bfloat16=self.bfloat16 and pays, every_thread=setup.fine_tunes)

    def describe(self) -> dict[str, str]:
        on_gpu = self.device.type == "cuda"
        processor = _cpu_info("model name") or platform.machine()
        return {
            "device": torch.cuda.get_device_name(self.device) if on_gpu else processor,
            "precision": "bfloat16" if self.bfloat16 else "float32",
        }

    def autocast(self) -> torch.autocast:
        return torch.autocast("cpu", torch.bfloat16, enabled=self.bfloat16)

    def lane(self, seed: int, setup: Setup) -> Lane:
        """Only the library's models are known to have steps that a CUDA graph can replay.

        Even they have none where the host cuts word pieces, or changes the learning rate.
        """
        fixed = (
            in_library(setup.model) and not setup.fine_tunes and setup.recipe.schedule == "constant"
        )
        return CudaLane(seed, self.device, fixed) if self.device.type == "cuda" else Lane(seed)

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """One thread, so that a result does not depend on the cores; and no slow denormals."""
        with _ONE_RUN:
            threads = torch.get_num_threads()
            torch.set_num_threads(threads if self.every_thread else 1)
            torch.set_flush_denormal(True)
            try:
                yield
            finally:
                torch.set_flush_denormal(False)
                torch.set_num_threads(threads)


def _cpu_info(field: str) -> str:
    """A field of Linux's description of the processor; empty on other systems."""
    path = Path("/proc/cpuinfo")
    found = path.exists() and re.search(rf"^{field}\s*: (.*)", path.read_text(), re.MULTILINE)
    return found[1] if found else ""
