"""Reading the code that decides a plugin's results, without its comments, docstrings and layout."""

import ast
import inspect
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

from textgan_bench.core.plugins.base import Plugin
from textgan_bench.core.plugins.live_code import has_file, live_code

METHODS_PACKAGE = "textgan_bench.methods"


def digest(parts: Iterable[str]) -> str:
    return sha256("\0".join(parts).encode()).hexdigest()


def is_built_in(plugin: type[Plugin]) -> bool:
    return plugin.__module__.startswith("textgan_bench.")


@cache
def plugin_sources(plugin: type[Plugin]) -> dict[Path, str]:
    """The `sources` of a plugin and of its base classes, other than the harness's own."""
    lineage = [
        base
        for base in plugin.__mro__
        if issubclass(base, Plugin) and (not is_built_in(base) or base.__module__.startswith(METHODS_PACKAGE))
    ]
    codes = sources(*(Path(inspect.getfile(base)) for base in lineage if has_file(base)))
    if not all(map(has_file, lineage)) or "<locals>" in plugin.__qualname__:  # a closure's values count too
        codes[Path("<live>")], named = live_code(plugin)
        for other in named:
            codes |= plugin_sources(other) if issubclass(other, Plugin) else {}
    return codes


def plugin_digest(plugin: type[Plugin]) -> str:
    return digest(plugin_sources(plugin).values())


def bare_code(file: Path) -> str:
    """A file's source without comments, docstrings or layout."""
    return _without_comments(ast.parse(file.read_bytes(), file))


def sources(*paths: Path) -> dict[Path, str]:
    """The bare code of these files, and of what they import from beside them or from the built-in methods."""
    codes: dict[Path, str] = {}
    for first in (path.resolve() for path in paths):
        waiting = [first]
        while waiting:
            if (file := waiting.pop()) not in codes:
                tree = ast.parse(file.read_bytes(), file)
                waiting += _imported_files(tree, file.parent, first.parent)
                codes[file] = _without_comments(tree)
    return codes


def _without_comments(tree: ast.Module) -> str:
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            del node.body[0]
    return ast.unparse(tree)


def _imported_files(tree: ast.Module, folder: Path, top: Path) -> Iterator[Path]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            level, names = 0, [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            level, names = node.level, [f"{node.module or ''}.{alias.name}" for alias in node.names]
        else:
            continue
        for name in names:
            for place, parts in _import_roots(name, level, folder, top):
                candidates = [place / "__init__.py"] if level else []
                for part in parts:
                    candidates += [place / f"{part}.py", place / part / "__init__.py"]
                    place /= part
                yield from (file.resolve() for file in candidates if file.is_file())


def _import_roots(name: str, level: int, folder: Path, top: Path) -> Iterator[tuple[Path, list[str]]]:
    """Where an imported name may be among the plugin's own files: each root folder, and the path below."""
    parts = [part for part in name.split(".") if part]
    if level:
        yield folder.joinpath(*[".."] * (level - 1)), parts
    elif name.startswith(f"{METHODS_PACKAGE}."):
        yield Path(str(files(METHODS_PACKAGE))), parts[2:]
    elif parts[0] != "textgan_bench":
        # Where pip has put a one-file plugin, the packages beside it are torch and the like.
        if (top / f"{parts[0]}.py").is_file() or not any(top.glob("*.dist-info")):
            yield top, parts
        # A package's own modules, imported by their full names.
        for package in (folder, *folder.parents):
            if package.name == parts[0] and (package / "__init__.py").is_file():
                yield package.parent, parts
