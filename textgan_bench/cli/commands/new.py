"""textgan-bench new"""

import json
import logging
import re
from importlib.resources import files
from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from textgan_bench.core.errors import InputError
from textgan_bench.core.plugins.base import Plugin

log = logging.getLogger(__name__)

NameArgument = Annotated[str, Argument(help="Letters, digits, - and _.", show_default=False)]


def method(name: NameArgument) -> None:
    """Write NAME.py here: a short, working GAN to start from."""
    from textgan_bench.core.method import Method
    from textgan_bench.planning.plan import RESERVED_LABELS

    _write_plugin(Method, name, RESERVED_LABELS)


def task(name: NameArgument) -> None:
    """Write NAME.py here: a short, working oracle to start from."""
    from textgan_bench.core.task import Task

    _write_plugin(Task, name)


def metric(name: NameArgument) -> None:
    """Write NAME.py here: a short, working metric to start from."""
    from textgan_bench.core.metric import Metric

    _write_plugin(Metric, name)


def _write_plugin(kind: type[Plugin], name: str, reserved: tuple[str, ...] = ()) -> None:
    from textgan_bench.core.plugins.registry import registry

    path = _free_path(name, ".py")
    if path.stem in reserved or registry(kind).get(path.stem):
        raise InputError(f"The name {path.stem!r} is taken. Choose another.")
    _write(path, _template(f"{registry(kind).noun}.py").replace("NAME", path.stem))
    log.info("Next: textgan-bench check ./%s", path)


def _template(file: str) -> str:
    return (files("textgan_bench.cli") / "templates" / file).read_text(encoding="utf-8")


def suite(name: NameArgument) -> None:
    """Write NAME.yaml here: a commented suite for your own corpus."""
    from textgan_bench.core.suite import built_in_suites

    path = _free_path(name, ".yaml")
    if path.stem in built_in_suites():
        raise InputError(
            f"{path.stem!r} is a built-in suite, and the two would share results. Choose another."
        )
    _write(path, suite_template(path.stem))
    log.info("Name your corpus in it. Next: textgan-bench data show %s", path)


def suite_template(name: str) -> str:
    return _template("suite.yaml").replace("name: NAME", f"name: {json.dumps(name, ensure_ascii=False)}")


def _free_path(name: str, suffix: str) -> Path:
    stem = name.removesuffix(suffix)
    if not re.fullmatch(r"\w[\w-]{0,59}", stem):
        raise InputError(f"{name!r} cannot be a name. Use up to 60 letters, digits, - and _.")
    path = Path(stem + suffix)
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} is already there, and was left as it is.")
    return path


def _write(path: Path, text: str) -> None:
    with path.open("x", encoding="utf-8") as file:
        file.write(text)
    print(path)


def register(app: Typer) -> None:
    group = Typer(no_args_is_help=True, rich_markup_mode=None)
    for command in (method, task, metric, suite):
        group.command()(command)
    app.add_typer(group, name="new", help="Start a method, task, metric or suite of your own.")
