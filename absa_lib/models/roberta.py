r"""RoBERTa with no graph: the classifier sees the mean of the aspect's states.

$$ r = \frac{1}{m} \sum_{i \in \text{aspect}} h_i $$

A sentence is encoded once, for all its aspects.
"""

from dataclasses import dataclass, replace

from torch import nn

from absa_lib.batching.batch import Batch
from absa_lib.data.corpus import Split
from absa_lib.data.examples import LABELS
from absa_lib.errors import AbsaError
from absa_lib.models.base import Model, Output
from absa_lib.models.hub import ROBERTA
from absa_lib.models.layers import masked_mean
from absa_lib.models.pretrained import FINE_TUNING, PretrainedConfig, PretrainedEncoder
from absa_lib.models.settings import Recipe


@dataclass(frozen=True, kw_only=True)
class RoBERTaConfig(PretrainedConfig):
    encoder: str = ROBERTA

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.encoder:
            raise AbsaError("roberta needs an encoder.")


class RoBERTa(Model):
    """A pretrained encoder, fine-tuned and averaged at the aspect, with no graph."""

    name = "roberta"
    title = "RoBERTa"
    source = "Liu et al., arXiv:1907.11692, 2019, for the encoder"
    resources = ()
    config: RoBERTaConfig = RoBERTaConfig()
    recipe = replace(Recipe(l2=0.0), **FINE_TUNING)

    def __init__(self, config: RoBERTaConfig, train: Split) -> None:
        super().__init__(config, train)
        self.encoder = PretrainedEncoder(config.encoder)
        self.classifier = nn.Linear(self.encoder.width, len(LABELS))

    def forward(self, batch: Batch) -> Output:
        h = self.encoder(batch)  # (sentences, tokens, width)
        return Output(self.classifier(masked_mean(batch.focus(h), batch.focus_mask)), states=[h])
