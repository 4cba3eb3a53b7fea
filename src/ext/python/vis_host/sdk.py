"""Loads the makers' SDK over our operations."""

import importlib
import importlib.machinery
import importlib.util
import sys
from typing import Any

from . import additions, channel, files

NAME = "blockether.vis.extension"
# What `vis.sessions` and views import. It is 14 MB, and most extensions never need it.
SUPPORT = {"jsonschema", "pydantic", "pydantic_core", "referencing"}


class _SupportFinder:
    def find_spec(self, name: str, path: object = None, target: object = None) -> Any:
        if name not in SUPPORT:
            return None
        try:
            sys.path.append(channel.ask("install_support"))
        except RuntimeError as error:
            raise ModuleNotFoundError(f"{name} is missing: {error}", name=name) from None
        return importlib.machinery.PathFinder.find_spec(name)


def load(folder: str, host: object) -> Any:
    sys.path.insert(0, folder)
    package = importlib.import_module("blockether.vis")
    sys.path.append(sys.path.pop(0))
    spec = importlib.util.find_spec(NAME)
    if not spec or not spec.loader:
        raise ImportError(f"{folder} does not hold the package vis-agent")
    module = sys.modules[NAME] = importlib.util.module_from_spec(spec)
    vars(module)["_host"] = host
    spec.loader.exec_module(module)
    vars(package)["extension"] = module
    sys.modules["_vis_fs"] = files
    additions.add_to(module)
    return module


def install_support_on_need() -> None:
    sys.meta_path.append(_SupportFinder())
