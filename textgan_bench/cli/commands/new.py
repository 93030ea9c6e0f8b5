"""textgan-bench new"""

import logging
import re
from importlib.resources import files
from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from textgan_bench.core.errors import InputError

log = logging.getLogger(__name__)

NameArgument = Annotated[str, Argument(help="Letters, digits, - and _.", show_default=False)]


def method(name: NameArgument) -> None:
    """Write NAME.py here: a short, working GAN to start from."""
    path = _free_path(name, ".py")

    from textgan_bench.core.registry import registry
    from textgan_bench.planning.plan import RESERVED_LABELS

    if path.stem in RESERVED_LABELS or registry().get(path.stem):
        raise InputError(f"The name {path.stem!r} is taken. Choose another.")
    template = (files("textgan_bench.cli") / "templates" / "method.py").read_text(encoding="utf-8")
    _write(path, template.replace("NAME", path.stem))
    log.info("Next: textgan-bench check ./%s", path)


def suite(name: NameArgument) -> None:
    """Write NAME.yaml here: a commented suite for your own corpus."""
    from textgan_bench.cli.template import suite_template
    from textgan_bench.core.suite import built_in_suites

    path = _free_path(name, ".yaml")
    if path.stem in built_in_suites():
        raise InputError(
            f"{path.stem!r} is a built-in suite, and the two would share results. Choose another."
        )
    _write(path, suite_template(path.stem))
    log.info("Name your corpus in it. Next: textgan-bench data show %s", path)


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
    group.command()(method)
    group.command()(suite)
    app.add_typer(group, name="new", help="Start a method or a suite of your own.")
