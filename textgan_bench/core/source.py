"""A digest of the code that decides a method's results, so that edited code never meets stale results."""

import ast
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

METHODS_PACKAGE = "textgan_bench.methods"
NETWORKS = Path(__file__).parents[1] / "nn"


def code_digest(*paths: Path) -> str:
    """Of these files' `sources` and the shared networks."""
    return sha256("\0".join([*sources(*paths).values(), _folder_digest(NETWORKS)]).encode()).hexdigest()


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


@cache
def _folder_digest(folder: Path) -> str:
    codes = sorted(_without_comments(ast.parse(path.read_bytes())) for path in folder.rglob("*.py"))
    return sha256("\0".join(codes).encode()).hexdigest()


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
            for place, parts in _starts(name, level, folder, top):
                candidates = [place / "__init__.py"] if level else []
                for part in parts:
                    candidates += [place / f"{part}.py", place / part / "__init__.py"]
                    place /= part
                yield from (file.resolve() for file in candidates if file.is_file())


def _starts(name: str, level: int, folder: Path, top: Path) -> Iterator[tuple[Path, list[str]]]:
    """The folders that this name could lead from, if it is one of the method's own, and the way from each."""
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
