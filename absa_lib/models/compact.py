r"""A few small networks on word vectors, trained side by side and asked together.

In each, a BiLSTM reads every word's vector, tag and offset from the aspect. Graph convolutions over
the tree give the aspect a state $a$. With $r_i$ a word's relation to the aspect, as in R-GAT,

$$ c = \sum_i \mathrm{softmax}_i\big(h_i^\top W a + b_{r_i}\big)\, h_i, $$

and the member classifies $[a; c]$. The model's logits are the mean of its members'.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import nn

from absa_lib.batching.batch import Batch
from absa_lib.batching.item import Item
from absa_lib.data.corpus import Split
from absa_lib.data.examples import LABELS
from absa_lib.graphs.relations import ASPECT_RELATIONS, aspect_relations
from absa_lib.models.base import Model, Output
from absa_lib.models.encoders import SentenceEncoder
from absa_lib.models.graph_layers import GCN, DegreeConv
from absa_lib.models.hub import ROBERTA
from absa_lib.models.layers import Dropout, attend, masked_mean, products
from absa_lib.models.settings import Settings, TaughtRecipe, Value, number

HIDDEN_DROPOUT = 0.1
TAUGHT: dict[str, Value] = {
    "teacher": ROBERTA,
    # The lessons make an epoch about six times as long, and do some of dropout's work.
    "dropout": 0.5,
    "word_dropout": 0.05,
    "averaging": 1.0,
    "least_epochs": 8,
    "patience": 3,
}


@dataclass(frozen=True, kw_only=True)
class CompactConfig(Settings):
    members: int = number(3, least=1)
    units: int = number(50, least=1)
    """Of the BiLSTM each way, and of each graph layer."""
    depth: int = number(2, least=1)
    dropout: float = number(0.6, below=1)
    """On the numbers that the BiLSTM reads."""
    word_dropout: float = number(0.1, below=1)
    """On whole word vectors."""
    tags_and_offsets: bool = True


class Member(nn.Module):
    def __init__(self, config: CompactConfig, train: Split) -> None:
        super().__init__()
        units, extras = config.units, config.tags_and_offsets
        self.encoder = SentenceEncoder(
            train,
            units,
            config.dropout,
            word_dropout=config.word_dropout,
            tags=extras,
            offsets=extras,
        )
        width = self.encoder.width
        self.dropout = Dropout(HIDDEN_DROPOUT)
        self.gcn = GCN(width, units, config.depth, HIDDEN_DROPOUT, DegreeConv)
        self.w = nn.Linear(units, width, bias=False)
        self.b = nn.Embedding(len(ASPECT_RELATIONS), 1)
        self.classifier = nn.Linear(units + width, len(LABELS))

    def forward(self, batch: Batch) -> Output:
        h = batch.per_aspect(self.dropout(self.encoder(batch)))  # (aspects, tokens, width)
        states = self.gcn(batch.per_aspect(batch.tree), h, batch)
        a = masked_mean(states[-1], batch.aspect_mask)
        scores = products(self.w(a), h) + self.b(batch.features["relations"]).squeeze(-1)
        c, alpha = attend(scores, h, batch.token_mask)
        return Output(self.classifier(torch.cat([a, c], dim=-1)), alpha)


class Compact(Model):
    """An ensemble of small graph networks with averaged weights, which RoBERTa can teach."""

    name = "compact"
    title = "Compact"
    config: CompactConfig = CompactConfig()
    recipe = TaughtRecipe(
        learning_rate=3e-3,
        l2=0.0,
        averaging=2.0,
        least_epochs=15,
        patience=6,
        most_epochs=40,
        rewordings=3,
    )
    variants: ClassVar[Mapping[str, Mapping[str, Value]]] = {
        "one-member": {"members": 1},
        "no-averaging": {"averaging": 0.0},
        "no-word-dropout": {"word_dropout": 0.0},
        "words-only": {"tags_and_offsets": False},
        "taught": TAUGHT,
        "taught-on-spans": TAUGHT | {"recombinations": 0, "rewordings": 0},
        "taught-on-spans-and-clauses": TAUGHT | {"rewordings": 0},
    }

    def __init__(self, config: CompactConfig, train: Split) -> None:
        super().__init__(config, train)
        self.members = nn.ModuleList(Member(config, train) for _ in range(config.members))

    def features(self, item: Item) -> dict[str, np.ndarray]:
        return {"relations": aspect_relations(item.sentence, item.start, item.stop)}

    def forward(self, batch: Batch) -> Output:
        outputs = [member(batch) for member in self.members]
        logits = [output.logits for output in outputs]
        attention = torch.stack([output.attention for output in outputs]).mean(0)
        return Output(torch.stack(logits).mean(0), attention, members=logits)
