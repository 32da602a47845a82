r"""A Transformer and a direction-aware graph network run side by side, and trade their states.

The aspect's BiLSTM states are summed into one node. In each of three rounds, $T$ passes through a
Transformer layer, while $G$ gathers from dependents ($A^\downarrow$) and from heads:

$$ G \leftarrow G + \mathrm{LayerNorm}\, \mathrm{ReLU}\big(
[\mathrm{ReLU}(A^\downarrow G W); \mathrm{ReLU}(A^\uparrow G W)]\, W_o\big) $$

$$ S = \frac{T B G^\top}{\sqrt{d}} \qquad T \leftarrow T + \mathrm{softmax}(S)\, G \qquad
G \leftarrow G + \mathrm{softmax}(S^\top)\, T $$

The classifier sees the BiLSTM's final states, the aspect's row of $T$, and that row's attention
over the context.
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
from absa_lib.graphs.tree import dependents, merged
from absa_lib.models.base import Fidelity, Model, Output
from absa_lib.models.encoders import EncoderConfig, SentenceEncoder
from absa_lib.models.layers import (
    Dropout,
    Mask,
    States,
    attend,
    attention_weights,
    exchange,
    final_states,
    masked_sum,
    products,
)
from absa_lib.models.settings import number


@dataclass(frozen=True, kw_only=True)
class DGEDTConfig(EncoderConfig):
    units: int = number(100, least=1)
    depth: int = number(3, least=1)


class TransformerLayer(nn.TransformerEncoderLayer):
    """Post-norm, with one head. PyTorch's own forward pass spends its time copying on a CPU."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__(width, 1, width, dropout, "gelu", batch_first=True)
        self.dropout = Dropout(dropout)

    def forward(self, x: States, mask: Mask) -> States:  # type: ignore[override]
        attention = self.self_attn
        q, k, v = F.linear(x, attention.in_proj_weight, attention.in_proj_bias).chunk(3, dim=-1)
        alpha = F.dropout(attention_weights(q, k, mask), attention.dropout, self.training)
        x = self.norm1(x + self.dropout(attention.out_proj(alpha @ v)))
        return self.norm2(x + self.dropout(self.linear2(F.gelu(self.linear1(x)))))


class DGEDT(Model):
    """A Transformer and a directed graph network that exchange states."""

    name = "dgedt"
    title = "DGEDT"
    source = "Tang, Ji, Li and Zhou, ACL 2020"
    fidelity = Fidelity.APPROXIMATION
    departures = (
        "The authors released only a BERT model. The Transformer layers, the exchange and the "
        "sizes are from that code. The exchange alone was compared with it, and is equal but for "
        "the scale.",
        r"We divide $S$ by $\sqrt{d}$, and the code does not. Without that, its softmax starts "
        "saturated and the training loss stalls. A first run far under the printed scores led us "
        "to this; we chose the remedy by the training loss on Lap14.",
        "The merged aspect, the directed graphs and the final attention are our reading of "
        "descriptions of the paper. The recipe is ASGCN's.",
        "The authors advise users without BERT to train on extra labelled sentences. We use none.",
    )
    investigation = (
        "We found one cause, the unscaled exchange, and mending it did not close the gap. "
        "The forward pass equals a plain loop over the equations above, but those and the recipe "
        "are our reading. The released code clips gradients and has a far lower learning rate, for "
        "its BERT model; one run in that direction on Lap14 gained little on validation data, and "
        "we kept the recipe. The printed scores may also rest on extra training data. Take this as "
        "a weak approximation, and not as evidence about the paper."
    )
    maths = 2
    config: DGEDTConfig = DGEDTConfig()

    def __init__(self, config: DGEDTConfig, train: Split) -> None:
        super().__init__(config, train)
        self.encoder = SentenceEncoder(train, config.units, config.dropout)
        width = self.encoder.width
        self.transformers = nn.ModuleList(
            TransformerLayer(width, config.dropout) for _ in range(config.depth)
        )
        self.w, self.b = (nn.Linear(width, width, bias=False) for _ in range(2))
        self.w_o = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.LayerNorm(width))
        self.classifier = nn.Linear(3 * width, len(LABELS))

    def features(self, item: Item) -> dict[str, np.ndarray]:
        down = merged(dependents(item.sentence.heads), item.start, item.stop)
        graphs = np.stack([normalise(down), normalise(down.T)], axis=1)  # (tokens, 2, tokens)
        return {"graphs": graphs, "nodes": down.diagonal() > 0}

    def trade(self, t: States, g: States, nodes: Mask) -> tuple[States, States]:
        s = self.b(t) @ g.mT * t.shape[-1] ** -0.5
        return t + exchange(s, g, nodes), g + exchange(s.mT, t, nodes)

    def forward(self, batch: Batch) -> Output:
        graphs, nodes = batch.features["graphs"].flatten(1, 2), batch.features["nodes"]
        aspect = nodes & batch.aspect_mask  # its first token stands for it
        h = batch.per_aspect(self.encoder(batch))
        t = g = torch.where(aspect.unsqueeze(-1), masked_sum(h, batch.aspect_mask)[:, None], h)
        for transformer in self.transformers:
            gathered = (graphs @ self.w(g)).relu().view(*h.shape[:2], -1)
            t = transformer(t, nodes)
            t, g = self.trade(t, g + self.w_o(gathered), nodes)
        query = masked_sum(t, aspect)
        c, alpha = attend(products(query, h), h, batch.offsets != 0)
        r = torch.cat([final_states(h, batch.token_mask), query, c], dim=-1)
        return Output(self.classifier(r), alpha)
