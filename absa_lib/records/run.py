"""What identifies a run."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from absa_lib.data.corpus import RESOURCES
from absa_lib.files import digest
from absa_lib.models.hub import folder_identity
from absa_lib.models.setup import Setup
from absa_lib.records.record import Record
from absa_lib.training.protocols import HELD_OUT


@dataclass(frozen=True)
class Run:
    """Settings, seed, data and the model's maths identify a run. Device and precision do not."""

    setup: Setup
    dataset: str
    provenance: Mapping[str, str] = field(hash=False)
    seed: int
    protocol: str = HELD_OUT

    def __str__(self) -> str:
        model = f"{self.setup.model.name} ({self.setup.variant})"
        return f"{model} on {self.dataset}, {self.protocol}, seed {self.seed}"

    @property
    def data(self) -> dict[str, str]:
        """The provenance, less the resources that the model does not use; and its encoders."""
        unused = set(RESOURCES) - set(self.setup.model.resources)
        used = {name: value for name, value in self.provenance.items() if name not in unused}
        if teacher := self.setup.teacher:
            # Its settings are not among the student's. A new one at its default changes nothing.
            own = sorted(teacher.settings.items() - teacher.assumed.items())
            used["teacher"] = digest(teacher.model.maths, own, folder_identity(teacher.encoder))
        return used | folder_identity(self.setup.encoder)

    def matches(self, record: Record) -> bool:
        model = self.setup.model
        return (
            (record.seed, record.protocol, record.dataset)
            == (self.seed, self.protocol, self.dataset)
            and (record.model, record.maths, record.data) == (model.name, model.maths, self.data)
            and self.setup.assumed | record.settings == self.setup.settings
        )
