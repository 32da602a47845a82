"""SDTGCN (Zhao, Yang, An and Lian, Sensors 24(2), 2024). Equation numbers are the paper's."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from torch import nn
from torch.nn import functional as F

from absa_lib.batching.batch import Batch
from absa_lib.batching.item import Item
from absa_lib.data.corpus import Split
from absa_lib.data.examples import LABELS
from absa_lib.graphs.normalise import Normalisation, normalise
from absa_lib.graphs.structured import adjacency_weights, pivotal_words, subadjacency_weights
from absa_lib.graphs.tree import Vector, tree_distance
from absa_lib.models.base import NO_FAULT_FOUND, Fidelity, Model, Output
from absa_lib.models.controls import TREE_VARIANTS, ShuffledLexicon, TreeConfig
from absa_lib.models.encoders import chosen_encoder
from absa_lib.models.graph_layers import Graph, propagate
from absa_lib.models.layers import States, all_rows, masked_sum, retrieve
from absa_lib.models.pretrained import PretrainedConfig
from absa_lib.models.settings import Recipe, Value, number


@dataclass(frozen=True, kw_only=True)
class SDTGCNConfig(TreeConfig, PretrainedConfig):
    """Each default is the reading closest to the paper's text."""

    depth: int = number(1, least=1)

    # The ablations of Section 4.4.
    structured: bool = True
    """Without it (w/o S), the plain tree D stands in for both weighted matrices."""
    subadjacent: bool = True
    """Without it (w/o P), Eq. (9) is left out."""
    weighted_aggregation: bool = True
    """Without it (w/o W), Eqs. (8) and (9) are ordinary graph convolutions, stacked."""

    # Our own control, beside `tree`.
    scores: Literal["lexicon", "shuffled", "none"] = "lexicon"

    # Where the paper leaves a choice.
    units: int = number(150, least=1)
    """Of the BiLSTM, each way. At 150, every layer's states have the paper's 300 dimensions."""
    dropout: float = number(0.0, below=1)
    """On the word vectors. The paper mentions none."""
    tune_vectors: bool = False
    normalisation: Normalisation = "absolute"
    absolute_scores: bool = False
    """Eq. (4) adds signed scores; the introduction speaks of their strength."""
    whole_phrases: bool = False
    """Whether a noun phrase's determiners, pronouns and numbers are pivotal, as its nouns are."""
    distant_only: bool = False
    """Eq. (7) covers every pair; its motive is the pairs that no arc joins."""
    attend_to: Literal["bilstm", "masked"] = "bilstm"
    """Section 3.5 names the BiLSTM's states; Eqs. (11) and (13) print the masked ones."""


class Aggregation(nn.Linear):
    """ReLU([W̃ X ⊕ own] M + b), the form of Eqs. (8) and (9); or ReLU(W̃ X M + b)."""

    def __init__(self, width: int, keep_own: bool) -> None:
        super().__init__(2 * width if keep_own else width, width)

    def forward(self, graph: Graph, x: States, own: States, batch: Batch) -> States:  # type: ignore[override]
        # Each half of M is applied apart, so states that ignore the aspect are mapped only once.
        m_gathered, *m_own = self.weight.split(self.out_features, dim=1)
        rest = batch.per_aspect(F.linear(own, m_own[0], self.bias)) if m_own else self.bias
        return (propagate(graph, x, m_gathered, batch) + rest).relu()


class SDTGCN(Model):
    """Aggregation over a tree weighted by position and sentiment, then among pivotal words."""

    name = "sdtgcn"
    title = "SDTGCN"
    source = "Zhao, Yang, An and Lian, Sensors 24(2), 2024"
    fidelity = Fidelity.PAPER
    investigation = NO_FAULT_FOUND
    resources = ("vectors", "parser", "lexicon")
    config: SDTGCNConfig = SDTGCNConfig()
    # Its tiny initial weights start slowly, and its validation score swings.
    recipe = Recipe(initial_weights="small", least_epochs=15, patience=8)
    variants: ClassVar[Mapping[str, Mapping[str, Value]]] = {
        "no-s": {"structured": False},
        "no-p": {"subadjacent": False},
        "no-w": {"weighted_aggregation": False},
        **TREE_VARIANTS,
        "shuffled-lexicon": {"scores": "shuffled"},
        "no-lexicon": {"scores": "none"},
    }

    def __init__(self, config: SDTGCNConfig, train: Split) -> None:
        super().__init__(config, train)
        self.encoder = chosen_encoder(config, train, tune_vectors=config.tune_vectors)
        width = self.encoder.width

        def stack(depth: int) -> nn.ModuleList:
            keep_own = config.weighted_aggregation
            return nn.ModuleList(Aggregation(width, keep_own) for _ in range(depth))

        self.adjacent = stack(config.depth)
        self.subadjacent = stack(config.depth if config.subadjacent else 0)
        self.classifier = nn.Linear(width, len(LABELS))
        self.shuffled = ShuffledLexicon(train) if config.scores == "shuffled" else None

    def scores(self, item: Item) -> Vector:
        """Each word's sentiment."""
        scores = self.shuffled(item) if self.shuffled else item.scores
        scores = np.abs(scores) if self.config.absolute_scores else scores
        return scores * (self.config.scores != "none")

    def features(self, item: Item) -> dict[str, np.ndarray]:
        config, aspect = self.config, item.aspect
        w_adj = w_sub = item.tree  # Eq. (1)
        if config.structured:
            w_adj = adjacency_weights(item.tree, aspect, self.scores(item))  # Eq. (6)
            pivotal = pivotal_words(item.sentence.tags, aspect, config.whole_phrases)
            distance = tree_distance(item.sentence.heads)
            w_sub = subadjacency_weights(distance, pivotal, config.distant_only)  # Eq. (7)
        return {
            "w_adj": normalise(w_adj, config.normalisation),
            "w_sub": normalise(w_sub, config.normalisation),
        }

    def forward(self, batch: Batch) -> Output:
        # h: (sentences, tokens, width); w_adj, w_sub: (aspects, tokens, tokens)
        w_adj, w_sub = batch.features["w_adj"], batch.features["w_sub"]
        h = h_n = h_s = self.encoder(batch)
        states = [h]
        for layer in range(self.config.depth):
            # Eq. (10) keeps only the aspect's rows of the last layer, so no others are computed.
            rows = batch.focus if layer == self.config.depth - 1 else all_rows
            h_n = self.adjacent[layer](w_adj, h_n, h_n, batch)  # Eq. (8)
            if self.config.subadjacent:
                h_s = self.subadjacent[layer](rows(w_sub), h_n, rows(h_s), batch)  # Eq. (9)
            else:
                h_s = rows(h_n)
            if not self.config.weighted_aggregation:
                h_n = h_s
            states.append(h_s)

        query = masked_sum(h_s, batch.focus_mask)  # Eq. (10), summed over j: (aspects, width)
        memory = h if self.config.attend_to == "bilstm" else batch.aspect_only(h_s)
        gamma, alpha = retrieve(query, memory, batch)  # Eqs. (11) to (13)
        return Output(self.classifier(gamma), alpha, states)  # Eq. (14), before its softmax
