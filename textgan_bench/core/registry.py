"""Finding methods: in methods/, through other packages' entry points, and by path."""

import inspect
import logging
import pkgutil
import sys
import traceback
from collections.abc import Callable
from functools import cache, partial
from hashlib import sha256
from importlib import import_module, invalidate_caches
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType

from textgan_bench.core.errors import InputError, unknown
from textgan_bench.core.method import Method
from textgan_bench.core.settings import Settings
from textgan_bench.core.source import METHODS_PACKAGE, code_digest, sources

NO_METHOD = "holds no method: a subclass of Method with a `name`."

log = logging.getLogger(__name__)


class Registry:
    def __init__(self) -> None:
        self.methods: dict[str, type[Method]] = {}
        self.broken: dict[str, str] = {}  # the error of each plugin that failed to import

    def add(self, source: str, load: Callable[[], object], may_be_empty: bool = False) -> None:
        try:
            found = _methods_in(load())
            if not found and not may_be_empty:
                raise TypeError(f"it {NO_METHOD}")
        except (Exception, SystemExit) as error:
            self.broken[source] = described(error)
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
        load = partial(import_module, f"{METHODS_PACKAGE}.{module.name}")
        found.add(f"methods/{module.name}.py", load, may_be_empty=True)  # it may hold shared parts alone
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
    if "." in path.stem:
        raise InputError(f"Python cannot import {reference}: leave the dots out of {path.stem!r}.")
    try:
        found = _methods_in(_import_file(path))
    except (Exception, SystemExit) as error:
        raise InputError(f"{reference} failed to import. {described(error, path.parent)}") from error
    if not found:
        raise InputError(f"{reference} {NO_METHOD}")
    for method in found:
        registry().refuse_clash(method)
    return found


@cache
def digest_of(method: type[Method]) -> str:
    """Taken when the method is found, so that it describes the code that runs and not a later edit."""
    lineage = [kind for kind in method.__mro__ if issubclass(kind, Method) and kind is not Method]
    return code_digest(*(Path(inspect.getfile(kind)) for kind in lineage))


def described(error: BaseException, folder: Path | None = None) -> str:
    """An error in one line, with the last place in the plugin's folder that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).parent == folder]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {' '.join(str(error).split())}{place}"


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
        if not (isinstance(method.Settings, type) and issubclass(method.Settings, Settings)):
            raise TypeError(f"{method.__name__}.Settings must be a subclass of textgan_bench.Settings")
        if not (isinstance(method.name, str) and method.name) or isinstance(method.aliases, str):
            raise TypeError(f"{method.__name__} needs a string as its name, and a tuple as its aliases")
        digest_of(method)
    return list(dict.fromkeys(found))


def _import_file(path: Path) -> ModuleType:
    """As part of a package made of its folder. Its name follows the code, so an edit loads afresh."""
    key = sha256(f"{path} {code_digest(path)}".encode()).hexdigest()
    package = ModuleType(f"textgan_bench_plugin_{key[:12]}")
    package.__path__ = [str(path.parent)]
    if sys.modules.setdefault(package.__name__, package) is package:
        _forget_neighbours(path)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    # Python trusts its bytecode after an edit that keeps a file's size and falls in the same second.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        return import_module(f"{package.__name__}.{path.stem}")
    finally:
        sys.dont_write_bytecode = before


def _forget_neighbours(path: Path) -> None:
    """In a notebook, `import helper` would go on giving the module from before an edit."""
    invalidate_caches()
    for file in sources(path):
        if file.is_relative_to(path.parent):
            name = ".".join(file.relative_to(path.parent).with_suffix("").parts).removesuffix(".__init__")
            loaded = getattr(sys.modules.get(name), "__file__", None)
            if loaded and Path(loaded).resolve() == file:
                del sys.modules[name]
