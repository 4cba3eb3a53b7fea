"""What the SDK's documentation has, and its release 0.3.4 lacks."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, make_dataclass
from typing import Any

from . import files
from .channel import Json

APP_TYPE = "application/vnd.vis.app+json"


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


class App:
    """A live view to attach. It takes what `vis.live` takes."""

    def __init__(self, title: str, nodes: Sequence[Json], **options: Any) -> None:
        self.request = {"placement": "panel", **options, "title": str(title), "nodes": list(nodes)}


def add_to(vis: Any) -> None:
    vis.Keybinding, vis.write_private_file, vis.ui.app = Keybinding, files.write_private_file, App
    _add_keybindings(vis)
    _add_apps(vis)


def _add_keybindings(vis: Any) -> None:
    base = vis.Extension

    def check(extension: Any) -> None:
        base.__post_init__(extension)
        if not all(isinstance(binding, Keybinding) for binding in extension.keybindings):
            raise TypeError("vis.Extension keybindings must contain Keybinding declarations")

    added = [("keybindings", Sequence[Keybinding], field(default=(), kw_only=True))]
    vis.Extension = make_dataclass("Extension", added, bases=(base,), frozen=True, namespace={"__post_init__": check})


def _add_apps(vis: Any) -> None:
    attach_file, opened = vis.attach, dict[str, Any]()

    class LiveAttachment:
        """The live view of an app, by its row of `list_attachments()`. One that has closed is opened anew."""

        def __init__(self, row: Mapping[str, Any], on_event: Callable[..., Any] | None = None) -> None:
            if row.get("media_type") != APP_TYPE:
                raise ValueError(f"{row.get('filename')} is not an app")
            self.attachment, view = dict(row), opened.get(row["id"])
            if view is None or view.is_interrupted:
                # Only a view that is opened with a listener has events pushed to it.
                view = opened[row["id"]] = vis.LiveView(json.loads(vis.read_attachment(row)), on_event=lambda _: None)
            if on_event:
                view.on_event(on_event)
            self._view = view

        def __getattr__(self, name: str) -> Any:
            return getattr(self._view, name)

        def __getitem__(self, node_id: str) -> Any:
            return self._view[node_id]

    def attach(source: Any, filename: str | None = None, *, on_event: Any = None, **options: Any) -> Any:
        if not isinstance(source, App):
            if on_event is not None:
                raise TypeError("vis.attach: on_event is for ui.app(...)")
            return attach_file(source, filename, **options)
        options |= {"media_type": APP_TYPE, "audience": "user"}
        row = attach_file(json.dumps(source.request).encode(), filename or source.request["title"], **options)
        return LiveAttachment(row, on_event)

    vis.attach, vis.LiveAttachment = attach, LiveAttachment
