"""Finding methods: in methods/, through other packages' entry points, and by path."""

import inspect
import logging
import pkgutil
import sys
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType

from textgan_bench.core.errors import InputError, unknown
from textgan_bench.core.method import Method
from textgan_bench.core.source import METHODS_PACKAGE, code_digest

log = logging.getLogger(__name__)


class Registry:
    def __init__(self) -> None:
        self.methods: dict[str, type[Method]] = {}
        self.broken: dict[str, str] = {}  # the error of each plugin that failed to import

    def add(self, source: str, load: Callable[[], object]) -> None:
        try:
            found = _methods_in(load())
        except Exception as error:
            self.broken[source] = f"{type(error).__name__}: {error}"
            log.warning("The plugin %s failed to import. %s", source, self.broken[source])
            return
        for method in found:
            self.refuse_clash(method)
            self.methods[method.name] = method

    def refuse_clash(self, method: type[Method]) -> None:
        for name in (method.name, *method.aliases):
            other = self.get(name)
            if other and _origin(other) != _origin(method):
                raise InputError(
                    f"Two methods are named {name!r}: in {_origin(other)} and {_origin(method)}."
                )

    def get(self, name: str) -> type[Method] | None:
        known = {
            alias.lower(): method
            for method in self.methods.values()
            for alias in (method.name, *method.aliases)
        }
        return known.get(name.lower())


@cache
def registry() -> Registry:
    found = Registry()
    for module in pkgutil.iter_modules(import_module(METHODS_PACKAGE).__path__):
        found.add(f"methods/{module.name}.py", partial(import_module, f"{METHODS_PACKAGE}.{module.name}"))
    for entry in entry_points(group=METHODS_PACKAGE):
        found.add(entry.value, entry.load)
    return found


def find_methods(reference: str) -> list[type[Method]]:
    """The method with this id or alias, or every method in this .py file."""
    if not reference.endswith(".py"):
        if method := registry().get(reference):
            return [method]
        raise unknown("method", reference, registry().methods)
    path = Path(reference).expanduser().resolve()
    if not path.is_file():
        raise InputError(f"There is no file {reference}.")
    try:
        found = _methods_in(_import_file(path))
    except Exception as error:
        raise InputError(f"{reference} failed to import. {type(error).__name__}: {error}") from error
    if not found:
        raise InputError(f"{reference} holds no method: a subclass of Method with a `name`.")
    for method in found:
        registry().refuse_clash(method)
    return found


@cache
def digest_of(method: type[Method]) -> str:
    """Taken when the method is found, so that it describes the code that runs and not a later edit."""
    return code_digest(Path(inspect.getfile(method)))


def _origin(method: type[Method]) -> str:
    return f"{Path(inspect.getfile(method)).resolve()} ({method.__qualname__})"


def _methods_in(source: object) -> list[type[Method]]:
    """A module's own methods, or the one class that an entry point names."""
    candidates = [source]
    if isinstance(source, ModuleType):
        candidates = [
            one for one in vars(source).values() if getattr(one, "__module__", "") == source.__name__
        ]
    found = [
        one for one in candidates if isinstance(one, type) and issubclass(one, Method) and "name" in vars(one)
    ]
    for method in found:
        if inspect.isabstract(method):
            raise TypeError(f"{method.__name__} lacks {' and '.join(sorted(method.__abstractmethods__))}")
        digest_of(method)
    return list(dict.fromkeys(found))


def _import_file(path: Path) -> ModuleType:
    """As part of a package made of its folder. Its name follows the code, so an edit loads afresh."""
    package = ModuleType(f"textgan_bench_plugin_{code_digest(path)[:12]}")
    package.__path__ = [str(path.parent)]
    sys.modules.setdefault(package.__name__, package)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    return import_module(f"{package.__name__}.{path.stem}")
