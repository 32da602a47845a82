r"""Graph convolutions over the dependency tree give the aspect a query for the BiLSTM's states.

$A$ is the undirected tree with self-loops. The weight $q_j$ is 0 on the aspect, and falls with
distance from it. From $G = H$, each layer computes

$$ g_i \leftarrow \mathrm{ReLU}\Big(\frac{\sum_j A_{ij}\, q_j\, W g_j}{1 + \sum_j A_{ij}} + b\Big).
$$

With $g$ the sum of the aspect's rows, the classifier sees
$\sum_i \mathrm{softmax}_i(g^\top h_i)\, h_i$. So the graph shapes the query alone. The papers'
tables call this model ASGCN and ASGCN-DG.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from torch import nn

from absa_lib.batching.batch import Batch
from absa_lib.batching.item import Item
from absa_lib.data.corpus import Split
from absa_lib.data.examples import LABELS
from absa_lib.graphs.normalise import normalise
from absa_lib.models.base import Fidelity, Model, Output
from absa_lib.models.encoders import EncoderConfig, chosen_encoder
from absa_lib.models.graph_layers import AspectGCN
from absa_lib.models.layers import masked_sum, retrieve
from absa_lib.models.pretrained import PretrainedConfig
from absa_lib.models.settings import number


@dataclass(frozen=True, kw_only=True)
class ASGCNConfig(EncoderConfig, PretrainedConfig):
    depth: int = number(2, least=1)


class ASGCN(Model):
    """Graph convolutions over the tree give the aspect a query for the BiLSTM's states."""

    name = "asgcn"
    title = "ASGCN"
    source = "Zhang, Li and Song, EMNLP 2019"
    fidelity = Fidelity.AUTHORS
    compared = "the authors' code"
    config: ASGCNConfig = ASGCNConfig()
    edge_kinds: ClassVar[int] = 1

    def __init__(self, config: ASGCNConfig, train: Split) -> None:
        super().__init__(config, train)
        self.encoder = chosen_encoder(config, train)
        self.layers = AspectGCN(self.encoder.width, config.depth, self.edge_kinds)
        self.classifier = nn.Linear(self.encoder.width, len(LABELS))

    def graph(self, item: Item) -> np.ndarray:
        return normalise(item.tree)

    def features(self, item: Item) -> dict[str, np.ndarray]:
        # Weighting each word's state before a layer is weighting its column of the graph.
        return self.layers.features(self.graph(item) * item.decay, item.aspect)

    def forward(self, batch: Batch) -> Output:
        h = batch.per_aspect(self.encoder(batch))  # (aspects, tokens, width)
        states = self.layers(h, batch)
        summary, alpha = retrieve(masked_sum(states[-1], batch.focus_mask), h, batch)
        return Output(self.classifier(summary), alpha, [h, *states])
