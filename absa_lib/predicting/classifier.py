"""A checkpoint, loaded and ready for raw text."""

from collections.abc import Sequence
from pathlib import Path

from absa_lib.data.examples import LABELS, Example
from absa_lib.data.locate import locate
from absa_lib.errors import AbsaError, ExampleError
from absa_lib.predicting.checkpoint import Checkpoint, find
from absa_lib.predicting.prediction import Prediction
from absa_lib.text.pipeline import Pipeline, Resources
from absa_lib.text.tokens import Tokens, tokenise
from absa_lib.training.hardware import Hardware
from absa_lib.training.predictor import Predictor


class Classifier:
    def __init__(self, path: str | Path, device: str = "auto", **moved: str) -> None:
        """`parser`, `vectors` or `lexicon` says where a file that it was trained with is now."""
        self.path, self.device, self.moved = find(Path(path).expanduser()), device, moved
        self.checkpoint = checkpoint = Checkpoint.read(self.path)
        resources = Resources(**checkpoint.resources | {k: v for k, v in moved.items() if v})
        for name, expected in checkpoint.identities.items():
            try:
                found = resources.identities([name])[name]
            except AbsaError as error:
                raise AbsaError(f"{error} Name the model's {name} with --{name}.") from error
            if found != expected:
                raise AbsaError(f"{self.path} was trained with the {name} {expected}, not {found}.")
        # Always in float32, so that probabilities do not depend on the machine.
        chosen = Hardware.choose(device).device
        model = checkpoint.build(self.path).to(chosen)
        hardware = Hardware(chosen, bfloat16=False, every_thread=bool(model.pretrained()))
        self.predictor = Predictor(model, hardware, list(map(LABELS.index, checkpoint.labels)))
        self._pipeline = Pipeline(resources, model.resources, often=True)

    def predict(
        self, text: str, aspect: str = "", start: int | None = None, end: int | None = None
    ) -> Prediction:
        """An aspect that occurs twice needs its `start`, in characters."""
        (outcome,) = self.predict_all([locate(text, aspect, start, end)])
        if isinstance(outcome, ExampleError):
            raise outcome
        return outcome

    def predict_all(self, examples: Sequence[Example]) -> list[Prediction | ExampleError]:
        """For each example, its prediction or why it has none."""
        outcomes: dict[int, Prediction | ExampleError] = {}
        tokens: dict[int, Tokens] = {}
        for number, example in enumerate(examples):
            try:
                tokens[number] = tokenise(example)
            except ExampleError as error:
                outcomes[number] = error
        if numbers := list(tokens):
            split = self._pipeline.splits({"": [(text, 0) for text in tokens.values()]})[""]
            with self.predictor.hardware.exclusive():
                for place, probabilities, attention in self.predictor.each(split):
                    words, start, stop = tokens[number := numbers[place]]
                    shares = dict(zip(LABELS, probabilities, strict=True))
                    label = max(shares, key=shares.__getitem__)
                    outcomes[number] = Prediction(
                        examples[number].aspect, label, shares, words, range(start, stop), attention
                    )
        return [outcomes[number] for number in range(len(examples))]
