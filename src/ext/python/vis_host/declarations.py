"""What an extension registered, as data."""

import inspect
import os
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from .channel import Json

GRANT_RULE = "must be absolute, and must not cover the root, your home folder or vis's home"


def symbols(spec: Json) -> Iterator[Json]:
    for symbol in spec["symbols"]:
        yield from symbol.get("methods", [symbol])


def describe(spec: Json, vis_home: str) -> Json:
    def pick(fields: Json, *keys: str) -> Json:
        return {key: fields[key] for key in keys if fields.get(key) is not None}

    def summary(function: Any) -> str:
        return (inspect.getdoc(function) or "") if inspect.isroutine(function) else ""

    def provider(fields: Json) -> Json:
        functions = [key for key, value in fields.items() if key.endswith("_fn") and value]
        return pick(fields, "id", "label", "preset") | {"functions": functions}

    def keybinding(binding: Any) -> Json:
        return pick(vars(binding), "key", "command", "action", "label", "group")

    setting_keys = ("id", "label", "default", "type", "scopes", "choices", "description", "parent", "is_secret")
    return pick(spec, "name", "description", "env") | {
        "prompt": spec["prompt"] if isinstance(spec["prompt"], str) else "",
        "callbacks": {key: summary(spec[key]) for key in ("activation", "prompt", "ctx") if callable(spec[key])},
        "symbols": [pick(symbol, "contract", "doc", "hidden", "activity") for symbol in symbols(spec)],
        "commands": [pick(command, "name", "doc", "usage") for command in spec["slash_commands"]],
        "op_hooks": [pick(hook, "ops", "phase") | {"doc": summary(hook["fn"])} for hook in spec["op_hooks"]],
        "network_filters": [summary(one["fn"]) for one in spec["network_filters"]],
        "settings": [pick(one, *setting_keys) | {"has_on_change": "on_change" in one} for one in spec["settings"]],
        "providers": list(map(provider, spec["providers"])),
        "keybindings": list(map(keybinding, spec.get("keybindings", ()))),
        "writable": [path for one in spec["grants"] if (path := _granted(one, vis_home)) and one["mode"] != "read"],
    }


def _granted(grant: Json, vis_home: str) -> str:
    path: str = os.path.expanduser(grant["path"])
    real = os.path.realpath(path)
    covered = (os.path.realpath(folder) for folder in (os.path.expanduser("~"), vis_home))
    if not os.path.isabs(path) or any(os.path.commonpath([real, folder]) == real for folder in covered):
        raise ValueError(f"the grant of {grant['path']} {GRANT_RULE}")
    return real


def source_files(foreign: Sequence[str]) -> list[str]:
    """The files of the imported modules, but for those in these folders and Python's own."""
    foreign = (*foreign, os.path.dirname(os.__file__), os.path.dirname(__file__))
    paths = (vars(module).get("__file__") for module in list(sys.modules.values()) if hasattr(module, "__dict__"))
    return [path for path in paths if isinstance(path, str) and not path.startswith(foreign)]
