r"""Two-way attention between aspect and context, and a second task: do two aspects agree?

ASGCN's layers give the aspect's states $f_j$. With $S_{ij} = h_i^\top B f_j / \sqrt{d}$:

$$ r = \Big[\sum_i \mathrm{softmax}_i(\max_j S_{ij})\, h_i;\
\sum_j \mathrm{softmax}_j(\max_i S_{ij})\, f_j\Big] $$

In training, a small network reads $[r_a \odot r_b; |r_a - r_b|]$ for each pair of a sentence's
aspects, and predicts whether their labels are the same. Twitter has almost no such pairs.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

from absa_lib.batching.batch import Batch
from absa_lib.batching.item import Item
from absa_lib.data.corpus import Split
from absa_lib.data.examples import LABELS
from absa_lib.graphs.normalise import normalise
from absa_lib.models.base import DESCRIBED, Fidelity, Model, Output
from absa_lib.models.baselines.asgcn import ASGCNConfig
from absa_lib.models.encoders import chosen_encoder
from absa_lib.models.graph_layers import AspectGCN
from absa_lib.models.layers import attend, masked_max
from absa_lib.models.settings import number


@dataclass(frozen=True, kw_only=True)
class RMNConfig(ASGCNConfig):
    relation_weight: float = number(0.1)


class RMN(Model):
    """Two-way attention, trained also to tell whether a sentence's aspects agree."""

    name = "rmn"
    title = "RMN"
    source = "Zeng, Liu, Jia and Zhou, Information Sciences 586, 2022"
    fidelity = Fidelity.APPROXIMATION
    departures = (DESCRIBED, "The second task weighs 0.1, which was not tuned.")
    config: RMNConfig = RMNConfig()

    def __init__(self, config: RMNConfig, train: Split) -> None:
        super().__init__(config, train)
        self.encoder = chosen_encoder(config, train)
        width = self.encoder.width
        self.layers = AspectGCN(width, config.depth)
        self.b = nn.Linear(width, width, bias=False)
        self.classifier = nn.Linear(2 * width, len(LABELS))
        self.relation = nn.Sequential(
            nn.Linear(4 * width, config.units), nn.ReLU(), nn.Linear(config.units, 2)
        )

    def features(self, item: Item) -> dict[str, np.ndarray]:
        return self.layers.features(normalise(item.tree) * item.decay, item.aspect)

    def forward(self, batch: Batch) -> Output:
        h = batch.per_aspect(self.encoder(batch))
        states = self.layers(h, batch)
        s = self.b(states[-1]) @ h.mT * h.shape[-1] ** -0.5  # (aspects, focus, tokens)
        c, alpha = attend(masked_max(s, batch.focus_mask), h, batch.token_mask)
        e, _ = attend(masked_max(s.mT, batch.token_mask), states[-1], batch.focus_mask)
        r = torch.cat([c, e], dim=-1)
        if not self.training:
            return Output(self.classifier(r), alpha, [h, *states])

        a, b = batch.pairs
        logits = self.relation(torch.cat([r[a] * r[b], (r[a] - r[b]).abs()], dim=-1))
        same = (batch.labels[a] == batch.labels[b]).long()
        loss = F.cross_entropy(logits.float(), same, reduction="sum") / max(len(a), 1)
        return Output(self.classifier(r), alpha, auxiliary_loss=self.config.relation_weight * loss)
