"""A folder of records: `runs/MODEL/DATASET.jsonl`, a run to a line."""

from collections.abc import Iterable, Iterator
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
        for path in sorted(self.folder.glob("runs/*/*.jsonl")):
            yield from _read(path)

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

    def add(self, run: Run, record: Record) -> None:
        """Keep a record, unless the run has one. A reader sees the old file or the new, whole."""
        path = self._path(run)
        with self.lock():
            if self.find(run) is None:
                lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
                write_text(path, "\n".join([*lines, record.to_line(), ""]))

    def _path(self, run: Run) -> Path:
        return self.folder / "runs" / run.setup.model.name / f"{run.dataset}.jsonl"


def _read(path: Path) -> tuple[Record, ...]:
    if not path.exists():
        return ()
    status = path.stat()
    return _parse(path, (status.st_ino, status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=512)
def _parse(path: Path, _state: tuple[int, ...]) -> tuple[Record, ...]:
    records = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            if line.strip():
                records.append(Record.from_line(line))
        except AbsaError as error:
            raise AbsaError(f"{path}, line {number}: {error}") from error
        except (ValueError, TypeError, KeyError) as error:
            raise AbsaError(
                f"{path}, line {number} is no run record. Mend or delete it."
            ) from error
    return tuple(records)
