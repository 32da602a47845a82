r"""Two streams of CDT's layers, over the tree and over learned attention, that trade their states.

$A^{sem}$ is self-attention with its diagonal set to 1. After each layer, the syntactic states $S$
and the semantic states $M$ are exchanged:

$$ S \leftarrow \mathrm{softmax}(S B_1 M^\top)\, M \qquad
M \leftarrow \mathrm{softmax}(M B_2 S^\top)\, S $$

Two regularisers over a batch of $B$ examples push the rows of $A^{sem}$ apart, and away from the
tree:

$$ \frac{\alpha}{B} \big\lVert \mathrm{offdiag}(A^{sem} A^{sem\top}) \big\rVert_F +
\frac{\beta B}{\lVert A^{sem} - A^{syn} \rVert_F} $$
"""

from dataclasses import dataclass

import torch
from torch import nn

from absa_lib.batching.batch import Batch
from absa_lib.data.corpus import Split
from absa_lib.data.examples import LABELS
from absa_lib.models.base import ONE_RECIPE, Fidelity, Model, Output
from absa_lib.models.baselines.cdt import CDTConfig
from absa_lib.models.encoders import SentenceEncoder
from absa_lib.models.graph_layers import DegreeConv
from absa_lib.models.layers import Dropout, attention_weights, exchange, masked_mean
from absa_lib.models.settings import Recipe, number


@dataclass(frozen=True, kw_only=True)
class DualGCNConfig(CDTConfig):
    alpha: float = number(0.2)
    beta: float = number(0.3)


class DualGCN(Model):
    """A syntactic and a semantic stream that exchange states, here on a plain tree."""

    name = "dualgcn"
    title = "DualGCN (tree)"
    source = "Li, Chen, Feng, Ma, Wang and Hovy, ACL 2021"
    fidelity = Fidelity.AUTHORS
    compared = "the authors' code on a tree, as were its regularisers"
    departures = (
        "The syntactic graph is a plain tree, which the authors' code offers as a variant. The "
        "published scores use LAL-Parser's probabilities for every arc.",
        ONE_RECIPE,
        "Training stops early. The code runs 50 epochs.",
    )
    investigation = (
        "We found no fault of ours: the network and its regularisers give the authors' values. "
        "Their script scores the test set every five updates, on their own edition of the data. "
        "We ran it so on Lap14, still with a plain tree. We have not tried LAL-Parser's "
        "probabilities, and lack their edition of Twitter."
    )
    config: DualGCNConfig = DualGCNConfig()
    recipe = Recipe(learning_rate=2e-3, l2=1e-4, batch_size=16, least_epochs=25, patience=10)

    def __init__(self, config: DualGCNConfig, train: Split) -> None:
        super().__init__(config, train)
        units = config.units
        self.encoder = SentenceEncoder(train, units, config.dropout, tags=True, offsets=True)
        width = self.encoder.width
        self.dropout = Dropout(config.gcn_dropout)
        self.q = nn.Linear(width, width)
        self.k = nn.Linear(width, width, bias=False)  # a bias would cancel in the softmax
        self.syn, self.sem = (
            nn.ModuleList(DegreeConv(units if n else width, units) for n in range(config.depth))
            for _ in range(2)
        )
        self.b_1, self.b_2 = (nn.Linear(units, units, bias=False) for _ in range(2))
        self.classifier = nn.Linear(2 * units, len(LABELS))

    def forward(self, batch: Batch) -> Output:
        mask, a_syn = batch.token_mask, batch.per_aspect(batch.tree)
        diagonal = torch.eye(mask.shape[1], dtype=torch.bool, device=mask.device)
        h = s = m = self.dropout(self.encoder(batch))  # (aspects, tokens, width)
        a_sem = self.dropout(attention_weights(self.q(h), self.k(h), mask))
        a_sem = a_sem.masked_fill(diagonal, 1) * mask.unsqueeze(-1)
        for n, (syn, sem) in enumerate(zip(self.syn, self.sem, strict=True)):
            s = syn(a_syn, self.dropout(s) if n else s, batch)
            m = sem(a_sem, self.dropout(m) if n else m, batch)
            s, m = exchange(self.b_1(s) @ m.mT, m, mask), exchange(self.b_2(m) @ s.mT, s, mask)
        logits = self.classifier(masked_mean(torch.cat([m, s], dim=-1), batch.aspect_mask))

        r_o = (a_sem @ a_sem.mT).masked_fill(diagonal, 0).norm() / len(h)
        r_d = len(h) / (a_sem - a_syn).norm().clamp(min=1)  # one-word sentences have no difference
        return Output(logits, auxiliary_loss=self.config.alpha * r_o + self.config.beta * r_d)
