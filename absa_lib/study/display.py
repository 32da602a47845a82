"""How a notebook shows things, alike in JupyterLab and in the book."""

import inspect
import re
import sys
from collections.abc import Mapping
from html import escape
from textwrap import dedent
from typing import Any
from urllib.parse import quote

import pandas as pd
from IPython import get_ipython
from IPython.display import HTML, Markdown, display

from absa_lib.analysis.style import use_style
from absa_lib.study.parameters import check_parameters

PROSE = re.compile(
    r"^    (source|departures|compared|investigation) = .*\n( {8}.*\n)*( {4}\)\n)?", re.MULTILINE
)
"""A model's attributes that hold sentences, as ruff lays them out."""


def start(namespace: dict[str, Any]) -> None:
    """A notebook's first call, with its `globals()`, in the cell after its parameters."""
    check_parameters(namespace)
    get_ipython().run_line_magic("matplotlib", "inline")
    use_style()


def say(*paragraphs: str) -> None:
    """Show Markdown. It must hold none of a reader's own text, which belongs in a table."""
    if any(paragraphs):
        display(Markdown("\n\n".join(paragraphs)))


def show_table(table: pd.DataFrame, folded_under: str = "") -> None:
    """Every cell stays text, for the browser and for MathJax."""
    if table.empty:
        say("*The runs or data for this table are missing.*")
    else:
        classes = ["absa", "tex2jax_ignore", "mathjax_ignore"]
        html = table.to_html(index=False, border=0, classes=classes, justify="left")
        if folded_under:
            html = f"<details><summary>{escape(folded_under)}</summary>{html}</details>"
        display(HTML(html))


def offer_files(files: Mapping[str, str]) -> None:
    """Links that hold the files themselves, so that they work wherever the page is read."""
    links = (
        f'<a download="{escape(name)}" href="data:text/plain;charset=utf-8,{quote(text)}">'
        f"{escape(name)}</a>"
        for name, text in files.items()
    )
    display(HTML(f"<p>Download: {', '.join(links)}</p>"))


def show_model(model: type) -> None:
    """A model's file from its first definition on, less the prose that its page has already."""
    source = inspect.getsource(sys.modules[model.__module__])
    definitions = PROSE.sub("", source.partition("\n\n\n")[2])
    say(f"```python\n{definitions}```")


def show_code(*definitions: Any) -> None:
    """The library's own source, so that a chapter cannot drift from it."""
    source = "\n\n".join(dedent(inspect.getsource(definition)) for definition in definitions)
    say(f"```python\n{source}```")
