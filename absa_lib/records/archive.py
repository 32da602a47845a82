"""A folder's records as one zip file, to carry from the machine that made them."""

import zipfile
import zlib
from pathlib import Path

from absa_lib.errors import AbsaError
from absa_lib.files import atomic
from absa_lib.records.record import Record
from absa_lib.records.store import Store, parse_lines

LARGEST = 200_000_000
"""Bytes of records, unpacked: ten times the whole study's."""


def write_archive(store: Store, path: Path) -> None:
    if not (files := store.files()):
        raise AbsaError(f"{store.folder} holds no run records.")
    with atomic(path) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            archive.write(file, file.relative_to(store.folder))


def read_archive(path: Path) -> list[Record]:
    """The records of every `.jsonl` member. Nothing is unpacked to disk."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [one for one in archive.infolist() if one.filename.endswith(".jsonl")]
            if sum(member.file_size for member in members) > LARGEST:
                raise AbsaError(f"{path} holds over {LARGEST // 10**6} MB of records.")
            records = [
                record
                for member in members
                for record in parse_lines(archive.read(member), f"{path}: {member.filename}")
            ]
    except (zipfile.BadZipFile, zlib.error) as error:
        raise AbsaError(f"{path} is damaged, or was not made by `absa pack`.") from error
    if not records:
        raise AbsaError(f"{path} holds no run records.")
    return records
