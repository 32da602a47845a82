"""RAG-TCGCN (Xu, Liu, Wang and Deng, Applied Sciences 12(23), 2022), with its equation numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal

import torch
from jaxtyping import Float
from torch import Tensor, nn

from absa_lib.batching.batch import Batch
from absa_lib.data.corpus import Split
from absa_lib.data.examples import LABELS
from absa_lib.errors import AbsaError
from absa_lib.models.base import NO_FAULT_FOUND, Fidelity, Model, Output
from absa_lib.models.controls import TREE_VARIANTS, TreeConfig
from absa_lib.models.encoders import chosen_encoder
from absa_lib.models.graph_layers import GCN, Graph, normalised
from absa_lib.models.layers import States, attention_weights, masked_mean
from absa_lib.models.pretrained import PretrainedConfig
from absa_lib.models.settings import Recipe, Value, number


@dataclass(frozen=True, kw_only=True)
class RAGTCGCNConfig(TreeConfig, PretrainedConfig):
    """Each default is the reading closest to the paper's text."""

    # Section 4.2 and Table 4.
    units: int = number(50, least=1)
    """Of the BiLSTM each way, and of each channel."""
    depth: int = number(2, least=1)
    dropout: float = number(0.7, below=1)
    gcn_dropout: float = number(0.1, below=1)

    # The ablations of Table 6.
    channels: Literal["three", "syn", "sem", "common"] = "three"
    """A single channel has nothing to fuse: its aspect rows are averaged and classified."""
    gating: bool = True
    """The residual attention gating of Section 3.5.2."""

    # Where the paper leaves a choice.
    common: Literal["shared", "reused"] = "shared"
    """Section 3.4 describes a third GCN on both graphs; Eqs. (9) and (10) reuse the other two."""
    heads: int = number(5, least=1)
    projections: bool = False
    """Eq. (12) prints no maps to queries, keys and values."""
    value_in_softmax: bool = False
    """The prose describes attention; Eq. (16) prints v inside the softmax."""
    gate_pooling: Literal["aspect", "sentence"] = "aspect"
    """What Eq. (20) averages over."""
    divide_by_degree: bool = False
    """DualGCN, the paper's model, divides Eq. (4) by the degree."""
    tags_and_offsets: bool = False
    """DualGCN also embeds each word's tag and its offset from the aspect."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.channels == "three" and 3 * self.units % self.heads:
            raise AbsaError(
                f"heads must divide 3 * units = {3 * self.units}; {self.heads} does not."
            )


class ThreeChannels(nn.Module):
    """Sections 3.2 to 3.4: convolutions over the tree, over learned attention, and over both."""

    def __init__(self, config: RAGTCGCNConfig, width: int) -> None:
        super().__init__()
        self.config = config
        self.kept = ("syn", "common", "sem") if config.channels == "three" else (config.channels,)
        stacks = set(self.kept)
        if "common" in stacks and config.common == "reused":
            stacks = {"syn", "sem"}
        self.gcn = nn.ModuleDict(
            {
                name: GCN(width, config.units, config.depth, config.gcn_dropout)
                for name in sorted(stacks)
            }
        )
        if config.channels != "syn":
            self.w_u = nn.Linear(width, width, bias=False)
            self.w_p = nn.Linear(width, width, bias=False)
        if "common" in self.kept:
            self.lambda_ = nn.Parameter(torch.ones(()))
            self.delta = nn.Parameter(torch.ones(()))

    def forward(self, h: States, batch: Batch) -> tuple[list[States], list[Graph]]:
        """The kept channels side by side after each layer, and the graphs that they use."""
        graphs, states = {}, {}
        if self.config.channels != "sem":
            a_sy = batch.aligned(batch.tree, h)  # (rows, tokens, tokens)
            graphs["syn"] = normalised(a_sy) if self.config.divide_by_degree else a_sy
        if self.config.channels != "syn":
            mask = batch.aligned(batch.sentence_mask, h)
            graphs["sem"] = attention_weights(self.w_u(h), self.w_p(h), mask)  # Eq. (7)
        for name, graph in graphs.items():
            if name in self.gcn:
                states[name] = self.gcn[name](graph, h, batch)  # Eqs. (4) and (8)
        if "common" in self.kept:
            h_csy, h_cse = (  # Eqs. (9) and (10)
                self.gcn["common"](graph, h, batch) if "common" in self.gcn else states[name]
                for name, graph in graphs.items()
            )
            states["common"] = [
                (self.lambda_ * sy + self.delta * se) / 2  # Eq. (11)
                for sy, se in zip(h_csy, h_cse, strict=True)
            ]
        layers = zip(*(states[name] for name in self.kept), strict=True)
        return [torch.cat(layer, dim=-1) for layer in layers], list(graphs.values())


class Fusion(nn.Module):
    """Section 3.5.1: multi-head self-attention over the channels, at the aspect's rows."""

    def __init__(self, config: RAGTCGCNConfig, width: int) -> None:
        super().__init__()
        three = 3 * config.units
        self.heads = config.heads
        self.q, self.k, self.v = (
            nn.Linear(three, three, bias=False) if config.projections else nn.Identity()
            for _ in "qkv"
        )
        self.w_o = nn.Linear(three, width, bias=False)

    def forward(self, three: States, batch: Batch) -> tuple[States, Graph]:
        def split(x: States) -> Float[Tensor, "aspects heads tokens part"]:
            return batch.per_aspect(x).unflatten(-1, (self.heads, -1)).transpose(1, 2)

        q, k, v = split(self.q(batch.focus(three))), split(self.k(three)), split(self.v(three))
        alpha = attention_weights(q, k, batch.token_mask)  # Eq. (12)
        heads = (alpha @ v).transpose(1, 2).flatten(2)  # Eq. (13)
        return self.w_o(heads), alpha.mean(1)  # Eqs. (14) and (15)


