"""Check what papermill passed to a notebook. Papermill itself only warns of a mistyped name."""

import ast
from contextlib import suppress
from typing import Any

import yaml

from absa_lib.errors import AbsaError, unknown

INJECTED = "# Parameters\n"
"""How papermill starts the cell that it adds after the parameters cell."""


def check_parameters(namespace: dict[str, Any]) -> None:
    """Refuse an unknown name or a value of the wrong type. Call it with the notebook's globals.

    Papermill leaves `false` and `{depth: 2}` as text, which is read here as the default's type.
    """
    history: list[str] = namespace.get("In", [])  # IPython's: the cells run so far, this one last
    if len(history) < 3 or not history[-2].startswith(INJECTED):
        return
    defaults = _assigned(history[-3])
    for name in _assigned(history[-2]):
        if name not in defaults:
            raise unknown("parameter", name, defaults)
        default = eval(ast.unparse(defaults[name]), namespace)  # the notebook's own code
        namespace[name] = _converted(name, namespace[name], type(default))


def _assigned(cell: str) -> dict[str, ast.expr]:
    return {
        target.id: statement.value
        for statement in ast.parse(cell).body
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value
        for target in getattr(statement, "targets", None) or [statement.target]  # type: ignore[union-attr]
        if isinstance(target, ast.Name)
    }


def _converted(name: str, value: object, kind: type) -> object:
    if kind is type(None):
        return value
    if kind is str and type(value) in (int, float):
        return str(value)
    if kind is not str and isinstance(value, str):
        with suppress(yaml.YAMLError):
            value = yaml.safe_load(value)
    if type(value) is not kind and (kind, type(value)) != (float, int):
        raise AbsaError(f"The parameter {name} must be of type {kind.__name__}, not {value!r}.")
    return value
