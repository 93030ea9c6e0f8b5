"""A digest of the code that decides a method's results, so that edited code never meets stale results."""

import ast
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

METHODS_PACKAGE = "textgan_bench.methods"


def code_digest(path: Path) -> str:
    """Of this file, what it imports from beside it or from the built-in methods, and the shared networks."""
    codes: dict[Path, str] = {}
    waiting = [path.resolve()]
    while waiting:
        if (file := waiting.pop()) not in codes:
            tree = ast.parse(file.read_bytes(), file)
            waiting += _imported_files(tree, file.parent)
            codes[file] = _without_comments(tree)
    return sha256("\0".join([*sorted(codes.values()), _networks_digest()]).encode()).hexdigest()


@cache
def _networks_digest() -> str:
    paths = (Path(__file__).parents[1] / "nn").rglob("*.py")
    codes = sorted(_without_comments(ast.parse(path.read_bytes())) for path in paths)
    return sha256("\0".join(codes).encode()).hexdigest()


def _without_comments(tree: ast.Module) -> str:
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            del node.body[0]
    return ast.unparse(tree)


def _imported_files(tree: ast.Module, folder: Path) -> Iterator[Path]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            level, names = 0, [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = node.module or ""
            level, names = node.level, [module, *(f"{module}.{alias.name}" for alias in node.names)]
        else:
            continue
        for name in names:
            for stem in _stems(name, level, folder):
                candidates = (stem.with_name(f"{stem.name}.py"), stem / "__init__.py")
                yield from (file.resolve() for file in candidates if file.is_file())


def _stems(name: str, level: int, folder: Path) -> Iterator[Path]:
    """Where a module of this name would lie, if it is one of the method's own."""
    parts = [part for part in name.split(".") if part]
    if level:
        yield [folder, *folder.parents][level - 1].joinpath(*parts)
    elif name.startswith(f"{METHODS_PACKAGE}."):
        yield Path(str(files(METHODS_PACKAGE))).joinpath(*parts[2:])
    elif parts and parts[0] != "textgan_bench":
        yield folder.joinpath(*parts)
        # A package's own modules, imported by their full names.
        for package in (folder, *folder.parents):
            if package.name == parts[0] and (package / "__init__.py").is_file():
                yield package.joinpath(*parts[1:])
