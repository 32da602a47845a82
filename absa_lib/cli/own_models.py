"""The commands for one model and one dataset, which may be a user's own."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from absa_lib.cli import options as o
from absa_lib.errors import AbsaError, warn

commands = Typer()

DATA = "A file, or lap14, rest14, rest15, rest16, twitter, mams or sample."


@commands.command()
def models() -> None:
    """List the models, with their fidelity and variants."""
    from absa_lib.models import MODELS

    for name, model in MODELS.items():
        variants = ", ".join(model.variant_names())
        print(
            f"{name:<10} {model.__doc__}\n{'':<10} Fidelity: {model.fidelity}. Variants: {variants}"
        )


@commands.command()
def stats(
    file: Annotated[str, Argument(help=DATA)],
    test: Annotated[str, Option(metavar="FILE", help="A test file, to count and compare.")] = "",
    vectors: o.Vectors = "glove",
    text_column: o.Column = "",
    aspect_column: o.Column = "",
    start_column: o.Column = "",
    end_column: o.Column = "",
    label_column: o.Column = "",
    labels: o.Labels = "",
    encoding: o.Encoding = o.UTF8,
    sheet: o.Sheet = "",
) -> None:
    """Count a labelled file's examples, labels and dropped rows, as JSON."""
    from absa_lib.data.formats.table import Layout
    from absa_lib.text.overview import overview
    from absa_lib.text.prepare import find_dataset

    columns = o.named_columns(text_column, aspect_column, start_column, end_column, label_column)
    source = find_dataset(file, test, Layout(columns, labels, encoding, sheet))
    print(json.dumps(overview(source, vectors)))


@commands.command()
def train(
    model: Annotated[str, Argument(help="A name from `absa models`.")],
    data: Annotated[str, Option(help=DATA)],
    out: Annotated[Path, Option(help="A folder for the checkpoint, records and summary.csv.")],
    test: o.Test = "",
    seeds: Annotated[int, Option(min=1, help="Train seeds 0 to N-1.")] = 1,
    epochs: Annotated[int | None, Option(min=1, help="Stop after at most N epochs.")] = None,
    variant: Annotated[str, Option(help="A variant from `absa models`.")] = "default",
    encoder: Annotated[str, Option(help="A Hugging Face encoder's name or folder.")] = "",
    setting: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a setting.")
    ] = None,
    protocol: Annotated[str, Option(help="held-out or as-published.")] = "held-out",
    text_column: o.Column = "",
    aspect_column: o.Column = "",
    start_column: o.Column = "",
    end_column: o.Column = "",
    label_column: o.Column = "",
    labels: o.Labels = "",
    encoding: o.Encoding = o.UTF8,
    sheet: o.Sheet = "",
    parser: o.Parser = "spacy",
    vectors: o.Vectors = "glove",
    lexicon: o.Lexicon = "auto",
    prepared: o.Prepared = None,
    device: o.Device = "auto",
    workers: o.Workers = 0,
    together: o.Together = 0,
    scheduler: o.Scheduler = "",
) -> None:
    """Train a model, report its scores and keep a checkpoint. What OUT has is not trained again."""
    from absa_lib.analysis.scores import collapse_warnings, summarise
    from absa_lib.data.formats.table import Layout
    from absa_lib.models import get_model
    from absa_lib.models.setup import Setup
    from absa_lib.study.compute import Compute
    from absa_lib.study.data_source import DataSource
    from absa_lib.study.own_model import check_holds_no_other_work, train_and_keep
    from absa_lib.study.plan import Cell
    from absa_lib.text.pipeline import Resources
    from absa_lib.training.protocols import trained_under

    changes = {name.strip(): value for name, _, value in (s.partition("=") for s in setting or [])}
    setup = Setup.of(get_model(model), variant).with_encoder(encoder)
    setup = setup.changed(changes).limited(epochs or 0)
    columns = o.named_columns(text_column, aspect_column, start_column, end_column, label_column)
    source = DataSource(Resources(parser, vectors, lexicon), prepared)
    dataset = source.add(data, test, Layout(columns, labels, encoding, sheet))
    runs = Cell(variant, setup, dataset, trained_under(protocol)).runs(seeds, source.provenance)
    check_holds_no_other_work(out, runs[0])
    compute = Compute(device, workers, scheduler, together=together)
    results, checkpoint = train_and_keep(out, runs, source, compute)
    print(summarise(results).to_string(index=False, float_format="{:.2f}".format, na_rep="-"))
    if checkpoint:
        print(f"\nThe checkpoint of seed 0 is {checkpoint}")
    for warning in collapse_warnings(results):
        warn(warning)


@commands.command()
def predict(
    checkpoint: Annotated[Path, Argument(metavar="DIR", help="A folder made by `absa train`.")],
    file: Annotated[Path, Argument(help="Texts, with an aspect column or else --aspects.")],
    out: Annotated[Path | None, Option(help="A new CSV file. [default: standard output]")] = None,
    aspects: Annotated[str, Option(help="Score each mention of these: food,service.")] = "",
    text_column: o.Column = "",
    aspect_column: o.Column = "",
    start_column: o.Column = "",
    end_column: o.Column = "",
    encoding: o.Encoding = o.UTF8,
    sheet: o.Sheet = "",
    parser: Annotated[str, Option(help="stanza:FOLDER, if the model's has moved.")] = "",
    vectors: Annotated[str, Option(help="The model's file of vectors, if it has moved.")] = "",
    lexicon: Annotated[str, Option(help="The model's lexicon file, if it has moved.")] = "",
    device: o.Device = "auto",
    workers: o.Workers = 0,
) -> None:
    """Write a file's rows as CSV, each with its prediction or why it has none."""
    from absa_lib.data.formats import open_table
    from absa_lib.data.formats.table import Layout
    from absa_lib.data.locate import aspect_names
    from absa_lib.files import atomic

    if out:
        o.refuse_to_overwrite(out)
    if aspects and not aspect_names(aspects):
        raise AbsaError("--aspects lists no aspect.")
    columns = o.named_columns(text_column, aspect_column, start_column, end_column, "")
    table = open_table(file, Layout(columns, "", encoding, sheet))

    from absa_lib.predicting.classifier import Classifier
    from absa_lib.predicting.stream import OK, answer_lines, find_lines, output_header, write_csv

    classifier = Classifier(checkpoint, device, parser=parser, vectors=vectors, lexicon=lexicon)
    rows = answer_lines(classifier, find_lines(table, aspect_names(aspects)), workers)
    header = output_header(table, aspect_names(aspects))
    if out:
        with atomic(out) as scratch, scratch.open("w", encoding="utf-8", newline="") as opened:
            statuses = write_csv(header, rows, opened)
    else:
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
        statuses = write_csv(header, rows, sys.stdout)
    if others := [f"{status} ({n})" for status, n in statuses.items() if status != OK]:
        warn(f"Of {statuses.total()} rows, some have no prediction: {', '.join(others)}.")
