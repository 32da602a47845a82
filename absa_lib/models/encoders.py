"""Encoders turn a batch into a state per token, with zeros on padding.

One that is blind to the aspect returns a row per sentence; any other, a row per aspect.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import nn

from absa_lib.batching.batch import Batch
from absa_lib.batching.collate import TAG_NUMBERS
from absa_lib.data.corpus import Split
from absa_lib.errors import AbsaError
from absa_lib.models.layers import Dropout, States
from absa_lib.models.lstm import LSTM
from absa_lib.models.pretrained import PretrainedEncoder
from absa_lib.models.settings import Settings, number
from absa_lib.models.words import WordCorrections

EXTRA_WIDTH = 30
"""The width of a tag's embedding and of an offset's, as in CDT and DualGCN."""
FARTHEST = 85
"""Greater offsets from the aspect share this one's embedding."""


@dataclass(frozen=True, kw_only=True)
class EncoderConfig(Settings):
    """ASGCN's encoder, which most baselines share."""

    units: int = number(300, least=1)
    """Of the LSTM, each way."""
    dropout: float = number(0.3, below=1)
    """On the word vectors."""


class SentenceEncoder(nn.Module):
    """Word vectors, dropout and an LSTM of `units` each way."""

    def __init__(
        self,
        train: Split,
        units: int,
        dropout: float,
        *,
        both_ways: bool = True,
        word_dropout: float = 0.0,
        tune_vectors: bool = False,
        tags: bool = False,
        offsets: bool = False,
    ) -> None:
        super().__init__()
        self.word_dropout = nn.Dropout1d(word_dropout)  # it takes each token for a channel
        self.corrections = WordCorrections(train) if tune_vectors else None
        self.tags = nn.Embedding(len(TAG_NUMBERS) + 1, EXTRA_WIDTH) if tags else None
        self.offsets = nn.Embedding(2 * FARTHEST + 1, EXTRA_WIDTH) if offsets else None
        self.dropout = Dropout(dropout)
        self.lstm = LSTM(train.vocabulary.width + EXTRA_WIDTH * (tags + offsets), units, both_ways)
        self.width = self.lstm.width

    def forward(self, batch: Batch) -> States:
        x = batch.vectors()
        if self.corrections is not None:
            x = x + self.corrections(batch)
        x = self.word_dropout(x)
        if self.tags is not None:
            x = torch.cat([x, self.tags(batch.tags)], dim=-1)
        if self.offsets is not None:
            offsets = self.offsets(batch.offsets.clamp(-FARTHEST, FARTHEST) + FARTHEST)
            x = torch.cat([batch.per_aspect(x), offsets], dim=-1)
        h: States = self.lstm(self.dropout(x), batch.aligned(batch.sentence_mask, x))
        return h


def chosen_encoder(
    config: Any, train: Split, **options: Any
) -> SentenceEncoder | PretrainedEncoder:
    """The config's BiLSTM or, mapped to that one's width, its pretrained `encoder`."""
    if not config.encoder:
        return SentenceEncoder(train, config.units, config.dropout, **options)
    if any(options.values()):
        raise AbsaError("A pretrained encoder has no word vectors to tune, or to add tags to.")
    return PretrainedEncoder(config.encoder, 2 * config.units)


class AspectEncoder(nn.Module):
    """The same over the aspect's words alone: (aspects, span, width), under `Batch.span_mask`."""

    def __init__(self, train: Split, units: int, dropout: float, *, both_ways: bool = True) -> None:
        super().__init__()
        self.dropout = Dropout(dropout)
        self.lstm = LSTM(train.vocabulary.width, units, both_ways)

    def forward(self, batch: Batch) -> States:
        t: States = self.lstm(self.dropout(batch.aspect_vectors()), batch.span_mask)
        return t
