"""The textgan-bench command. A command's file imports heavy libraries only once it is called."""

import io
import logging
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from textgan_bench.cli import commands
from textgan_bench.core.errors import InputError


class _Notes(logging.Handler):
    """Looks standard error up for each note, so that notes pass through a live progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"textgan-bench {version('textgan-bench')}")
        raise typer.Exit


def build_app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)

    @app.callback()
    def describe(
        version: Annotated[
            bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
        ] = False,
    ) -> None:
        """Train and compare text GANs under equal conditions."""

    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        import_module(module.name).register(app)
    return app


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows would refuse arrows and most scripts
    notes = logging.getLogger("textgan_bench")
    notes.setLevel(logging.INFO)
    notes.handlers = [_Notes()]
    try:
        build_app()(arguments, prog_name="textgan-bench")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
