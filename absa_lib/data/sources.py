"""Public data files: pinned addresses, checksums and downloads."""

import csv
import os
from functools import cache
from pathlib import Path

from absa_lib.errors import AbsaError
from absa_lib.files import cache_folder, file_digest

MANIFEST = Path(__file__).with_name("manifest.tsv")


@cache
def manifest() -> dict[str, dict[str, str]]:
    """Each file's `sha256` and `url`, by its name."""
    with MANIFEST.open(encoding="utf-8") as file:
        return {row["file"]: row for row in csv.DictReader(file, delimiter="\t")}


def fetch(name: str) -> Path:
    """The checked file: from `ABSA_DATA_DIR` if that is set, else downloaded into the cache."""
    source = manifest()[name]
    if folder := os.environ.get("ABSA_DATA_DIR"):
        path = Path(folder, name)
        if not path.is_file():
            raise AbsaError(
                f"{path} is missing. Save {source['url']} there, "
                "or unset ABSA_DATA_DIR to download it."
            )
        if file_digest(path) != source["sha256"]:
            raise AbsaError(f"{path} fails its checksum. Replace it with {source['url']}.")
        return path

    import pooch

    target = cache_folder() / "downloads" / name
    try:
        return Path(pooch.retrieve(source["url"], source["sha256"], target.name, target.parent))
    except ValueError as error:
        raise AbsaError(
            f"The download of {name} from {source['url']} fails its checksum."
        ) from error
    except OSError as error:
        raise AbsaError(
            f"Could not download {name} from {source['url']} ({type(error).__name__}). "
            f"Connect to the internet, or set ABSA_DATA_DIR to a folder that holds {name}. "
            f"{MANIFEST} lists every file and its address."
        ) from error
