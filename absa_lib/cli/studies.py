"""The commands for a whole study and its book."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from absa_lib.cli import options as o
from absa_lib.errors import AbsaError

if TYPE_CHECKING:
    import pandas as pd

commands = Typer()


@commands.command()
def init(folder: Annotated[Path, Argument(metavar="DIR")]) -> None:
    """Lay out the notebooks, the book and the study's results in a folder of your own."""
    from absa_lib.study.project import lay_out

    lay_out(folder)
    print(f"Laid out {folder}. To build its book, run `absa study` there.")


@commands.command()
def study(results: o.Results = None) -> None:
    """Execute every notebook and build the book. Trains on no benchmark."""
    from absa_lib.study.book import build
    from absa_lib.study.project import project_root

    print(f"The book is at {build(project_root(), results)}")


@commands.command()
def status(results: o.Results = None) -> None:
    """Show the planned runs that are done and missing."""
    from absa_lib.study.study import Study

    table = Study(results).status()
    print(table.to_string(index=False))
    print(f"\n{_missing(table)}")


@commands.command()
def sweep(
    results: o.Results = None,
    target: Annotated[bool, Option("--target", help="Go past the floors, to the targets.")] = False,
    prepared: o.Prepared = None,
    device: o.Device = "auto",
    workers: o.Workers = 0,
    together: o.Together = 0,
    scheduler: o.Scheduler = "",
    minutes: o.Minutes = None,
) -> None:
    """Train the planned runs that a study lacks."""
    from absa_lib.study.compute import Compute
    from absa_lib.study.data_source import DataSource
    from absa_lib.study.study import Study

    chosen = Study(results)
    compute = Compute(device, workers, scheduler, minutes, together)
    trained = chosen.train(None, DataSource(prepared=prepared), compute, target)
    print(f"Trained {trained} runs into {chosen.folder}. {_missing(chosen.status())}")


@commands.command()
def reproduce(
    out: Annotated[Path, Option(help="A new folder.")],
    device: o.Device = "auto",
    workers: o.Workers = 0,
    together: o.Together = 0,
    scheduler: o.Scheduler = "",
) -> None:
    """Retrain the study from nothing into a new folder, leaving results/ alone."""
    from absa_lib.study.compute import Compute
    from absa_lib.study.study import Study

    compute = Compute(device, workers, scheduler, together=together)
    trained = Study().copy_plan(out).train(compute=compute)
    print(f"Trained {trained} runs. For their book, run: absa study --results {out}")


@commands.command()
def prepare(
    out: Annotated[Path, Option(help="The file to write, such as benchmarks.npz.")],
    data: Annotated[
        list[str] | None, Option(help="A name or a file. [default: the study's]")
    ] = None,
    parser: o.Parser = "spacy",
    vectors: o.Vectors = "glove",
    lexicon: o.Lexicon = "auto",
) -> None:
    """Parse datasets into one file, from which another machine can train with no parser."""
    from absa_lib.data.catalogue import PUBLIC
    from absa_lib.data.prepared import save_prepared
    from absa_lib.study.data_source import DataSource
    from absa_lib.text.pipeline import Resources

    o.refuse_to_overwrite(out)
    source = DataSource(Resources(parser, vectors, lexicon))
    save_prepared(out, list(map(source.load, dict.fromkeys(map(source.add, data or PUBLIC)))))
    print(f"Wrote {out} ({out.stat().st_size / 1e6:.1f} MB).")


@commands.command()
def pack(
    out: Annotated[Path, Option(help="The file to write, such as runs.zip.")],
    results: o.Results = None,
) -> None:
    """Put a folder's records into one archive, for `absa merge` on another machine."""
    from absa_lib.records.archive import write_archive
    from absa_lib.records.store import Store
    from absa_lib.study.study import Study

    o.refuse_to_overwrite(out)
    write_archive(Store(results or Study().folder), out)
    print(f"Wrote {out}.")


@commands.command()
def merge(
    archive: Annotated[Path, Argument(help="A file made by `absa pack`.")],
    results: o.Results = None,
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


@commands.command()
def benchmark(
    out: Annotated[Path, Option(help="A new JSON file.")],
    models: Annotated[str, Option(help="Names joined by commas.")] = "all",
    data: Annotated[str, Option(help="The dataset to time models on, by name or path.")] = "rest14",
    large: Annotated[
        str, Option(help="The dataset to scale up to ten times its size.")
    ] = "twitter",
    models_only: Annotated[bool, Option("--models-only", help="Time nothing else.")] = False,
    prepared: o.Prepared = None,
    device: o.Device = "auto",
    together: o.Together = 0,
) -> None:
    """Time each model, parsing, start-up and growth with the data's size. Run nothing beside it."""
    from absa_lib.files import write_text
    from absa_lib.models import model_names
    from absa_lib.study import benchmark as timing
    from absa_lib.study.compute import Compute
    from absa_lib.study.data_source import DataSource

    o.refuse_to_overwrite(out)
    names, source = model_names(models), DataSource(prepared=prepared)
    seeds = Compute(device, together=together).seeds_together()
    scaled = None if models_only else source.load(source.add(large))
    timings = timing.benchmark(names, source.load(source.add(data)), device, seeds, scaled)
    write_text(out, timings.to_json())
    for table in (timings.throughput(names), timings.task_table(), timings.scale_table()):
        if len(table):
            print(table.to_string(index=False), end="\n\n")
    print(f"Training and prediction are in examples a second. {timings.where()} Wrote {out}.")


def _missing(status: "pd.DataFrame") -> str:
    return (
        f"Missing: {status.missing_to_floor.sum()} to reach every floor, "
        f"{status.missing_to_target.sum()} to reach every target."
    )
