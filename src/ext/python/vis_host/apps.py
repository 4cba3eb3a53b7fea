"""Apps: live views that are kept as attachments. The SDK's documentation has them, and its release 0.3.4 does not."""

import dataclasses
import json
import re
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .channel import Json

APP_TYPE = "application/vnd.vis.app+json"
NAMED_KEYS = "Enter Space Backspace Delete ArrowUp ArrowDown ArrowLeft ArrowRight Home End PageUp PageDown"
STAGES = ("accepted", "delivered", "processing", "answered", "failed")
EVENT_FIELDS = {"action": None, "key": None, "item_ids": None, "submission_id": None, "comments": ()}

Listener = Callable[..., Any]


def shortcut(key: str, action: str | None = None, *, node_id: str | None = None, label: str | None = None) -> Json:
    """A key that sends the event `shortcut` with `action`, or else presses the node."""
    if not re.fullmatch("[!-~]", key) and key not in NAMED_KEYS.split():
        raise ValueError(f"the key of a shortcut is one printable ASCII character, or one of {NAMED_KEYS}")
    if (action is None) == (node_id is None):
        raise ValueError("a shortcut takes exactly one of action and node_id")
    fields = {"key": key, "action": action, "node_id": node_id, "label": label}
    return {name: value for name, value in fields.items() if value is not None}


class App:
    """A live view to attach. It takes its nodes one by one or as a list, `shortcuts`, and the options of `vis.live`."""

    def __init__(self, title: str, *nodes: Json | Sequence[Json], **options: Any) -> None:
        flat = [node for given in nodes for node in ([given] if isinstance(given, Mapping) else given)]
        given = {name: value for name, value in options.items() if value is not None}
        self.request = {"placement": "panel", **given, "title": str(title), "nodes": flat}


def add_to(vis: Any) -> None:
    vis.ui.app, vis.ui.shortcut = App, shortcut
    _add_event_fields(vis)
    _add_attaching(vis)


def _add_event_fields(vis: Any) -> None:
    def from_wire(cls: Any, raw: Json) -> Any:
        return cls(**{field.name: raw[field.name] for field in dataclasses.fields(cls) if field.name in raw})

    added = [(name, Any, dataclasses.field(default=default)) for name, default in EVENT_FIELDS.items()]
    namespace = {"_from_wire": classmethod(from_wire)}
    vis.LiveEvent = dataclasses.make_dataclass(
        "LiveEvent", added, bases=(vis.LiveEvent,), frozen=True, namespace=namespace
    )


def _add_attaching(vis: Any) -> None:
    attach_file, opened = vis.attach, dict[str, Any]()

    def open_view(row: Mapping[str, Any]) -> Any:
        view = opened.get(row["id"])
        return None if view is None or view.is_interrupted else view

    class LiveAttachment:
        """The live view of an app, by its row of `list_attachments()`. One that has closed is opened anew."""

        def __init__(self, row: Mapping[str, Any], on_event: Listener | None = None) -> None:
            if row.get("media_type") != APP_TYPE:
                raise ValueError(f"{row.get('filename')} is not an app")
            self.attachment, self.id, view = dict(row), row["id"], open_view(row)
            if view is None:
                # Only a view that is opened with a listener has events pushed to it.
                view = opened[self.id] = vis.LiveView(json.loads(vis.read_attachment(row)), on_event=lambda _: None)
            if on_event:
                # Attaching again must not have each event handled twice.
                view._listeners.clear()
                view.on_event(on_event)
            self._view = view

        def __getattr__(self, name: str) -> Any:
            return getattr(self._view, name)

        def __getitem__(self, node_id: str) -> Any:
            return self._view[node_id]

        def _ask(self, op: str, **more: Any) -> Any:
            self._view.flush()
            return self._view._call({"op": op, "view_id": self._view.view_id, **more})

        def set_shortcuts(self, shortcuts: Sequence[Json]) -> None:
            self._ask("set_shortcuts", shortcuts=list(shortcuts))

        def submissions(self, status: str | None = None) -> list[Json]:
            """The receipts of the Sends, oldest first."""
            return [it for it in self._ask("submissions").get("submissions", []) if status in (None, it["status"])]

        def submission(self, submission_id: str) -> Json | None:
            return next((it for it in self.submissions() if it["submission_id"] == submission_id), None)

        def set_status(self, submission_id: str, status: str, *, note: str | None = None) -> None:
            if status not in STAGES:
                raise ValueError(f"the status of a Send is one of {', '.join(STAGES)}")
            self._ask("set_status", submission_id=submission_id, status=status, note=note)

        def run(self, callback: Listener, *, timeout: float | None = None) -> int:
            """Handle events until the app closes, the callback gives False or the time is up. Give their count."""
            deadline, count = time.monotonic() + (float("inf") if timeout is None else timeout), 0
            while not self._view.is_interrupted:
                left = deadline - time.monotonic()
                for event in self._view.events(timeout=min(max(left, 0), 60)):
                    count += 1
                    if callback(event) is False:
                        return count
                if left <= 0:
                    break
            return count

    def attach_app(app: App, filename: str | None, options: Json) -> Any:
        """Give its row. An open app with the same key keeps its state, and takes its place."""
        for row in vis.list_attachments() if "key" in app.request else ():
            if (view := open_view(row)) and view.state().get("key") == app.request["key"]:
                return row
        options |= {"media_type": APP_TYPE, "audience": "user"}
        return attach_file(json.dumps(app.request).encode(), filename or app.request["title"], **options)

    def attach(source: Any, filename: str | None = None, *, on_event: Listener | None = None, **options: Any) -> Any:
        if isinstance(source, App):
            return LiveAttachment(attach_app(source, filename, options), on_event)
        if isinstance(source, Mapping):
            return LiveAttachment(source, on_event)
        if on_event is not None:
            raise TypeError("vis.attach: on_event is for ui.app(...), or for an app's row")
        return attach_file(source, filename, **options)

    vis.attach, vis.LiveAttachment = attach, LiveAttachment
