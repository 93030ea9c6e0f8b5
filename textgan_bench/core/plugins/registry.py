"""Finding methods, tasks and metrics: built in, through other packages' entry points, and by path."""

import inspect
import logging
import pkgutil
import sys
import traceback
from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib import import_module, invalidate_caches
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType

from textgan_bench.core.errors import InputError, unknown
from textgan_bench.core.plugins.base import Plugin
from textgan_bench.core.plugins.live_code import has_file
from textgan_bench.core.plugins.source import digest, is_built_in, plugin_sources, sources

log = logging.getLogger(__name__)


class Registry[Kind: Plugin]:
    """The built-in and installed plugins of one kind."""

    def __init__(self, kind: type[Kind]) -> None:
        self.kind, self.noun = kind, kind.__name__.lower()
        self.plugins: dict[str, type[Kind]] = {}
        self.broken: dict[str, str] = {}  # the error of each plugin that failed to import
        self._by_alias: dict[str, type[Kind]] = {}

    def add(self, source: str, load: Callable[[], object], may_be_empty: bool = False) -> None:
        try:
            found = _plugins_in(load(), self.kind)
            if not found and not may_be_empty:
                raise TypeError(f"it {_no_plugin_message(self.kind)}")
        except (Exception, SystemExit) as error:
            self.broken[source] = describe_error(error)
            log.warning("The plugin %s failed to import. %s", source, self.broken[source])
            return
        for plugin in found:
            self.refuse_clash(plugin)
            self.plugins[plugin.name] = plugin
            self._by_alias |= {alias.lower(): plugin for alias in (plugin.name, *plugin.aliases)}

    def refuse_clash(self, plugin: type[Kind]) -> None:
        for name in (plugin.name, *plugin.aliases):
            other = self.get(name)
            if other and _origin(other) != _origin(plugin):
                raise InputError(
                    f"Two {self.noun}s are named {name!r}: in {_origin(other)} and {_origin(plugin)}."
                )

    def get(self, name: str) -> type[Kind] | None:
        return self._by_alias.get(name.lower())


def registry[Kind: Plugin](kind: type[Kind]) -> Registry[Kind]:
    return discover(kind)


@cache
def discover(kind: type[Plugin]) -> Registry:
    """Import the kind's own package, such as `textgan_bench.tasks`, and the entry points of that name."""
    found = Registry(kind)
    package = f"textgan_bench.{found.noun}s"
    for module in pkgutil.iter_modules(import_module(package).__path__):
        if module.name not in getattr(sys.modules[package], "NOT_PLUGINS", ()):
            source = f"{found.noun}s/{module.name}{'' if module.ispkg else '.py'}"
            found.add(source, partial(import_module, f"{package}.{module.name}"), may_be_empty=True)
    for entry in entry_points(group=package):
        found.add(entry.value, entry.load)
    return found


def find[Kind: Plugin](kind: type[Kind], reference: str) -> list[type[Kind]]:
    """The plugin with this id or alias, or every one of this kind in this .py file."""
    if not reference.endswith(".py"):
        if plugin := registry(kind).get(reference):
            return [plugin]
        raise unknown(registry(kind).noun, reference, registry(kind).plugins)
    if found := in_file(kind, reference):
        return found
    raise InputError(f"{reference} {_no_plugin_message(kind)}")


def checked_class[Kind: Plugin](kind: type[Kind], plugin: object) -> type[Kind]:
    """Check a plugin class that was passed in from Python, and return the class to use."""
    if not (isinstance(plugin, type) and issubclass(plugin, kind) and "name" in vars(plugin)):
        raise InputError(
            f"{plugin!r} is no {registry(kind).noun}: a subclass of {kind.__name__} with a `name`."
        )
    try:
        plugin.check_declaration()
    except TypeError as error:
        raise InputError(f"{error}.") from None
    registry(kind).refuse_clash(plugin)
    if has_file(plugin):
        return plugin
    # Identities are cached by class, and a notebook's globals may have changed since the last call.
    members = {"name": plugin.name, "__module__": plugin.__module__, "__doc__": plugin.__doc__}
    return type(plugin.__name__, (plugin,), members)


def references[Kind: Plugin](kind: type[Kind], plugins: object) -> tuple[str | type[Kind], ...]:
    """One or several ids, paths or classes from a Python caller, as a tuple of strings and classes."""
    several = [plugins] if isinstance(plugins, str) or not isinstance(plugins, Iterable) else plugins
    return tuple(str(one) if isinstance(one, str | Path) else checked_class(kind, one) for one in several)


def in_file[Kind: Plugin](kind: type[Kind], reference: str) -> list[type[Kind]]:
    """The plugins of this kind that a .py file defines, if any."""
    path = Path(reference).expanduser().resolve()
    if not path.is_file():
        raise InputError(f"There is no file {reference}.")
    if "." in path.stem:
        raise InputError(f"Python cannot import {reference}: leave the dots out of {path.stem!r}.")
    try:
        found = _plugins_in(_import_file(path), kind)
    except (Exception, SystemExit) as error:
        raise InputError(f"{reference} failed to import. {describe_error(error, path.parent)}") from error
    for plugin in found:
        registry(kind).refuse_clash(plugin)
    return found


def describe_error(error: BaseException, folder: Path | None = None) -> str:
    """An error in one line, with the file and line of its last frame in `folder`."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).parent == folder]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {' '.join(str(error).split())}{place}"


def _no_plugin_message(kind: type[Plugin]) -> str:
    return f"holds no {kind.__name__.lower()}: a subclass of {kind.__name__} with a `name`."


def _origin(plugin: type[Plugin]) -> str:
    place = Path(inspect.getfile(plugin)).resolve() if has_file(plugin) else plugin.__module__
    return f"{place} ({plugin.__qualname__})"


def _plugins_in[Kind: Plugin](source: object, kind: type[Kind]) -> list[type[Kind]]:
    """The plugins that a module or its submodules define, or the one class that an entry point names."""
    candidates = [source]
    if isinstance(source, ModuleType):
        prefix = f"{source.__name__}."
        candidates = [
            one for one in vars(source).values() if f"{getattr(one, '__module__', '')}.".startswith(prefix)
        ]
    found = [one for one in candidates if isinstance(one, type) and issubclass(one, kind)]
    found = [one for one in dict.fromkeys(found) if "name" in vars(one)]
    for plugin in found:
        plugin.check_declaration()
        if not is_built_in(plugin):
            plugin_sources(plugin)  # cache it now, since the file may be edited while this code runs
    return found


def _import_file(path: Path) -> ModuleType:
    """Import a file as part of a package made of its folder. An edited file gets a new package name."""
    package = ModuleType(f"textgan_bench_plugin_{digest([str(path), *sources(path).values()])[:12]}")
    package.__path__ = [str(path.parent)]
    if sys.modules.setdefault(package.__name__, package) is package:
        _unload_local_imports(path)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    # Python trusts its bytecode after an edit that keeps a file's size and falls in the same second.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        return import_module(f"{package.__name__}.{path.stem}")
    finally:
        sys.dont_write_bytecode = before


def _unload_local_imports(path: Path) -> None:
    """Drop the modules that a plugin imports from its folder, so that a notebook sees edits to them."""
    invalidate_caches()
    for file in sources(path):
        if file.is_relative_to(path.parent):
            name = ".".join(file.relative_to(path.parent).with_suffix("").parts).removesuffix(".__init__")
            loaded = getattr(sys.modules.get(name), "__file__", None)
            if loaded and Path(loaded).resolve() == file:
                del sys.modules[name]
