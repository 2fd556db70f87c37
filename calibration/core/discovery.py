"""Finds the modules of a folder that a new file extends, such as `formats/tools/`."""

import pkgutil
from importlib import import_module
from types import ModuleType


def modules_in(package: str) -> dict[str, ModuleType]:
    """Import every module of a package, and return them by name in alphabetical order."""
    names = sorted(each.name for each in pkgutil.iter_modules(import_module(package).__path__))
    return {name: import_module(f"{package}.{name}") for name in names}
