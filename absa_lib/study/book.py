"""Execute the notebooks and build the book. No benchmark is read or trained on."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import papermill

from absa_lib.errors import AbsaError
from absa_lib.study.readme import update_readme
from absa_lib.study.study import RESULTS, Study


def build(root: Path, results: Path | None = None) -> Path:
    """Build from the checkout's own results, or from another study's. Return the front page."""
    study = Study(results or root / RESULTS)
    study.write_summary()
    if study.folder.resolve() == (root / RESULTS).resolve():
        update_readme(root / "README.md", study)

    # Otherwise a `python3` kernel in the user's home would win over this environment's.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    executed = root / "book" / "executed"
    shutil.rmtree(executed, ignore_errors=True)
    executed.mkdir()
    parameters = {"train": False, "results": os.path.relpath(study.folder, root)}
    for notebook in sorted((root / "notebooks").glob("*.ipynb")):
        print(f"Executing {notebook.name}", file=sys.stderr)
        execute(notebook, executed / notebook.name, parameters, root)

    # Without --all, rebuilding a broken book succeeds.
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    command += [
        "build",
        "book",
        "--all",
        "--warningiserror",
        "--nitpick",
        "--keep-going",
        "--quiet",
    ]
    if subprocess.run(command, cwd=root, check=False).returncode:
        raise AbsaError("The book did not build cleanly. Jupyter Book's warnings are above.")
    return root / "_build" / "html" / "index.html"


def execute(notebook: Path, output: Path, parameters: dict[str, object], root: Path) -> None:
    """Run a notebook with those of the parameters that it has."""
    declared = papermill.inspect_notebook(notebook)
    passed = {name: value for name, value in parameters.items() if name in declared}
    try:
        done = papermill.execute_notebook(notebook, output, passed, cwd=root, progress_bar=False)
    except papermill.PapermillExecutionError as error:
        raise AbsaError(
            f"{notebook.name} failed at In [{error.exec_count}]: {error.ename}: {error.evalue} "
            f"(see {output})"
        ) from error
    for cell in done.cells:
        if "injected-parameters" in cell.metadata.tags:
            cell.metadata.tags.append("remove-cell")
    nbformat.write(done, output)
