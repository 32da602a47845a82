"""Where a sweep gets its datasets."""

from dataclasses import dataclass, field
from pathlib import Path

from absa_lib.data.corpus import Dataset
from absa_lib.data.prepared import load_prepared
from absa_lib.errors import AbsaError
from absa_lib.text.prepare import DEFAULT_RESOURCES, Resources, prepare, provenance


@dataclass
class DataSource:
    """Datasets parsed here with `resources`, or read from a file prepared on another machine."""

    resources: Resources = DEFAULT_RESOURCES
    prepared: Path | None = None
    _provenances: dict[str, dict[str, str]] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        if self.prepared and self.resources != DEFAULT_RESOURCES:
            raise AbsaError("A prepared file fixes the parser, vectors and lexicon. Name only one.")

    def load(self, dataset: str) -> Dataset:
        if self.prepared:
            return load_prepared(self.prepared, dataset)
        return prepare(dataset, self.resources)

    def provenance(self, dataset: str) -> dict[str, str]:
        if dataset not in self._provenances:
            self._provenances[dataset] = (
                self.load(dataset).provenance
                if self.prepared
                else provenance(dataset, self.resources)
            )
        return self._provenances[dataset]
