"""A Hugging Face encoder and its tokeniser, from the hub, a folder or a checkpoint.

Only weights in safetensors' format are read, and no code that comes with a model is run.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from torch import Tensor

from absa_lib.errors import AbsaError
from absa_lib.files import digest, file_digest

ROBERTA = "FacebookAI/roberta-base"
MOST_PIECES = 512
"""In one window, even for an encoder that could take more."""
OPTIONS = {"trust_remote_code": False, "attn_implementation": "eager", "dtype": torch.float32}

_RESTORING: ContextVar[Mapping[str, Tensor] | None] = ContextVar("weights", default=None)


@dataclass(frozen=True)
class Description:
    """All but the weights. A checkpoint holds it, and so opens without the hub or the folder."""

    config: dict[str, Any]
    tokeniser: str
    window: int
    """The most pieces that the encoder takes at once, its special ones among them."""

    def to_tensor(self) -> Tensor:
        return torch.frombuffer(bytearray(json.dumps(asdict(self)).encode()), dtype=torch.uint8)


def resolved(name: str) -> str:
    """A folder's whole path, or else the name as it is."""
    path = Path(name).expanduser()
    return str(path.resolve()) if name and path.is_dir() else name


def folder_identity(name: str) -> dict[str, str]:
    """What a run's `data` holds of its encoder. One from the hub is known by its name alone."""
    if not Path(name).is_absolute():
        return {}
    files = sorted(path for path in Path(name).glob("*") if path.is_file())
    return {"encoder_files": digest([_digest(path, path.stat().st_mtime_ns) for path in files])}


@lru_cache(maxsize=64)
def _digest(path: Path, _modified: int) -> str:
    return file_digest(path)


@contextmanager
def restoring(weights: Mapping[str, Tensor]) -> Iterator[None]:
    """Within this, `load` builds the encoder that these weights describe, for them to fill."""
    token = _RESTORING.set(weights)
    try:
        yield
    finally:
        _RESTORING.reset(token)


def load(name: str) -> tuple[Any, Description]:
    """The transformer, and its description."""
    import transformers

    transformers.logging.set_verbosity_error()  # it lists the unused heads of every model
    transformers.logging.disable_progress_bar()
    if (weights := _RESTORING.get()) is not None:
        (stored,) = (value for key, value in weights.items() if key.endswith(".description"))
        description = Description(**json.loads(stored.numpy().tobytes()))
        public = {key: value for key, value in description.config.items() if key[0] != "_"}
        config = transformers.AutoConfig.for_model(**public)
        return transformers.AutoModel.from_config(config, **OPTIONS), description
    try:
        model, report = transformers.AutoModel.from_pretrained(
            name, use_safetensors=True, output_loading_info=True, **OPTIONS
        )
        tokeniser = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError, SafetensorError) as error:
        raise AbsaError(
            f"Could not load the encoder {name!r}. Give a Hugging Face model's name, with a "
            "connection to the hub, or a folder with its config, tokeniser and model.safetensors. "
            f"The cause: {str(error).strip().splitlines()[0]}"
        ) from error
    if model.config.is_encoder_decoder:
        raise AbsaError(f"{name} has a decoder too. Name an encoder, such as {ROBERTA}.")
    if lacking := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        raise AbsaError(f"{name} lacks {len(lacking)} of its weights, such as {lacking[0]}.")
    if not tokeniser.is_fast or len(tokeniser) <= len(tokeniser.all_special_ids):
        raise AbsaError(f"{name} lacks a tokeniser that we can use: it needs a tokenizer.json.")
    # RoBERTa's kind keeps two of its positions for itself.
    positions = getattr(model.config, "max_position_embeddings", MOST_PIECES + 2) - 2
    window = min(tokeniser.model_max_length, positions, MOST_PIECES)
    config = json.loads(model.config.to_json_string(use_diff=False))
    return model, Description(config, tokeniser.backend_tokenizer.to_str(), window)
