"""What methods, tasks and metrics have in common."""

import inspect
from abc import ABC
from typing import ClassVar


class Plugin(ABC):
    """A class that the registry finds by name. Its docstring's first line describes it in listings."""

    name: ClassVar[str]
    title: ClassVar[str] = ""  # as tables print it; the class's name by default
    aliases: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        """A subclass with a name of its own does not answer to its parent's other names."""
        if "name" in vars(cls) and "aliases" not in vars(cls):
            cls.aliases = ()

    @classmethod
    def check_declaration(cls) -> None:
        """Raise a TypeError if the class is declared wrongly."""
        if inspect.isabstract(cls):
            raise TypeError(f"{cls.__name__} lacks {' and '.join(sorted(cls.__abstractmethods__))}")
        if not (isinstance(cls.name, str) and cls.name) or isinstance(cls.aliases, str):
            raise TypeError(f"{cls.__name__} needs a string as its name, and a tuple as its aliases")


def summary(plugin: type[Plugin]) -> str:
    return (inspect.getdoc(plugin) or "").partition("\n")[0]


def require_one_of(plugin: type[Plugin], attribute: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        raise TypeError(f"{plugin.__name__}.{attribute} cannot be {value!r}. Choose from {choices}")
