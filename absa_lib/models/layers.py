"""Layers that the models share. Padding never reaches a result."""

import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn
from torch.nn import functional as F

from absa_lib.batching.batch import Batch

States = Float[Tensor, "rows tokens width"]
"""A row per sentence or per aspect."""
Graph = Float[Tensor, "rows targets tokens"]
"""Row i of a graph weighs the tokens from which target i gathers."""


def all_rows(x: Tensor) -> Tensor:
    """What a layer takes in place of `Batch.focus` when the next one needs every token."""
    return x


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """A softmax over the last axis, where `mask` holds. A row with nothing to weigh is zeros."""
    return scores.masked_fill(~mask, torch.finfo(scores.dtype).min).softmax(-1) * mask


def masked_sum(x: States, mask: Bool[Tensor, "rows tokens"]) -> Float[Tensor, "rows width"]:
    return (x * mask.unsqueeze(-1)).sum(1)


def masked_mean(x: States, mask: Bool[Tensor, "rows tokens"]) -> Float[Tensor, "rows width"]:
    """The mean of the tokens where `mask` holds, or zeros if there are none."""
    return masked_sum(x, mask) / mask.sum(1, keepdim=True).clamp(min=1)


def attention_weights(queries: Tensor, keys: Tensor, key_mask: Tensor) -> Tensor:
    """softmax(Q Kᵀ / √d), for (rows, [heads,] tokens, d) and a mask of (rows, tokens)."""
    scores = queries @ keys.mT * keys.shape[-1] ** -0.5
    return masked_softmax(scores, key_mask.view(len(key_mask), *[1] * (scores.dim() - 2), -1))


def retrieve(
    query: Float[Tensor, "aspects width"], h: States, batch: Batch
) -> tuple[Float[Tensor, "aspects width"], Float[Tensor, "aspects tokens"]]:
    """ASGCN's retrieval: a mixture of the states, weighted by their products with the query."""
    h = batch.per_aspect(h)
    alpha = masked_softmax((query.unsqueeze(1) @ h.mT).squeeze(1), batch.token_mask)
    return (alpha.unsqueeze(1) @ h).squeeze(1), alpha


def propagate(graph: Graph, x: States, weight: Tensor, batch: Batch) -> States:
    """`graph @ x @ weight.T`, with the weights applied on the side that has fewer vectors."""
    graph = batch.aligned(graph, x)
    if graph.shape[:2].numel() < x.shape[:2].numel():
        return F.linear(graph @ batch.aligned(x, graph), weight)
    return graph @ batch.aligned(F.linear(x, weight), graph)


class GraphConv(nn.Linear):
    """ReLU(A X W + b)."""

    def forward(self, graph: Graph, x: States, batch: Batch) -> States:  # type: ignore[override]
        return (propagate(graph, x, self.weight, batch) + self.bias).relu()


class Dropout(nn.Dropout):
    """`nn.Dropout` from uniform numbers, which a CPU draws twice as fast as Bernoulli ones."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p):
            return input
        kept = torch.rand(input.shape, device=input.device).ge_(self.p).div_(1 - self.p)
        return input * kept.to(input.dtype)


class GCN(nn.Module):
    """Graph convolutions over one graph, with dropout between them."""

    def __init__(self, inputs: int, width: int, depth: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.ModuleList(GraphConv(width if n else inputs, width) for n in range(depth))
        self.dropout = Dropout(dropout)

    def forward(self, graph: Graph, x: States, batch: Batch) -> list[States]:
        """The states after each layer."""
        states: list[States] = []
        for layer in self.layers:
            states.append(layer(graph, self.dropout(states[-1]) if states else x, batch))
        return states
