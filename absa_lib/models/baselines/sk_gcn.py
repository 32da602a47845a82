r"""Graph convolutions over the tree joined to a graph of related concepts from SenticNet.

The aspect's words, and each noun, verb, adjective and adverb, bring up to five concepts. A concept
with mean word vector $x_c$ and polarity $\sigma_c$ starts as $\tanh(W [x_c; \sigma_c] + b)$. Two of
ASGCN's layers run over words and concepts together, giving $F$, and the classifier sees

$$ \Big[\sum_i \mathrm{softmax}_i\big(h_i^\top \textstyle\sum_{j \in a} f_j\big)\, h_i;\
\frac{1}{m} \sum_{j \in a} f_j\Big]. $$
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from absa_lib.batching.batch import Batch
from absa_lib.batching.item import Item
from absa_lib.data.corpus import Split
from absa_lib.data.examples import LABELS
from absa_lib.graphs.concepts import concept_graph
from absa_lib.graphs.normalise import normalise
from absa_lib.graphs.tree import reaching
from absa_lib.models.base import DESCRIBED, Fidelity, Model, Output
from absa_lib.models.baselines.asgcn import ASGCNConfig
from absa_lib.models.encoders import chosen_encoder
from absa_lib.models.graph_layers import AspectGCN
from absa_lib.models.layers import masked_mean, masked_sum, retrieve


class SKGCN(Model):
    """Graph convolutions over the tree and SenticNet's related concepts together."""

    name = "sk-gcn"
    title = "SK-GCN"
    source = "Zhou, Huang, Hu and He, Knowledge-Based Systems 205, 2020"
    fidelity = Fidelity.APPROXIMATION
    departures = (
        DESCRIBED,
        "The abstract has two variants, of which this is the joint one. It does not name its "
        "knowledge base; ours is SenticNet 6.",
    )
    resources = ("vectors", "parser", "concepts")
    config: ASGCNConfig = ASGCNConfig()

    def __init__(self, config: ASGCNConfig, train: Split) -> None:
        super().__init__(config, train)
        self.encoder = chosen_encoder(config, train)
        width = self.encoder.width
        self.concept = nn.Linear(train.vocabulary.width + 1, width)
        self.layers = AspectGCN(width, config.depth)
        self.classifier = nn.Linear(2 * width, len(LABELS))

    def features(self, item: Item) -> dict[str, np.ndarray]:
        n, vocabulary = len(item), item.vocabulary
        concepts, graph = concept_graph(item.sentence, item.tree, item.offsets, vocabulary.related)
        graph = normalise(graph) * np.append(item.decay, np.ones(len(concepts)))
        aspect = np.append(item.aspect, np.zeros(len(concepts), dtype=bool))
        # The nodes are the tokens, then those concepts from which the aspect will hear.
        heard = np.any(reaching(graph != 0, aspect, self.config.depth + 1), axis=0)
        nodes = np.flatnonzero(heard | (np.arange(len(graph)) < n))
        rows = vocabulary.rows([*item.sentence.words, *concepts])[nodes]
        features = self.layers.features(graph[np.ix_(nodes, nodes)], aspect[nodes])
        return features | {"rows": rows, "polarity": vocabulary.scores[rows], "concept": nodes >= n}

    def forward(self, batch: Batch) -> Output:
        def concept(rows: Tensor, polarity: Tensor) -> Tensor:
            x = torch.cat([F.embedding(rows, batch.table), polarity.unsqueeze(-1)], dim=-1)
            return torch.tanh(self.concept(x))

        h, features = batch.per_aspect(self.encoder(batch)), batch.features
        concepts = batch.at("concept", concept, features["rows"], features["polarity"])
        words = F.pad(h, (0, 0, 0, concepts.shape[1] - h.shape[1]))  # (aspects, nodes, width)
        f = self.layers(torch.where(features["concept"].unsqueeze(-1), concepts, words), batch)[-1]
        summary, alpha = retrieve(masked_sum(f, batch.focus_mask), h, batch)
        r = torch.cat([summary, masked_mean(f, batch.focus_mask)], dim=-1)
        return Output(self.classifier(r), alpha)
