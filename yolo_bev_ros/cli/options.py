"""Options that several subcommands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.settings import Settings, declared, load_settings

Params = Annotated[Path | None, typer.Option("--params", help="A parameter file, as the node takes it.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Any setting; `yolo-bev parameters` lists them. Repeatable."),
]


def option_for(setting_name: str, flag: str) -> Any:
    """A short flag for one setting, with the help that the setting declares."""
    field = declared()[setting_name]
    return typer.Option(
        flag, help=field.description, show_default=False if field.default is None else str(field.default)
    )


Autopilot = Annotated[str | None, option_for("inputs.autopilot", "--autopilot")]
ImageTopic = Annotated[str | None, option_for("inputs.image_topic", "--image-topic")]
FixTopic = Annotated[str | None, option_for("inputs.fix_topic", "--fix-topic")]
ModelFile = Annotated[Path | None, option_for("detection.model", "--model")]
Search = Annotated[str | None, option_for("detection.search", "--search")]
Runtime = Annotated[str | None, option_for("detection.runtime", "--runtime")]


def size_px(text: str) -> tuple[int, int]:
    try:
        width_px, height_px = map(int, text.lower().split("x"))
    except ValueError:
        width_px = height_px = 0
    if not 0 < min(width_px, height_px) <= max(width_px, height_px) < 100_000:
        raise InputError(f"--size {text}: expected WIDTHxHEIGHT, such as 1280x720")
    return width_px, height_px


def settings_from(params: Path | None, assignments: list[str] | None, flags: dict[str, Any] | None = None) -> Settings:
    """`flags` holds the values of short flags by setting name; None means not given."""
    overrides = dict(flags or {})
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {name}: expected NAME=VALUE")
        overrides[name.strip()] = value.strip()
    return load_settings(params, overrides)
