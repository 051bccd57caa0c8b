"""The parameter reference, written from the declarations."""

from typing import Any

from yolo_bev_ros.settings import SECTIONS

INTRODUCTION = """# Parameters

Give a setting in a parameter file (`params_file:=ship.yaml` at launch, `--params ship.yaml` on the command line) or as
`--set NAME=VALUE`. The node reads them when it starts. `yolo-bev parameters` prints this page. With
[several cameras](cameras.md), each one's own settings stand under `cameras.NAME`.

```yaml
/**:
  ros__parameters:
    position:
      deck_height_m: 12.0
```
"""


def reference_page() -> str:
    lines = [INTRODUCTION]
    for section_name, section in SECTIONS.items():
        lines += [f"## {section_name}", "", "| Name | Default | Range | Meaning |", "| --- | --- | --- | --- |"]
        for name, schema in section.default.model_json_schema()["properties"].items():
            default = "unset" if schema.get("default") in (None, "") else f"`{_as_yaml(schema['default'])}`"
            meaning = " ".join(schema["description"].split()).replace("|", "\\|")
            lines.append(
                f"| `{section_name}.{name}` | {default} | {_range(schema.get('anyOf', [schema])[0])} | {meaning} |"
            )
        lines.append("")
    return "\n".join(lines)


def _as_yaml(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _range(schema: dict[str, Any]) -> str:
    words = {"minimum": "from", "exclusiveMinimum": "above", "maximum": "to", "exclusiveMaximum": "to under"}
    bounds = [f"{word} {schema[key]:g}" for key, word in words.items() if key in schema]
    return " ".join(bounds) or ", ".join(schema.get("enum", ()))
