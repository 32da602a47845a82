"""Execute the notebooks and build the book. No benchmark is read or trained on."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import papermill
from joblib import Parallel, cpu_count, delayed
from tqdm import tqdm
from traitlets.config import Config

from absa_lib.errors import AbsaError
from absa_lib.models import LIBRARY, PAPERS, get_model
from absa_lib.study.project import RESULTS
from absa_lib.study.readme import update_readme
from absa_lib.study.study import Study

MODEL_PAGE = "model.ipynb"
"""It is executed once for each model that has no chapter of its own."""
MOST_KERNELS = 4
"""At once. Each may take a gigabyte."""

Parameters = Mapping[str, object]


def build(root: Path, results: Path | None = None) -> Path:
    """Build from the checkout's own results, or from another study's. Return the front page."""
    study = Study(results or root / RESULTS)
    with study.store.lock():
        study.write_summary()
        study.write_tables()
    if study.folder.resolve() == (root / RESULTS).resolve():
        update_readme(root / "README.md", study)

    # Otherwise a `python3` kernel in the user's home would win over this environment's.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    executed = root / "book" / "executed"
    shutil.rmtree(executed, ignore_errors=True)
    (executed / "models").mkdir(parents=True)
    # The notebooks that have no `train` always train, on the sample, and into `out`.
    parameters = {
        "train": False,
        "results": os.path.relpath(study.folder, root),
        "out": os.path.relpath(executed / "sample-runs", root),
    }
    pages = [
        delayed(execute)(notebook, executed / notebook.name, parameters, root)
        for notebook in sorted((root / "notebooks").glob("*.ipynb"))
        if notebook.name != MODEL_PAGE
    ]
    if (root / "notebooks" / MODEL_PAGE).exists():
        baselines = (name for name in LIBRARY if name not in PAPERS)
        pages += [delayed(model_page)(name, executed, parameters, root) for name in baselines]
    done = Parallel(min(cpu_count(), MOST_KERNELS), return_as="generator_unordered")(pages)
    for _ in tqdm(done, "Executing notebooks", len(pages), unit="page"):
        pass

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


def model_page(model: str, executed: Path, parameters: Parameters, root: Path) -> None:
    page, notebook = executed / "models" / f"{model}.ipynb", root / "notebooks" / MODEL_PAGE
    execute(notebook, page, {**parameters, "model": model}, root, get_model(model).title)


def execute(
    notebook: Path, output: Path, parameters: Parameters, root: Path, title: str = ""
) -> None:
    """Run a notebook with those of the parameters that it has. A title replaces its first cell."""
    declared = papermill.inspect_notebook(notebook)
    passed = {name: value for name, value in parameters.items() if name in declared}
    try:
        with TemporaryDirectory() as sockets:
            # Kernels that start together can pick the same port, so each talks through files.
            own = {"transport": "ipc", "ip": f"{sockets}/kernel"} if os.name == "posix" else {}
            options = {"cwd": root, "progress_bar": False, "config": Config(KernelManager=own)}
            done = papermill.execute_notebook(notebook, output, passed, **options)
    except papermill.PapermillExecutionError as error:
        raise AbsaError(
            f"{notebook.name} failed at In [{error.exec_count}]: {error.ename}: {error.evalue} "
            f"(see {output})"
        ) from error
    if title:
        done.cells[0].source = f"# {title}"
    for cell in done.cells:
        if "injected-parameters" in cell.metadata.tags:
            cell.metadata.tags.append("remove-cell")
    nbformat.write(done, output)
