"""What the SDK's documentation has, and its release 0.3.4 lacks."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, make_dataclass
from typing import Any

from . import apps, files


@dataclass(frozen=True)
class Keybinding:
    key: str
    command: str | None = field(default=None, kw_only=True)
    action: str | None = field(default=None, kw_only=True)
    label: str | None = field(default=None, kw_only=True)
    group: str | None = field(default=None, kw_only=True)
    run: Callable[..., Any] | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        def fits(value: object, pattern: str) -> bool:
            return isinstance(value, str) and bool(re.fullmatch(pattern, value))

        rules = {
            "key must be one printable ASCII character": fits(self.key, "[!-~]"),
            "takes exactly one of command, action and run": [self.command, self.action, self.run].count(None) == 2,
            "command must be one line that starts with /": self.command is None or fits(self.command, r"/\S.*"),
            "action must be a verb in kebab case": self.action is None or fits(self.action, "[a-z]+(-[a-z]+)*"),
            "run must be callable": self.run is None or callable(self.run),
            "needs a label with command or run": self.action is not None or fits(self.label, r".*\S.*"),
            "group must be one line of text": self.group is None or fits(self.group, r".*\S.*"),
        }
        for rule, holds in rules.items():
            if not holds:
                raise ValueError(f"vis.Keybinding {rule}")


def add_to(vis: Any) -> None:
    vis.Keybinding, vis.write_private_file = Keybinding, files.write_private_file
    _add_keybindings(vis)
    apps.add_to(vis)


def _add_keybindings(vis: Any) -> None:
    base = vis.Extension

    def check(extension: Any) -> None:
        base.__post_init__(extension)
        if not all(isinstance(binding, Keybinding) for binding in extension.keybindings):
            raise TypeError("vis.Extension keybindings must contain Keybinding declarations")

    added = [("keybindings", Sequence[Keybinding], field(default=(), kw_only=True))]
    vis.Extension = make_dataclass("Extension", added, bases=(base,), frozen=True, namespace={"__post_init__": check})
