"""What a model sees.

A batch has two levels. A tensor with a row per sentence is computed once however many aspects the
sentence has, and `per_aspect` repeats it where the aspect starts to matter.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor
from torch.nn.functional import embedding, one_hot

from absa_lib.data.corpus import Sentence


@dataclass(frozen=True)
class Batch:
    # A row per sentence.
    sentences: tuple[Sentence, ...]
    """Words and parses as text, for an encoder with a tokeniser of its own."""
    words: Int[Tensor, "sentences tokens"]
    """Rows of `table`."""
    word_keys: Int[Tensor, "sentences tokens"]
    """The words as `Vocabulary.keys`, which do not depend on the dataset."""
    tags: Int[Tensor, "sentences tokens"]
    sentence_mask: Bool[Tensor, "sentences tokens"]
    tree: Float[Tensor, "sentences tokens tokens"]
    """The undirected dependency tree with self-loops."""

    # A row per aspect, sentence by sentence.
    examples: Int[Tensor, " aspects"]
    """Where each aspect stands in its split."""
    owner: Int[Tensor, " aspects"]
    """Each aspect's sentence. Aspects with one owner are each other's neighbours."""
    labels: Int[Tensor, " aspects"]
    offsets: Int[Tensor, "aspects tokens"]
    """Signed distance from the aspect."""
    focus_rows: Int[Tensor, "aspects focus"]
    """The tokens at which a last layer is worth computing: the aspect's own."""
    focus_mask: Bool[Tensor, "aspects focus"]
    """Which of `focus_rows` belong to the aspect."""
    features: dict[str, Tensor]
    """What the model's `features` returned, padded with zeros."""

    table: Float[Tensor, "vocabulary embed"]

    @cached_property
    def token_mask(self) -> Bool[Tensor, "aspects tokens"]:
        return self.per_aspect(self.sentence_mask)

    @cached_property
    def aspect_mask(self) -> Bool[Tensor, "aspects tokens"]:
        return (self.offsets == 0) & self.token_mask

    def vectors(self) -> Float[Tensor, "sentences tokens embed"]:
        return embedding(self.words, self.table)

    def per_aspect(self, x: Tensor) -> Tensor:
        """Give `x` a row per aspect, unless it has that already."""
        return x if len(x) == len(self.owner) else x.index_select(0, self.owner)

    def aligned(self, x: Tensor, like: Tensor) -> Tensor:
        """`x` with a row per aspect if `like` has that, else as it is."""
        return self.per_aspect(x) if len(x) < len(like) else x

    def focus(self, x: Float[Tensor, "rows tokens width"]) -> Float[Tensor, "aspects focus width"]:
        """The `focus_rows` of states or of a graph, from either level."""
        rows = self._own_rows if len(x) == len(self.owner) else self._owner_rows
        return x.flatten(0, 1).index_select(0, rows.flatten()).unflatten(0, rows.shape)

    def aspect_only(
        self, x: Float[Tensor, "aspects focus width"]
    ) -> Float[Tensor, "aspects tokens width"]:
        """States in focus put back at the aspect's tokens, with zeros at all others."""
        place = one_hot(self.focus_rows, self.words.shape[1]) * self.focus_mask.unsqueeze(-1)
        return place.mT.to(x.dtype) @ x

    def unfocused(self) -> "Batch":
        """The batch with every token in focus: the same logits, and every layer's whole state."""
        every = torch.arange(self.words.shape[1], device=self.words.device)
        return replace(self, focus_rows=every.expand_as(self.offsets), focus_mask=self.aspect_mask)

    @cached_property
    def _owner_rows(self) -> Int[Tensor, "aspects focus"]:
        return self.owner[:, None] * self.words.shape[1] + self.focus_rows

    @cached_property
    def _own_rows(self) -> Int[Tensor, "aspects focus"]:
        aspects = torch.arange(len(self.owner), device=self.owner.device)
        return aspects[:, None] * self.words.shape[1] + self.focus_rows
