r"""Each word is updated by two aggregates of its neighbours, up to two arcs away.

$\omega_{ij}$ is 1 for words one arc apart and $\frac{1}{2}$ for two. With ASGCN's position weights
in $x_j = q_j f_j$, each layer computes

$$ \mu_i = \frac{\sum_j \omega_{ij} x_j}{\sum_j \omega_{ij}} \qquad
\pi_i = \max_{j:\, \omega_{ij} > 0} \mathrm{ReLU}(W_p x_j + b_p) \qquad
f_i \leftarrow \mathrm{ReLU}(W [f_i; \mu_i; \pi_i] + b). $$

ASGCN's retrieval follows.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from absa_lib.batching.batch import Batch
from absa_lib.batching.item import Item
from absa_lib.data.corpus import Split
from absa_lib.data.examples import LABELS
from absa_lib.graphs.tree import reaching, tree_distance
from absa_lib.models.base import DESCRIBED, Fidelity, Model, Output
from absa_lib.models.baselines.asgcn import ASGCNConfig
from absa_lib.models.encoders import chosen_encoder
from absa_lib.models.layers import States, masked_sum, retrieve


@dataclass(frozen=True, kw_only=True)
class AGCNConfig(ASGCNConfig):
    aggregators: Literal["both", "mean", "pool"] = "both"


class Aggregation(nn.Module):
    """Layer n reads the tokens of the mask `rows n`, and writes those of `rows n + 1`."""

    def __init__(self, width: int, aggregators: str, n: int) -> None:
        super().__init__()
        self.mean, self.reads, self.writes = aggregators != "pool", f"rows {n}", f"rows {n + 1}"
        self.w_p = nn.Linear(width, width) if aggregators != "mean" else None
        self.w = nn.Linear((3 if aggregators == "both" else 2) * width, width)

    def forward(self, f: States, batch: Batch) -> States:
        x, parts = f * batch.features["q"].unsqueeze(-1), [f]
        if self.mean:
            parts.append(batch.features["omega"] @ x)
        if self.w_p is not None:
            # Neighbours count from 1, so padding finds a row of zeros: the ReLU, in a maximum.
            table = F.pad(batch.at(self.reads, self.w_p, x), (0, 0, 1, 0)).flatten(0, 1)
            first = torch.arange(0, len(table), x.shape[1] + 1, device=x.device).view(-1, 1, 1)

            def pool(rows: Tensor) -> Tensor:
                pooled = F.embedding_bag(rows.flatten(0, -2), table, mode="max")
                return pooled.unflatten(0, rows.shape[:-1])

            parts.append(batch.at(self.writes, pool, batch.features["neighbours"] + first))
        return batch.at(self.writes, lambda *xs: self.w(torch.cat(xs, dim=-1)).relu(), *parts)


class AGCN(Model):
    """Mean and maximum aggregators over words up to two arcs away."""

    name = "agcn"
    title = "AGCN"
    source = "Zhao, Yang, Zhang and Wang, Information Sciences 600, 2022"
    fidelity = Fidelity.APPROXIMATION
    departures = (
        DESCRIBED,
        "Our only source is SDTGCN's account: two aggregators, and sub-dependencies that bring in "
        "further words. This is the least certain of our approximations.",
    )
    config: AGCNConfig = AGCNConfig()

    def __init__(self, config: AGCNConfig, train: Split) -> None:
        super().__init__(config, train)
        self.encoder = chosen_encoder(config, train)
        self.layers = nn.ModuleList(
            Aggregation(self.encoder.width, config.aggregators, n) for n in range(config.depth)
        )
        self.classifier = nn.Linear(self.encoder.width, len(LABELS))

    def features(self, item: Item) -> dict[str, np.ndarray]:
        distance = tree_distance(item.sentence.heads)
        omega = (distance == 1) + (distance == 2) / 2
        most = np.count_nonzero(omega, axis=1).max()
        numbered = np.pad((omega > 0) * np.arange(1, len(item) + 1), ((0, 0), (0, 1)))
        needed = reaching(distance <= 2, item.aspect, self.config.depth + 1)
        return {
            "q": item.decay,
            "omega": omega / omega.sum(axis=1, keepdims=True).clip(min=0.5),
            "neighbours": -np.sort(-numbered)[:, : most + 1],
        } | {f"rows {n}": rows for n, rows in enumerate(needed)}

    def forward(self, batch: Batch) -> Output:
        states = [batch.per_aspect(self.encoder(batch))]  # (aspects, tokens, width)
        for layer in self.layers:
            states.append(layer(states[-1], batch))
        summary, alpha = retrieve(masked_sum(states[-1], batch.aspect_mask), states[0], batch)
        return Output(self.classifier(summary), alpha, states)
