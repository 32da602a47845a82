"""Predict a file of any length, a chunk of rows at a time."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, count, islice
from pathlib import Path
from typing import TextIO

from absa_lib.data.examples import LABELS, Example
from absa_lib.data.formats.table import Row, Table
from absa_lib.data.locate import Columns, mentions
from absa_lib.errors import AbsaError, ExampleError, warn
from absa_lib.models.registry import in_library
from absa_lib.predicting.classifier import Classifier

OK = "ok"
ANSWER = ["prediction", *(f"p_{label}" for label in LABELS), "status"]
MENTION = ["aspect", "start", "end"]

CHUNK_CHARACTERS = 100_000
"""About a thousand sentences."""
CHUNKS_ALONE = 4
"""A file of no more chunks is done before other processes could start."""
MOST_WORKERS = 4
"""By default. Each holds a parser, of about a gigabyte."""

Line = tuple[list[str], Example | str]
"""The cells of an output row so far, and its example or why it has none."""


def output_header(table: Table, aspects: Sequence[str]) -> list[str]:
    """The input's columns, then ours. One of ours whose name is taken gets a number."""
    header = list(table.header)
    for name in [*MENTION * bool(aspects), *ANSWER]:
        names = chain([name], (f"{name}_{n}" for n in count(2)))
        taken = {column.strip().casefold() for column in header}
        header.append(next(one for one in names if one not in taken))
        if header[-1] != name:
            warn(f"{table.path} has a column {name!r} already, so ours is {header[-1]!r}.")
    return header


def find_lines(table: Table, aspects: Sequence[str] = ()) -> Iterator[Line]:
    """One for each input row, or for each mention of `aspects`."""
    text = table.required("text")
    return _mentions(table, text, aspects) if aspects else _examples(table)


def answer_lines(
    classifier: Classifier, lines: Iterable[Line], workers: int = 0
) -> Iterator[list[str]]:
    """Each line's cells, followed by its `ANSWER`."""
    chunks = _chunks(lines)
    first = list(islice(chunks, CHUNKS_ALONE + 1))
    if len(first) > CHUNKS_ALONE and (workers := workers or _usual_workers(classifier)) > 1:
        return _in_processes(classifier, chain(first, chunks), workers)
    return (row for chunk in chain(first, chunks) for row in _answered(classifier, chunk))


def write_csv(header: Sequence[str], rows: Iterable[list[str]], file: TextIO) -> Counter[str]:
    """Write rows that end in a status, and count the statuses."""
    # Only this line ending makes the writer quote a cell that holds a bare carriage return.
    writer, statuses = csv.writer(file, lineterminator="\r\n"), Counter[str]()
    writer.writerow(map(inert, header))
    for row in rows:
        writer.writerow(map(inert, row))
        statuses[row[-1]] += 1
    return statuses


def inert(cell: str) -> str:
    """With an apostrophe first, if a spreadsheet could run it as a formula. Numbers are safe."""
    risky = cell.lstrip().startswith(tuple("=+-@")) or cell.startswith(("\t", "\r"))
    number = risky and re.fullmatch(r" *[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)? *", cell)
    return f"'{cell}" if risky and not number else cell


def _examples(table: Table) -> Iterator[Line]:
    if table.column("aspect") is None and table.column("start") is None:
        raise AbsaError(
            f"{table.path} has no aspect column. Name it with --aspect-column, or list the "
            "aspects to look for, as in --aspects food,service."
        )
    columns = Columns.of(table)

    def line(row: Row) -> Line:
        try:
            return row.cells, columns.example(row)
        except ExampleError as error:
            return row.cells, error.reason

    return map(line, table.rows)


def _mentions(table: Table, text: int, aspects: Sequence[str]) -> Iterator[Line]:
    for row in table.rows:
        try:
            if row.fault:
                raise ExampleError(row.fault)
            for aspect, example in mentions(row.cells[text], aspects):
                yield [*row.cells, aspect, str(example.start), str(example.end)], example
        except ExampleError as error:
            yield [*row.cells, *[""] * len(MENTION)], error.reason


def _chunks(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """Neighbouring rows of one text stay together, up to ten times a chunk's size."""
    chunk: list[Line] = []
    size, last = 0, None
    for cells, example in lines:
        text = example.text if isinstance(example, Example) else None
        if size > CHUNK_CHARACTERS * (10 if text and text == last else 1):
            yield chunk
            chunk, size = [], 0
        chunk.append((cells, example))
        size, last = size + 20 + max(len(text or ""), sum(map(len, cells))), text
    if chunk:
        yield chunk


def _answered(classifier: Classifier, chunk: Sequence[Line]) -> list[list[str]]:
    outcomes = iter(classifier.predict_all([e for _, e in chunk if isinstance(e, Example)]))
    rows = []
    for cells, example in chunk:
        outcome = next(outcomes) if isinstance(example, Example) else ExampleError(example)
        if isinstance(outcome, ExampleError):
            rows.append([*cells, *[""] * (len(ANSWER) - 1), outcome.reason])
        else:
            shares = (f"{share:.6f}" for share in outcome.probabilities.values())
            rows.append([*cells, outcome.label, *shares, OK])
    return rows


def _usual_workers(classifier: Classifier) -> int:
    from joblib import cpu_count

    # Another process would not know a model that was defined in this one.
    predictor = classifier.predictor
    alone = predictor.hardware.every_thread or not in_library(type(predictor.model))
    return 1 if alone else min(cpu_count(only_physical_cores=True), MOST_WORKERS)


def _in_processes(
    classifier: Classifier, chunks: Iterable[list[Line]], workers: int
) -> Iterator[list[str]]:
    """No more than two chunks a worker are read ahead, however slowly the rows are taken."""
    from joblib.externals.loky import ProcessPoolExecutor

    opening = (classifier.path.resolve(), classifier.device, tuple(classifier.moved.items()))
    executor = ProcessPoolExecutor(workers, env={"OMP_NUM_THREADS": "1"})
    try:
        futures = (executor.submit(_answered_by_worker, opening, chunk) for chunk in chunks)
        waiting = deque(islice(futures, 2 * workers))
        while waiting:
            rows = waiting.popleft().result()
            waiting.extend(islice(futures, 1))
            yield from rows
    finally:
        executor.shutdown(kill_workers=True)


Opening = tuple[Path, str, tuple[tuple[str, str], ...]]


@cache
def _opened(opening: Opening) -> Classifier:
    path, device, moved = opening
    return Classifier(path, device, **dict(moved))


def _answered_by_worker(opening: Opening, chunk: Sequence[Line]) -> list[list[str]]:
    return _answered(_opened(opening), chunk)
