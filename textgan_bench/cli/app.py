"""The textgan-bench command. A command's file imports heavy libraries only once it is called."""

import io
import logging
import pkgutil
import sys
from copy import copy
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup, TyperOption

from textgan_bench.cli import commands
from textgan_bench.core.errors import InputError


class _Notes(logging.Handler):
    """Looks standard error up for each note, so that notes pass through a live progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)


class _Commands(TyperGroup):
    """Refuses two values for an option that takes one. The parser alone would keep the last."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if command is not None and not ctx.resilient_parsing:
            _refuse_repeats(command, rest)
        return name, command, rest


def _refuse_repeats(command: Any, arguments: list[str]) -> None:
    if isinstance(command, TyperGroup):
        if arguments and arguments[0] in command.commands:
            _refuse_repeats(command.commands[arguments[0]], arguments[1:])
        return
    collecting = copy(command)
    collecting.params = [copy(parameter) for parameter in command.params]
    single = [one for one in collecting.params if isinstance(one, TyperOption) and not one.multiple]
    for option in single:
        option.multiple = True
    # Any other mistake is left to the real parse, whose message has the usage.
    context = typer.Context(collecting, resilient_parsing=True)
    values, _, _ = collecting.make_parser(context).parse_args(list(arguments))
    for option in single:
        if len(given := dict.fromkeys(values.get(option.name, ()))) > 1:
            listed = " and ".join(map(repr, given))
            raise InputError(f"{option.opts[0]} takes one value, and was given {listed}. Give it once.")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"textgan-bench {version('textgan-bench')}")
        raise typer.Exit


def build_app() -> typer.Typer:
    app = typer.Typer(
        cls=_Commands, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
    )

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
