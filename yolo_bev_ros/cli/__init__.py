"""The yolo-bev command. Each module in commands/ holds one subcommand: a function with the module's name."""

import importlib
import pkgutil
import sys
from typing import Annotated

import typer

from yolo_bev_ros import __version__
from yolo_bev_ros.cli import commands
from yolo_bev_ros.errors import InputError


def _print_version(asked: bool) -> None:
    if asked:
        print(f"yolo-bev {__version__}")
        raise typer.Exit


def _program(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Find people in the water in drone video, and say where they are."""


def build_app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_program)
    for module in pkgutil.iter_modules(commands.__path__):
        app.command()(getattr(importlib.import_module(f"{commands.__name__}.{module.name}"), module.name))
    return app


def main() -> None:
    try:
        build_app()(prog_name="yolo-bev")
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
