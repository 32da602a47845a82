"""What a model keeps about each word of its training set, found again in any vocabulary."""

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn
from torch.nn import functional as F

from absa_lib.batching.batch import Batch
from absa_lib.data.corpus import Split


def look_up(keys: Tensor, wanted: Tensor) -> tuple[Int[Tensor, "..."], Bool[Tensor, "..."]]:
    """Where each wanted key stands among some sorted keys, and whether it is there at all."""
    places = torch.searchsorted(keys, wanted).clamp(max=len(keys) - 1)
    return places, keys[places] == wanted


class TrainingWords(nn.Module):
    """The training set's distinct words, numbered in the order of `Vocabulary.keys`."""

    keys: Tensor

    def __init__(self, train: Split) -> None:
        super().__init__()
        rows = train.word_rows()
        self.register_buffer("keys", torch.from_numpy(np.unique(train.vocabulary.keys[rows])))

    def number(self, train: Split) -> tuple[list[np.ndarray], np.ndarray]:
        """Each sentence as its words' numbers, and each number's vector."""
        vocabulary, keys = train.vocabulary, self.keys.numpy()
        vectors = np.zeros((len(keys), vocabulary.width), dtype=np.float32)
        sentences = []
        for sentence in train.sentences:
            rows = vocabulary.rows(sentence.words)
            sentences.append(keys.searchsorted(vocabulary.keys[rows]))
            vectors[sentences[-1]] = vocabulary.vectors[rows]
        return sentences, vectors


class WordCorrections(TrainingWords):
    """Tuned vectors, as a learned correction to each training word's. Other words keep theirs."""

    def __init__(self, train: Split) -> None:
        super().__init__(train)
        self.corrections = nn.Parameter(torch.zeros(len(self.keys), train.vocabulary.width))

    def forward(self, batch: Batch) -> Float[Tensor, "sentences tokens embed"]:
        rows, known = look_up(self.keys, batch.word_keys)
        return F.embedding(rows, self.corrections) * known.unsqueeze(-1)
