"""A pretrained transformer in place of word vectors and a BiLSTM."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from jaxtyping import Int
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.checkpoint import checkpoint

from absa_lib.batching.batch import Batch
from absa_lib.models import hub
from absa_lib.models.layers import Dropout, States
from absa_lib.models.settings import Settings

FINE_TUNING: dict[str, Any] = {
    "schedule": "linear",
    "initial_weights": "xavier",
    "batch_size": 16,
    "clip": 1.0,
    "least_epochs": 4,
    "most_epochs": 4,
}
"""How a model's recipe changes when it is given an encoder."""
DROPOUT = 0.1
BILSTM_SCALE = 0.2
"""A transformer's states are several times a BiLSTM's. At full size, a head's unscaled products
and sums saturate its softmaxes, and it learns slowly."""
PIECES_AT_ONCE = 2048
"""To bound memory, a batch with more is encoded in parts, which the backward pass recomputes."""

JOINS_THE_LAST = re.compile(r"[.,!?;:%)]+|n't|'(s|m|d|re|ve|ll)", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class PretrainedConfig(Settings):
    """A model whose config is one of these can be given a pretrained encoder."""

    encoder: str = ""
    """A Hugging Face encoder's name or folder. With none, word vectors and a BiLSTM."""


def spelt_out(words: Sequence[str]) -> tuple[str, Int[np.ndarray, "tokens 2"]]:
    """The words spaced as in the text that an encoder has learnt from, and each one's span."""
    text, spans = "", []
    for word in words:
        if text and not text.endswith("(") and not JOINS_THE_LAST.fullmatch(word):
            text += " "
        spans.append((len(text), len(text) + len(word)))
        text += word
    return text, np.array(spans)


class PretrainedEncoder(nn.Module):
    """A token's state is the mean of the pieces that overlap it. It is blind to the aspect.

    A text too long for the transformer is read in overlapping windows, so no token is cut off.
    """

    def __init__(self, name: str, width: int = 0) -> None:
        """With a `width`, the states stand in for a BiLSTM's: mapped to it, and scaled down."""
        from tokenizers import Tokenizer

        super().__init__()
        self.transformer, description = hub.load(name)
        self.register_buffer("description", description.to_tensor())
        self.transformer.train()  # it comes with its dropout off
        if hasattr(self.transformer, "pooler"):
            self.transformer.pooler = None
        # A third of RoBERTa's weights, of which a small training set would move few.
        self.transformer.get_input_embeddings().requires_grad_(False)
        self.tokeniser = Tokenizer.from_str(description.tokeniser)
        self.tokeniser.no_padding()
        self.tokeniser.enable_truncation(description.window, stride=description.window // 4)
        self.tokeniser.encode_special_tokens = True  # a `</s>` in a review is text
        own = self.transformer.config.hidden_size
        self.dropout = Dropout(DROPOUT)
        self.projection = nn.Linear(own, width) if width else nn.Identity()
        self.width = width or own
        self.scale = BILSTM_SCALE if width else 1.0

    def forward(self, batch: Batch) -> States:
        windows, links = self._pieces(batch)
        ids = pad_sequence(windows, batch_first=True).to(batch.words.device)
        mask = pad_sequence(list(map(torch.ones_like, windows)), batch_first=True).to(ids.device)
        rows = max(1, PIECES_AT_ONCE // ids.shape[1])
        if len(ids) <= rows:
            states = self._encode(ids, mask)
        else:
            parts = zip(ids.split(rows), mask.split(rows), strict=True)
            states = torch.cat([checkpoint(self._encode, *p, use_reentrant=False) for p in parts])

        token, window, piece = links.to(ids.device)
        sums = states.new_zeros(batch.words.numel(), states.shape[-1])
        counts = torch.bincount(token, minlength=len(sums)).clamp(min=1).unsqueeze(1)
        h = (sums.index_add(0, token, states[window, piece]) / counts).unflatten(
            0, batch.words.shape
        )
        return self.projection(self.dropout(h)) * batch.sentence_mask.unsqueeze(-1) * self.scale

    def _encode(self, ids: Tensor, mask: Tensor) -> Tensor:
        return self.transformer(input_ids=ids, attention_mask=mask).last_hidden_state

    def _pieces(self, batch: Batch) -> tuple[list[Tensor], Int[Tensor, "3 links"]]:
        """Each window's pieces; and each token of the flattened batch with a piece that it has."""
        windows: list[Tensor] = []
        links = []
        for row, sentence in enumerate(batch.sentences):
            text, spans = spelt_out(sentence.words)
            first = self.tokeniser.encode(text)
            for window in (first, *first.overflowing):
                starts, ends = np.array(window.offsets, dtype=np.int64).reshape(-1, 2).T
                token, piece = np.nonzero((spans[:, :1] < ends) & (starts < spans[:, 1:]))
                token += row * batch.words.shape[1]
                links.append(np.stack([token, np.full_like(token, len(windows)), piece]))
                windows.append(torch.tensor(window.ids or [0]))
        return windows, torch.from_numpy(np.concatenate(links, axis=1))
