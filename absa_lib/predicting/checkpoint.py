"""A trained model as two files: NAME.safetensors and NAME.json. See docs/records.md."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from safetensors.torch import load

from absa_lib import __version__
from absa_lib.data.corpus import RESOURCES, ROOT, Aspect, Dataset, Sentence, Split, Vocabulary
from absa_lib.data.examples import LABELS
from absa_lib.errors import AbsaError
from absa_lib.files import atomic, digest, write_text
from absa_lib.models import MODELS
from absa_lib.models.base import Model
from absa_lib.models.hub import restoring
from absa_lib.models.settings import Value
from absa_lib.models.setup import Setup
from absa_lib.records.run import Run
from absa_lib.records.store import Store
from absa_lib.text.pipeline import Resources
from absa_lib.training.protocols import HELD_OUT

FORMAT = 1
WEIGHTS = ".safetensors"


@dataclass(frozen=True)
class Checkpoint:
    """What the JSON file holds."""

    absa: str
    model: str
    maths: int
    settings: dict[str, Value]
    labels: list[str]
    """Those that it was trained on."""
    vector_width: int
    resources: dict[str, str]
    """The parser, vectors and lexicon, by name or path."""
    identities: dict[str, str]
    """Of the resources that the model uses, to check those that are found."""
    dataset: str
    seed: int
    sha256: str
    """Of the weights' file."""

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        try:
            fields = dict(json.loads(path.read_bytes()))
            if (version := fields.pop("format")) != FORMAT:
                raise AbsaError(
                    f"{path} has format {version}, of a later release. Upgrade absa-lib."
                )
            return cls(**fields)
        except (ValueError, TypeError, KeyError) as error:
            raise AbsaError(f"{path} is damaged, or describes no checkpoint.") from error

    def build(self, path: Path) -> Model:
        """The model with its weights, from the JSON file's path."""
        if (kind := MODELS.get(self.model)) is None:
            raise AbsaError(f"{path} is of a model called {self.model!r}. Define that one first.")
        if kind.maths != self.maths:
            raise AbsaError(f"{self.model}'s code has changed since {path} was trained.")
        content = path.with_suffix(WEIGHTS).read_bytes()
        if hashlib.sha256(content).hexdigest() != self.sha256:
            raise AbsaError(f"{path.with_suffix(WEIGHTS)} is damaged, or is another model's.")
        with restoring(weights := load(content)):
            model = Setup.stored(kind, self.settings).build(self._stand_in())
        # What a model fits on its training set has that set's size, not the stand-in's.
        for name, tensor in model.state_dict(keep_vars=True).items():
            if tensor.shape != weights[name].shape:
                tensor.data = weights[name]
        model.load_state_dict(weights)
        return model

    def _stand_in(self) -> Split:
        vectors = np.zeros((1, self.vector_width), dtype=np.float16)
        vocabulary = Vocabulary(["word"], vectors, np.zeros(1, dtype=np.float32))
        sentence = Sentence(("word",), (ROOT,), ("NN",), ("root",))
        return Split([sentence], [Aspect(0, 0, 1, 0)], vocabulary)


def checkpoint_path(folder: Path, run: Run) -> Path:
    """Each run has a name of its own, so that no checkpoint replaces another.

    A recorded run keeps its name when its model gains a setting.
    """
    model, settings = run.setup.model, (Store(folder).find(run) or run.setup).settings
    key = digest(model.maths, settings, run.data, run.protocol, run.seed)
    return folder / f"{model.name}-{run.dataset}-{key[:8]}.json"


def save(path: Path, run: Run, dataset: Dataset, resources: Resources, weights: bytes) -> None:
    train = dataset.hold_out(run.seed)[0] if run.protocol == HELD_OUT else dataset.splits["train"]
    checkpoint = Checkpoint(
        absa=__version__,
        model=run.setup.model.name,
        maths=run.setup.model.maths,
        settings=run.setup.settings,
        labels=[LABELS[label] for label in train.classes],
        vector_width=dataset.vocabulary.width,
        resources=asdict(resources.for_dataset(run.dataset).absolute()),
        identities={name: value for name, value in run.data.items() if name in RESOURCES},
        dataset=run.dataset,
        seed=run.seed,
        sha256=hashlib.sha256(weights).hexdigest(),
    )
    with atomic(path.with_suffix(WEIGHTS)) as scratch:
        scratch.write_bytes(weights)
    write_text(path, json.dumps({"format": FORMAT, **asdict(checkpoint)}, indent=1) + "\n")


def find(path: Path) -> Path:
    """The JSON file of a folder's one checkpoint, or of the checkpoint whose file is named."""
    if not path.exists():
        raise AbsaError(f"{path} is not there.")
    weights = sorted(path.glob(f"*{WEIGHTS}")) if path.is_dir() else [path.with_suffix(WEIGHTS)]
    found = [w.with_suffix(".json") for w in weights if w.exists()]
    if not (found := [one for one in found if one.exists()]):
        raise AbsaError(
            f"{path} has no checkpoint: a {WEIGHTS} and a .json file, from `absa train`."
        )
    if len(found) > 1:
        names = ", ".join(one.name for one in found)
        raise AbsaError(f"{path} has {len(found)} checkpoints. Give the path of one: {names}.")
    return found[0]
