"""All that users' scripts may rely on, a line each. To write surface.txt again: python -m tests.released.surface"""

import inspect
from pathlib import Path

import click

import calibration
from calibration.cli.main import COMMANDS, command_named
from calibration.core.config import Config
from calibration.core.results import Result
from calibration.formats.columns import COLUMNS
from calibration.formats.options import ReadOptions

LISTED = Path(__file__).with_name("surface.txt")


def _commands():
    for name in COMMANDS:
        yield f"miyar {name}: {' '.join(option for each in command_named(name).params for option in each.opts)}"
        for each in command_named(name).params:
            if isinstance(each.type, click.Choice):
                yield f"miyar {name} {each.opts[0]}: {' '.join(each.type.choices)}"


def _parameters(function):
    """`*` stands before those that must be named, and `/` before those that cannot be."""
    for name, each in inspect.signature(function).parameters.items():
        if each.kind is each.VAR_KEYWORD:
            yield from (f"*{option}=" for option in ReadOptions.__annotations__)
        elif name not in ("self", "cls"):
            marks = {each.POSITIONAL_ONLY: "/", each.KEYWORD_ONLY: "*", each.VAR_POSITIONAL: "..."}
            yield marks.get(each.kind, "") + name + ("" if each.default is each.empty else "=")


def _python():
    yield f"calibration: {' '.join(calibration.__all__)}"
    for owner, prefix in ((calibration, "calibration"), (calibration.Project, "Project"), (Result, "Result")):
        for name in calibration.__all__ if owner is calibration else vars(owner):
            if not name.startswith(("_", "model_")) and inspect.isroutine(function := getattr(owner, name)):
                yield f"{prefix}.{name}(): {' '.join(_parameters(function))}".rstrip()


def _words(schema):
    """The values that a key may have, where they are few, however deep in its lists and tables."""
    if isinstance(schema, dict):
        yield from map(str, schema.get("enum", [schema["const"]] if "const" in schema else []))
    for part in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from _words(part)


def _keys(kind, models):
    for model in models:
        schema = model.model_json_schema(mode="serialization")
        for name, each in {model.__name__: schema, **schema.get("$defs", {})}.items():
            if "properties" in each:
                yield f"{kind} {name}: {' '.join(each['properties'])}"
            for key, described in each.get("properties", {}).items():
                if words := list(_words(described)):
                    yield f"Values of {name}.{key}: {' '.join(words)}"


def surface():
    exported = [getattr(calibration, name) for name in calibration.__all__]
    results = [each for each in exported if isinstance(each, type) and issubclass(each, Result)]
    lines = {*_commands(), *_python(), *_keys("JSON", results), *_keys("TOML", [Config])}
    return sorted({*lines, f"Columns: {' '.join(COLUMNS)}"})


if __name__ == "__main__":
    LISTED.write_text("".join(f"{line}\n" for line in surface()), encoding="utf-8")
