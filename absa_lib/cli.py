"""The `absa` command. Each subcommand imports what it needs, so that `--help` answers at once."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from absa_lib.errors import AbsaError

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer(
    help="Rerun SDTGCN and RAG-TCGCN under one protocol, and build the book.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Results = Annotated[
    Path | None, Option(help="A study's folder. [default: the checkout's results/]")
]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
Workers = Annotated[int, Option(min=0, help="Processes. 0 is one per core, or one on a GPU.")]
Scheduler = Annotated[str, Option(metavar="ADDRESS", help="Train on a Dask cluster.")]
Minutes = Annotated[float | None, Option(min=0, help="Start no run after this long.")]
Prepared = Annotated[Path | None, Option(help="Train from a file made by `absa prepare`.")]
Parser = Annotated[str, Option(help="spacy, stanza or stanza:FOLDER.")]
Vectors = Annotated[str, Option(help="glove, or a text file of vectors.")]
Lexicon = Annotated[str, Option(help="auto, senticnet5, senticnet6, or a file of scores.")]


@app.command()
def study(results: Results = None) -> None:
    """Execute every notebook and build the book. Trains on no benchmark."""
    from absa_lib.study.book import build
    from absa_lib.study.study import project_root

    print(f"The book is at {build(project_root(), results)}")


@app.command()
def status(results: Results = None) -> None:
    """Show the planned runs that are done and missing."""
    from absa_lib.study.study import Study

    table = Study(results).status()
    print(table.to_string(index=False))
    print(f"\n{_missing(table)}")


@app.command()
def models() -> None:
    """List the models and their variants."""
    from absa_lib.models import MODELS

    for name, model in MODELS.items():
        print(f"{name:<10} {model.__doc__}\n{'':<10} Variants: {', '.join(model.variant_names())}")


@app.command()
def train(
    model: Annotated[str, Argument(help="A name from `absa models`.")],
    data: Annotated[str, Option(help="lap14, rest14, rest15, rest16, twitter or sample.")],
    out: Annotated[Path, Option(help="A folder for the records and summary.csv.")],
    seeds: Annotated[int, Option(min=1, help="Train seeds 0 to N-1.")] = 1,
    epochs: Annotated[int | None, Option(min=1, help="Stop after at most N epochs.")] = None,
    variant: Annotated[str, Option(help="A variant from `absa models`.")] = "default",
    setting: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a setting.")
    ] = None,
    protocol: Annotated[str, Option(help="held-out or as-published.")] = "held-out",
    parser: Parser = "spacy",
    vectors: Vectors = "glove",
    lexicon: Lexicon = "auto",
    prepared: Prepared = None,
    device: Device = "auto",
    workers: Workers = 0,
    scheduler: Scheduler = "",
) -> None:
    """Train a model and report its scores. Runs that OUT already holds are not trained again."""
    from absa_lib.analysis.scores import collapse_warnings, summarise
    from absa_lib.data.catalogue import dataset_name
    from absa_lib.models import get_model
    from absa_lib.models.setup import Setup
    from absa_lib.records.store import Store
    from absa_lib.study.compute import Compute
    from absa_lib.study.data_source import DataSource
    from absa_lib.study.experiment_folder import named_results, train_into
    from absa_lib.study.plan import Cell
    from absa_lib.text.prepare import Resources
    from absa_lib.training.protocols import trained_under

    changes = {name.strip(): value for name, _, value in (s.partition("=") for s in setting or [])}
    setup = Setup.of(get_model(model), variant).changed(changes).limited(epochs or 0)
    source = DataSource(Resources(parser, vectors, lexicon), prepared)
    cell = Cell(variant, setup, dataset_name(data), trained_under(protocol))
    runs = cell.runs(seeds, source.provenance)
    train_into(out, runs, source, Compute(device, workers, scheduler))
    results = named_results(map(Store(out).find, runs))
    print(summarise(results).to_string(index=False, float_format="{:.2f}".format, na_rep="-"))
    for warning in collapse_warnings(results):
        print(f"Warning: {warning}", file=sys.stderr)


@app.command()
def sweep(
    results: Results = None,
    target: Annotated[bool, Option("--target", help="Go past the floors, to the targets.")] = False,
    prepared: Prepared = None,
    device: Device = "auto",
    workers: Workers = 0,
    scheduler: Scheduler = "",
    minutes: Minutes = None,
) -> None:
    """Train the planned runs that a study lacks."""
    from absa_lib.study.compute import Compute
    from absa_lib.study.data_source import DataSource
    from absa_lib.study.study import Study

    chosen = Study(results)
    compute = Compute(device, workers, scheduler, minutes)
    trained = chosen.train(None, DataSource(prepared=prepared), compute, target)
    print(f"Trained {trained} runs into {chosen.folder}. {_missing(chosen.status())}")


@app.command()
def reproduce(
    out: Annotated[Path, Option(help="A new folder.")],
    device: Device = "auto",
    workers: Workers = 0,
    scheduler: Scheduler = "",
) -> None:
    """Retrain the study from nothing into a new folder, leaving results/ alone."""
    from absa_lib.study.compute import Compute
    from absa_lib.study.study import Study

    compute = Compute(device, workers, scheduler)
    trained = Study().copy_plan(out).train(compute=compute)
    print(f"Trained {trained} runs. For their book, run: absa study --results {out}")


@app.command()
def prepare(
    out: Annotated[Path, Option(help="The file to write, such as benchmarks.npz.")],
    data: Annotated[list[str] | None, Option(help="[default: the five benchmarks]")] = None,
    parser: Parser = "spacy",
    vectors: Vectors = "glove",
    lexicon: Lexicon = "auto",
) -> None:
    """Parse datasets into one file, from which another machine can train with no parser."""
    from absa_lib.data.catalogue import BENCHMARKS, dataset_name
    from absa_lib.data.prepared import save_prepared
    from absa_lib.text import prepare as text

    _refuse_to_overwrite(out)
    resources = text.Resources(parser, vectors, lexicon)
    names = dict.fromkeys(map(dataset_name, data or BENCHMARKS))
    save_prepared(out, [text.prepare(name, resources) for name in names])
    print(f"Wrote {out} ({out.stat().st_size / 1e6:.1f} MB).")


@app.command()
def pack(
    out: Annotated[Path, Option(help="The file to write, such as runs.zip.")],
    results: Results = None,
) -> None:
    """Put a folder's records into one archive, for `absa merge` on another machine."""
    from absa_lib.records.archive import write_archive
    from absa_lib.records.store import Store
    from absa_lib.study.study import Study

    _refuse_to_overwrite(out)
    write_archive(Store(results or Study().folder), out)
    print(f"Wrote {out}.")


@app.command()
def merge(
    archive: Annotated[Path, Argument(help="A file made by `absa pack`.")], results: Results = None
) -> None:
    """Add an archive's planned runs to a study. A run that the study has is left as it is."""
    from absa_lib.records.archive import read_archive
    from absa_lib.study.study import Study

    records = read_archive(archive)
    added, unplanned = Study(results).merge(records)
    print(f"Added {added} runs; {len(records) - len(unplanned) - added} were there already.")
    if unplanned:
        first = unplanned[0]
        raise AbsaError(
            f"Left out {len(unplanned)} runs that are stale or not in the plan, such as "
            f"{first.model} on {first.dataset}, seed {first.seed}."
        )


def _missing(status: "pd.DataFrame") -> str:
    return (
        f"Missing: {status.missing_to_floor.sum()} to reach every floor, "
        f"{status.missing_to_target.sum()} to reach every target."
    )


def _refuse_to_overwrite(path: Path) -> None:
    if path.exists():
        raise AbsaError(f"{path} exists. Delete it, or name another file.")


def main() -> None:
    try:
        app()
    except (AbsaError, OSError) as error:
        sys.exit(f"Error: {error}")