class AttentionGate(nn.Module):
    """Section 3.5.2: gated self-attention over the BiLSTM's states, pooled."""

    def __init__(self, config: RAGTCGCNConfig, width: int, outputs: int) -> None:
        super().__init__()
        self.config = config
        self.q = nn.Linear(width, width)
        self.k = nn.Linear(width, width, bias=False)  # a bias would cancel in the softmax
        self.v = nn.Linear(width, outputs)

    def forward(self, h: States, batch: Batch) -> Float[Tensor, "aspects outputs"]:
        on_aspect = self.config.gate_pooling == "aspect"
        q = self.q(batch.focus(h) if on_aspect else h)
        k, v, mask = (batch.aligned(x, q) for x in (self.k(h), self.v(h), batch.sentence_mask))
        if self.config.value_in_softmax:  # k is zero on padding, as h is
            o_att = (q @ k.mT @ v * k.shape[-1] ** -0.5).softmax(-1)  # Eq. (16) as printed
        else:
            o_att = attention_weights(q, k, mask) @ v  # Eq. (16)
        h_right = o_att * o_att.sigmoid()  # Eqs. (17) and (18)
        pooled = masked_mean(h_right, batch.focus_mask if on_aspect else mask)  # Eq. (20)
        return batch.per_aspect(pooled)


class RAGTCGCN(Model):
    """Three graph channels fused by self-attention, plus gated attention over the BiLSTM."""

    name = "rag-tcgcn"
    title = "RAG-TCGCN"
    source = "Xu, Liu, Wang and Deng, Applied Sciences 12(23), 2022"
    fidelity = Fidelity.PAPER
    investigation = NO_FAULT_FOUND
    config: RAGTCGCNConfig = RAGTCGCNConfig()
    # Dropout of 0.7 makes for slow, noisy progress.
    recipe = Recipe(learning_rate=2e-3, l2=0.0, batch_size=16, least_epochs=25, patience=10)
    variants: ClassVar[Mapping[str, Mapping[str, Value]]] = {
        "syn": {"channels": "syn", "gating": False},
        "sem": {"channels": "sem", "gating": False},
        "common": {"channels": "common", "gating": False},
        "tcgcn": {"gating": False},
        **TREE_VARIANTS,
    }

    def __init__(self, config: RAGTCGCNConfig, train: Split) -> None:
        super().__init__(config, train)
        extras = config.tags_and_offsets
        self.encoder = chosen_encoder(config, train, tags=extras, offsets=extras)
        width = self.encoder.width
        self.channels = ThreeChannels(config, width)
        self.fusion = Fusion(config, width) if config.channels == "three" else None
        outputs = width if self.fusion else config.units  # Eq. (21) needs equal widths
        self.gate = AttentionGate(config, width, outputs) if config.gating else None
        self.classifier = nn.Linear(outputs, len(LABELS))

    def forward(self, batch: Batch) -> Output:
        h = self.encoder(batch)  # Eqs. (1) to (3): (sentences, tokens, width)
        layers, graphs = self.channels(h, batch)
        if self.fusion:
            h_left, alpha = self.fusion(layers[-1], batch)  # (aspects, focus, width)
        else:
            h_left = batch.focus(layers[-1])
            rows = [nn.functional.normalize(batch.focus(graph), p=1, dim=-1) for graph in graphs]
            alpha = torch.stack(rows).mean(0)
        h_a = masked_mean(h_left, batch.focus_mask)  # Eq. (19)
        if self.gate:
            h_a = h_a + self.gate(h, batch)  # Eq. (21)
        logits = self.classifier(h_a)  # Eq. (22), before its softmax
        return Output(logits, masked_mean(alpha, batch.focus_mask), [h, *layers])
