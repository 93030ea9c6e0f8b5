"""Errors that reach the user as one message."""

from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from importlib.util import find_spec
from reprlib import Repr
from typing import TYPE_CHECKING, Any, get_args

if TYPE_CHECKING:
    from pydantic import BaseModel


class InputError(ValueError):
    """Something that the user gave is wrong. Commands print the message and exit with 2."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a mistyped name, with the nearest right one."""
    choices = sorted(known)
    nearest = get_close_matches(name.lower(), choices, n=1)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(choices) or 'none'}."
    return InputError(f"Unknown {kind} {name!r}. {hint}")


def require_choice(kind: str, value: object, choices: Collection[str]) -> None:
    """Raise an InputError unless the value is one of the choices."""
    if value not in choices:
        raise unknown(kind, str(value), choices)


def require_extra(feature: str, extra: str, packages: Iterable[str]) -> None:
    """Raise an InputError unless the packages of this optional extra are installed."""
    if not all(map(find_spec, packages)):
        raise InputError(f'{feature} needs an extra: pip install "textgan-bench[{extra}]".')


def validated[Model: "BaseModel"](model: type[Model], values: Mapping[str, Any], where: str) -> Model:
    """Build a pydantic model from the user's values, or say which one is wrong."""
    from pydantic import ValidationError

    try:
        return model.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
    path = [str(part) for part in problem["loc"]]
    if problem["type"] == "extra_forbidden":
        raise InputError(f"{where}: {unknown('key', path[-1], _keys_at(model, path[:-1]))}")
    reason = problem["msg"].removeprefix("Value error, ")
    if not path:
        raise InputError(f"{where}: {reason}")
    if problem["type"] == "missing":
        raise InputError(f"{where}: the key {'.'.join(path)} is missing.")
    value = Repr(maxlevel=2, maxstring=100, maxother=100).repr(problem["input"])
    raise InputError(f"{where}: {'.'.join(path)} cannot be {value}. {reason}.")


def _keys_at(annotation: Any, path: list[str]) -> list[str]:
    """The keys of the model that `path` leads to, through any lists, dicts and unions on the way."""
    fields = getattr(annotation, "model_fields", None)
    if fields is None:
        return [key for inner in get_args(annotation) for key in _keys_at(inner, path)]
    for depth, part in enumerate(path):
        if part in fields:
            return _keys_at(fields[part].annotation, path[depth + 1 :])
    return list(fields)
