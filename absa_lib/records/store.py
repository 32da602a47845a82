"""A folder of records: `runs/MODEL/DATASET.jsonl`, a run to a line."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from filelock import FileLock

from absa_lib.errors import AbsaError
from absa_lib.files import write_text
from absa_lib.records.record import Record
from absa_lib.records.run import Run


@dataclass(frozen=True)
class Store:
    folder: Path

    def __iter__(self) -> Iterator[Record]:
        for path in self.files():
            yield from _read(path)

    def files(self) -> list[Path]:
        return sorted(self.folder.glob("runs/*/*.jsonl"))

    def find(self, run: Run) -> Record | None:
        return next(filter(run.matches, _read(self._path(run))), None)

    def missing(self, runs: Iterable[Run]) -> list[Run]:
        return [run for run in runs if self.find(run) is None]

    def lock(self) -> FileLock:
        """Held while the records, or a file derived from them, are rewritten."""
        (self.folder / "runs").mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / "runs" / ".lock")

    def prepare_folder(self) -> None:
        """Fail before any training if records could not be kept."""
        try:
            with self.lock():
                pass
        except OSError as error:
            raise AbsaError(f"Cannot write to {self.folder}: {error.strerror}.") from error

    def add(self, records: Mapping[Run, Record]) -> int:
        """Keep the records of runs that have none, and return how many those were.

        A reader sees each file as it was or as it will be, whole.
        """
        with self.lock():
            new = defaultdict(list)
            for run in self.missing(records):
                new[self._path(run)].append(records[run].to_line())
            for path, lines in new.items():
                old = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
                write_text(path, "\n".join([*old, *lines, ""]))
        return sum(map(len, new.values()))

    def _path(self, run: Run) -> Path:
        return self.folder / "runs" / run.setup.model.name / f"{run.dataset}.jsonl"


def _read(path: Path) -> tuple[Record, ...]:
    if not path.exists():
        return ()
    status = path.stat()
    return _parse(path, (status.st_ino, status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=512)
def _parse(path: Path, _state: tuple[int, ...]) -> tuple[Record, ...]:
    return parse_lines(path.read_bytes(), str(path))


def parse_lines(content: bytes, source: str) -> tuple[Record, ...]:
    records = []
    for number, line in enumerate(content.splitlines(), 1):
        try:
            if line.strip():
                records.append(Record.from_line(line))
        except AbsaError as error:
            raise AbsaError(f"{source}, line {number}: {error}") from error
        except (ValueError, TypeError, KeyError) as error:
            raise AbsaError(
                f"{source}, line {number} is no run record. Mend or delete it."
            ) from error
    return tuple(records)
