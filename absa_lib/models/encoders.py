"""Encoders turn a batch into a state per token, with zeros on padding.

One that is blind to the aspect returns a row per sentence; any other, a row per aspect.
"""

import numpy as np
import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn
from torch.nn import functional as F

from absa_lib.batching.batch import Batch
from absa_lib.batching.collate import TAG_NUMBERS
from absa_lib.data.corpus import Split
from absa_lib.models.layers import Dropout, States

EXTRA_WIDTH = 30
"""The width of a tag's embedding and of an offset's, as in CDT and DualGCN."""
FARTHEST = 85
"""Greater offsets from the aspect share this one's embedding."""


class BiLSTM(nn.Module):
    """Two plain LSTMs and a reversal of each row, since packed sequences miss the fast kernels."""

    def __init__(self, inputs: int, units: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(inputs, units, batch_first=True)
        self.backwards = nn.LSTM(inputs, units, batch_first=True)

    def forward(self, x: States, mask: Bool[Tensor, "rows tokens"]) -> States:
        place = torch.arange(mask.numel(), device=x.device).view_as(mask)
        last = place[:, :1] + mask.sum(1, keepdim=True) - 1
        mirror = torch.where(mask, last - (place - place[:, :1]), place).flatten()

        def reverse(states: States) -> States:
            return states.flatten(0, 1).index_select(0, mirror).view(states.shape)

        both = [self.forwards(x)[0], reverse(self.backwards(reverse(x))[0])]
        return torch.cat(both, dim=-1) * mask.unsqueeze(-1)


class WordCorrections(nn.Module):
    """Tuned vectors, as a learned correction to each training word's. Other words keep theirs."""

    keys: Tensor

    def __init__(self, train: Split) -> None:
        super().__init__()
        rows = train.vocabulary.rows(word for s in train.sentences for word in s.words)
        self.register_buffer("keys", torch.from_numpy(np.unique(train.vocabulary.keys[rows])))
        self.corrections = nn.Parameter(torch.zeros(len(self.keys), train.vocabulary.width))

    def forward(self, batch: Batch) -> Float[Tensor, "sentences tokens embed"]:
        rows = torch.searchsorted(self.keys, batch.word_keys).clamp(max=len(self.keys) - 1)
        known = self.keys[rows] == batch.word_keys
        return F.embedding(rows, self.corrections) * known.unsqueeze(-1)


class BiLSTMEncoder(nn.Module):
    """Word vectors, dropout and a BiLSTM of `units` each way."""

    def __init__(
        self,
        train: Split,
        units: int,
        dropout: float,
        *,
        tune_vectors: bool = False,
        tags_and_offsets: bool = False,
    ) -> None:
        super().__init__()
        self.width = 2 * units
        self.corrections = WordCorrections(train) if tune_vectors else None
        self.tags = nn.Embedding(len(TAG_NUMBERS) + 1, EXTRA_WIDTH) if tags_and_offsets else None
        self.offsets = nn.Embedding(2 * FARTHEST + 1, EXTRA_WIDTH) if tags_and_offsets else None
        self.dropout = Dropout(dropout)
        self.lstm = BiLSTM(train.vocabulary.width + 2 * EXTRA_WIDTH * tags_and_offsets, units)

    def forward(self, batch: Batch) -> States:
        x = batch.vectors()
        if self.corrections is not None:
            x = x + self.corrections(batch)
        if self.tags is not None and self.offsets is not None:
            tags = self.tags(batch.per_aspect(batch.tags))
            offsets = self.offsets(batch.offsets.clamp(-FARTHEST, FARTHEST) + FARTHEST)
            x = torch.cat([batch.per_aspect(x), tags, offsets], dim=-1)
        h: States = self.lstm(self.dropout(x), batch.aligned(batch.sentence_mask, x))
        return h
