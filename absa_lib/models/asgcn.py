"""ASGCN (Zhang, Li and Song, EMNLP 2019) on the undirected tree, as its authors' code has it.

Unlike that code, attention leaves out padding, so a prediction does not depend on its batch.
"""

from dataclasses import dataclass

import numpy as np
from torch import nn

from absa_lib.batching.batch import Batch
from absa_lib.batching.item import Item
from absa_lib.data.corpus import Split
from absa_lib.data.examples import LABELS
from absa_lib.graphs.normalise import normalise
from absa_lib.graphs.tree import position_decay
from absa_lib.models.base import Model, Output
from absa_lib.models.encoders import BiLSTMEncoder
from absa_lib.models.layers import GraphConv, masked_sum, retrieve
from absa_lib.models.settings import Settings, number


@dataclass(frozen=True, kw_only=True)
class ASGCNConfig(Settings):
    units: int = number(300, least=1)
    """Of the BiLSTM, each way."""
    depth: int = number(2, least=1)
    dropout: float = number(0.3, below=1)


class ASGCN(Model):
    """Graph convolutions over the tree give the aspect a query for the BiLSTM's states."""

    name = "asgcn"
    title = "ASGCN"
    config: ASGCNConfig = ASGCNConfig()

    def __init__(self, config: ASGCNConfig, train: Split) -> None:
        super().__init__(config, train)
        self.encoder = BiLSTMEncoder(train, config.units, config.dropout)
        width = self.encoder.width
        self.layers = nn.ModuleList(GraphConv(width, width) for _ in range(config.depth))
        self.classifier = nn.Linear(width, len(LABELS))

    def features(self, item: Item) -> dict[str, np.ndarray]:
        # Weighting each word's state before a layer is weighting its column of the graph.
        return {"graph": normalise(item.tree) * position_decay(len(item), item.start, item.stop)}

    def forward(self, batch: Batch) -> Output:
        graph = batch.features["graph"]  # (aspects, tokens, tokens)
        states = [self.encoder(batch)]
        for layer in self.layers:
            rows = batch.focus(graph) if layer is self.layers[-1] else graph
            states.append(layer(rows, states[-1], batch))
        query = masked_sum(states[-1], batch.focus_mask)  # (aspects, width)
        summary, alpha = retrieve(query, states[0], batch)
        return Output(self.classifier(summary), alpha, states)
