"""The code of a class that no file holds, as in a notebook, read from the class itself."""

import dis
import sys
from contextlib import suppress
from types import CodeType, FunctionType


def has_file(cls: type) -> bool:
    """Whether other processes can import the class from a file. That rules out scripts and notebooks."""
    return cls.__module__ != "__main__" and bool(getattr(sys.modules.get(cls.__module__), "__file__", None))


def live_code(cls: type) -> tuple[str, list[type]]:
    """A text form of the class's bytecode and constants, and of what it uses from its own module.

    Also returns the classes of other modules that it names.
    """
    seen: set[int] = set()
    foreign: list[type] = []

    def describe(value: object) -> object:
        match value:
            case str() | bytes() | int() | float() | None:
                return value
            case tuple() | list():
                return [describe(item) for item in value]
            case set() | frozenset():
                return sorted(repr(describe(item)) for item in value)
            case dict():
                return [describe(item) for item in value.items()]
            case slice():
                return repr(value)
            case staticmethod() | classmethod():
                return describe(value.__func__)
            case property():
                return describe([value.fget, value.fset])
            case CodeType():
                steps = dis.get_instructions(value)
                return [(step.opname, describe(step.argval)) for step in steps if step.opname != "NOP"]
            case type() | FunctionType() if value.__module__ == cls.__module__ and id(value) not in seen:
                seen.add(id(value))
                return describe(_parts_of_class(value) if isinstance(value, type) else _parts_of(value))
            case type() if value.__module__ != cls.__module__:
                foreign.append(value)
        if wrapped := getattr(value, "__dict__", {}).get("__wrapped__"):  # under a decorator
            return describe(wrapped)
        return value.__name__ if isinstance(value, type | FunctionType) else None

    return repr(describe(cls)), foreign


def _parts_of_class(cls: type) -> list[object]:
    """Without Python's own entries and those that repeat a base's, which another process's copy may lack."""
    members = {
        name: value
        for name, value in sorted(vars(cls).items())
        if not name.startswith(("__annotate", "_abc_"))
        and (isinstance(value, FunctionType) or not name.startswith("__"))
        and not any(vars(base).get(name, cls) is value for base in cls.__bases__)
    }
    return [cls.__bases__, members]


def _parts_of(function: FunctionType) -> list[object]:
    used = {name: function.__globals__.get(name) for name in sorted(_global_names(function.__code__))}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not yet assigned
            used[name] = cell.cell_contents
    return [function.__code__, function.__defaults__, function.__kwdefaults__ or None, used]


def _global_names(code: CodeType) -> set[str]:
    names = {step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"}
    return names.union(*(_global_names(inner) for inner in code.co_consts if isinstance(inner, CodeType)))
