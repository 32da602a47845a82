"""Serve MathJax from the environment, so that equations render with no network."""

import sys
from pathlib import Path

from sphinx.application import Sphinx


def setup(app: Sphinx) -> None:
    app.config.html_static_path.append(str(Path(sys.prefix, "lib/mathjax/es5/tex-svg-full.js")))
    app.config.html_static_path.append("_static")
    app.add_css_file("book.css")
