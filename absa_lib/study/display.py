"""How a notebook shows things, alike in JupyterLab and in the book."""

import inspect
from textwrap import dedent
from typing import Any

import pandas as pd
from IPython import get_ipython
from IPython.display import HTML, Markdown, display

from absa_lib.analysis.style import use_style
from absa_lib.study.parameters import check_parameters


def start(namespace: dict[str, Any]) -> None:
    """A notebook's first call, with its `globals()`, in the cell after its parameters."""
    check_parameters(namespace)
    get_ipython().run_line_magic("matplotlib", "inline")
    use_style()


def say(*paragraphs: str) -> None:
    """Show Markdown. It must hold none of a reader's own text, which belongs in a table."""
    if any(paragraphs):
        display(Markdown("\n\n".join(paragraphs)))


def show_table(table: pd.DataFrame) -> None:
    """Every cell stays text, for the browser and for MathJax."""
    if table.empty:
        say("*The runs or data for this table are missing.*")
    else:
        classes = ["absa", "tex2jax_ignore", "mathjax_ignore"]
        display(HTML(table.to_html(index=False, border=0, classes=classes, justify="left")))


def show_code(*definitions: Any) -> None:
    """The library's own source, so that a chapter cannot drift from it."""
    source = "\n\n".join(dedent(inspect.getsource(definition)) for definition in definitions)
    say(f"```python\n{source}```")
