"""A tiny parsed dataset, written out, so that tests of models and training need no parser."""

import zlib
from functools import cache
from pathlib import Path
from string import ascii_lowercase
from tempfile import TemporaryDirectory

import numpy as np
import torch

from absa_lib.batching.collate import make_batches
from absa_lib.data.corpus import Aspect, Dataset, Sentence, Split, Vocabulary
from absa_lib.models.setup import Setup

ROOT = Path(__file__).parents[1]

# Each token is word/tag/head, and each aspect is (start, stop, label).
PARSED = [
    ("Good/JJ/1 pasta/NN/-1 ,/,/1 rude/JJ/4 staff/NN/1", [(1, 2, 2), (4, 5, 0)]),
    ("awful/JJ/2 rude/JJ/2 staff/NN/-1", [(2, 3, 0)]),
    (
        "The/DT/2 wine/NN/2 list/NN/3 is/VBZ/-1 not/RB/3 long/JJ/3 but/CC/3 the/DT/8 "
        "soup/NN/9 is/VBZ/3 lovely/JJ/9",
        [(1, 3, 0), (8, 9, 2)],
    ),
    ("We/PRP/1 had/VBD/-1 tea/NN/1 on/IN/1 the/DT/7 old/JJ/7 roof/NN/7 terrace/NN/3",
     [(2, 3, 1), (5, 8, 1)]),
    ("Nice/JJ/1 room/NN/-1 ././1 Awful/JJ/4 bed/NN/-1 ././4", [(1, 2, 2), (4, 5, 0)]),
    ("Coffee/NN/-1", [(0, 1, 1)]),
]  # fmt: skip
SCORES = {"awful": -0.9, "rude": -0.8, "good": 0.7, "lovely": 0.9, "nice": 0.6, "old": -0.2}
RELATIONS = {"JJ": "amod", "NN": "nsubj", "RB": "advmod", "DT": "det", ",": "punct", ".": "punct"}
RELATED = {
    "rude": ["concept impolite", "concept curt"],
    "staff": ["concept crew"],
    "terrace": ["concept patio"],
    "concept curt": ["concept impolite"],
}
SCORES |= {"concept impolite": -0.7, "concept curt": -0.4}
RESOURCES = dict.fromkeys(["vectors", "lexicon", "concepts"], "made up") | {"parser": "written out"}


def numbers(key, shape):
    """Values from -1 to 1 that depend on the key alone, whatever the libraries' versions."""
    index = np.arange(1, np.prod(shape, dtype=int) + 1, dtype=np.float64)
    return np.sin(index**2 * 0.7 + index * (zlib.crc32(key.encode()) % 1009)).reshape(shape)


def tiny_split():
    sentences, aspects = [], []
    for number, (text, spans) in enumerate(PARSED):
        words, tags, heads = zip(*(token.split("/") for token in text.split()), strict=True)
        relations = tuple(RELATIONS.get(tag, "dep") for tag in tags)
        sentences.append(Sentence(words, tuple(map(int, heads)), tags, relations))
        aspects += [Aspect(number, *span) for span in spans]
    words = sorted({word.lower() for sentence in sentences for word in sentence.words})
    words += sorted({concept for concepts in RELATED.values() for concept in concepts})
    vectors = np.array([numbers(word, (12,)) for word in words], dtype=np.float16)
    scores = np.array([SCORES.get(word, 0) for word in words], dtype=np.float32)
    return Split(sentences, aspects, Vocabulary(words, vectors, scores, RELATED))


def tiny_dataset():
    """Every sentence is in each of the folds 0 to 9, so any seed can fit the test set."""
    split = tiny_split()
    train = Split(
        list(split.sentences) * 10,
        [
            aspect._replace(sentence=aspect.sentence + fold * len(split.sentences))
            for fold in range(10)
            for aspect in split.aspects
        ],
        split.vocabulary,
    )
    folds = tuple(fold for fold in range(10) for _ in split.aspects)
    splits = {"train": train, "test": split, "cases": split.select([0, 2])}
    return Dataset("tiny", splits, folds, {"train": "a", "test": "b", **RESOURCES})


SCRATCH = TemporaryDirectory()


@cache
def tiny_encoder():
    """The folder of a BERT of one layer, which reads letter by letter and takes 64 pieces."""
    from transformers import BertConfig, BertModel, BertTokenizer

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *".,'", *ascii_lowercase]
    pieces += [f"##{letter}" for letter in ascii_lowercase]
    sizes = {"hidden_size": 16, "intermediate_size": 24, "max_position_embeddings": 66}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=1, num_attention_heads=2, **sizes)
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        BertModel(config).save_pretrained(SCRATCH.name)
    BertTokenizer({piece: n for n, piece in enumerate(pieces)}).save_pretrained(SCRATCH.name)
    return SCRATCH.name


def small(setup: Setup, **changes) -> Setup:
    setup = setup.with_other_encoder(tiny_encoder()) if setup.fine_tunes else setup
    return setup.changed({"units": 15} if "units" in setup.settings else {}).changed(changes)


def fixed_model(setup, split):
    """A model in evaluation mode whose weights depend on their names alone."""
    model = setup.build(split).eval()
    with torch.no_grad():
        for name, weight in model.named_parameters():
            weight.copy_(torch.tensor(numbers(name, weight.shape) * 0.35))
    return model


def logits_of(model, split, size=100, unfocused=False):
    batches = make_batches(model.view(split), model.features, size)
    with torch.no_grad():
        logits = torch.cat([model(b.unfocused() if unfocused else b).logits for b in batches])
    return logits[torch.cat([batch.examples for batch in batches]).argsort()]


def snapshot(folder):
    """The content of every file below a folder."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}
