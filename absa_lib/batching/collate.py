"""Cut a split into batches of whole sentences of like length. This is done once per run."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from absa_lib.batching.batch import Batch
from absa_lib.batching.item import Features, examples_by_sentence, sentence_items
from absa_lib.data.corpus import Split

PENN_TAGS = (
    "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH "
    "VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB , . : $ `` '' -LRB- -RRB- HYPH NFP"
)
TAG_NUMBERS = {tag: number for number, tag in enumerate(PENN_TAGS.split(), 1)}
"""Any other tag is 0."""


def make_batches(
    split: Split,
    features: Features,
    size: int,
    device: torch.device | str = "cpu",
    rng: np.random.Generator | None = None,
) -> list[Batch]:
    """Batches of about `size` aspects. `rng` orders the sentences of equal length."""
    members = examples_by_sentence(split)
    order = rng.permutation(len(members)).tolist() if rng else range(len(members))
    groups: list[list[list[int]]] = []
    filled = 0
    for sentence in sorted(order, key=lambda number: len(split.sentences[number].words)):
        aspects = len(members[sentence])
        if not groups or filled + aspects / 2 > size:
            groups.append([])
            filled = 0
        groups[-1].append(members[sentence])
        filled += aspects
    table = torch.tensor(split.vocabulary.vectors, dtype=torch.float32, device=device)
    return [_collate(split, group, features, table) for group in groups]


def _collate(split: Split, group: list[list[int]], features: Features, table: Tensor) -> Batch:
    def pad(arrays: Sequence[np.ndarray], dtype: torch.dtype | None = None) -> Tensor:
        shape = np.max([array.shape for array in arrays], axis=0)
        padded = np.zeros((len(arrays), *shape), dtype=arrays[0].dtype)
        for row, array in zip(padded, arrays, strict=True):
            row[tuple(map(slice, array.shape))] = array
        floating = torch.float32 if padded.dtype.kind == "f" else None
        return torch.from_numpy(padded).to(table.device, dtype or floating)

    def column(values: Sequence[int]) -> Tensor:
        return torch.tensor(values, device=table.device)

    by_sentence = [sentence_items(split, examples) for examples in group]
    sentences = tuple(items[0].sentence for items in by_sentence)
    words = [split.vocabulary.rows(sentence.words) for sentence in sentences]
    items = [item for items in by_sentence for item in items]
    examples = [example for examples in group for example in examples]
    built = [features(item) for item in items]
    return Batch(
        sentences=sentences,
        words=pad(words),
        word_keys=pad([split.vocabulary.keys[rows] for rows in words]),
        tags=pad([np.array([TAG_NUMBERS.get(tag, 0) for tag in s.tags]) for s in sentences]),
        sentence_mask=pad([np.ones(len(rows), dtype=bool) for rows in words]),
        tree=pad([items[0].tree for items in by_sentence]),
        examples=column(examples),
        owner=column([owner for owner, members in enumerate(group) for _ in members]),
        labels=column([split.aspects[example].label for example in examples]),
        offsets=pad([item.offsets for item in items], torch.int64),
        focus_rows=pad([np.arange(item.start, item.stop) for item in items]),
        focus_mask=pad([np.ones(item.stop - item.start, dtype=bool) for item in items]),
        features={name: pad([one[name] for one in built]) for name in built[0]},
        table=table,
    )
