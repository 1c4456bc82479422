"""The .NET methods that PowerShell scripts use on strings, lists and the environment."""

from typing import TYPE_CHECKING

from gfxmatrix.model.text import Text
from gfxmatrix.model.trace import Word
from gfxmatrix.read_ci.evaluate.operations import apply
from gfxmatrix.read_ci.syntax import Operation, Variable
from gfxmatrix.read_ci.values import OPAQUE, Value, as_list, as_text

if TYPE_CHECKING:
    from gfxmatrix.read_ci.evaluate.machine import Machine

_ON_TEXT = {
    "replace": "replace",
    "split": "split",
    "tolower": "lower",
    "toupper": "upper",
    "tostring": "concat",
    "tolowerinvariant": "lower",
    "toupperinvariant": "upper",
    "substring": "slice",
    "startswith": "starts-with",
    "endswith": "ends-with",
    "contains": "contains",
}


def call_method(machine: "Machine", operation: Operation, operands: list[Value]) -> Value:
    owner, written, *arguments = operands
    name, first = as_text(written).chars.lower(), arguments[0] if arguments else None
    if isinstance(owner, Text) and owner.chars.startswith("[") and owner.chars.endswith("]"):
        return _static(machine, operation, name, arguments)
    if isinstance(owner, dict) and name in ("containskey", "contains"):
        return apply("has-item", apply("keys", owner), first)
    if isinstance(owner, dict) and name == "getenumerator":
        return tuple({"key": Text(key), "name": Text(key), "value": value} for key, value in owner.items())
    if name in ("add", "addrange") and isinstance(holder := operation.operands[0], Variable):
        added = apply("store", owner, *arguments) if isinstance(owner, dict) else as_list(owner) + as_list(first)
        machine.set(holder.name, added)
        return None
    if name in ("trim", "trimstart", "trimend"):
        if isinstance(owner, tuple):
            return tuple(apply("trim", item) for item in owner)
        chars = "".join(as_text(argument).chars for argument in arguments) or None
        return as_text(owner).strip("" if name == "trimend" else chars, "" if name == "trimstart" else chars)
    if name in _ON_TEXT:
        return apply(_ON_TEXT[name], owner, *([] if name == "tostring" else arguments))
    return _unknown(machine, operation, name, arguments)


def _static(machine: "Machine", operation: Operation, name: str, arguments: list[Value]) -> Value:
    first, second, *_ = (*arguments, None, None)
    variable = as_text(first)
    if name == "getenvironmentvariable" and variable.known:
        return machine.get(variable.chars)
    if name == "setenvironmentvariable" and variable.known:
        machine.set(variable.chars, second, variable.span, export=True)
        return None
    if name in ("isnullorempty", "isnullorwhitespace"):
        return apply("not", apply("trim", first))
    if name == "join":
        return apply("join", apply("flatten", *arguments[1:]), first)
    if name == "combine":
        return apply("join", tuple(arguments), Text("/"))
    return _unknown(machine, operation, name, arguments)


def _unknown(machine: "Machine", operation: Operation, name: str, arguments: list[Value]) -> Value:
    """Recorded, since it may be a download or a wait with a time limit."""
    texts = [Text.at(f".{name}", operation.span), *map(as_text, arguments)]
    machine.record(f".{name}", [Word(text, text) for text in texts])
    return OPAQUE
