"""Live views. Their state is kept here; vis gets each change as an event, and passes on what a person does."""

import contextlib
import contextvars
import json
import threading
import time
import uuid
from collections.abc import Callable
from typing import Any

from . import apps, channel, components, forms, patches
from .channel import Json

MAX_CLOSED_VIEWS = 64
MAX_EVENTS = 1000
MAX_SUBMISSIONS = 50

_views: dict[str, "View"] = {}


class View:
    def __init__(self, request: Json, listener: Callable[[Json], None] | None) -> None:
        self.id, self.changed = str(uuid.uuid4()), threading.Condition()
        self.nodes = patches.settle_nodes(request["nodes"])
        patches.check_nodes(self.nodes)
        # The SDK's schema has no place for these in the document.
        self.set_shortcuts(request.pop("shortcuts", None) or [])
        self.submissions: list[Json] = []
        own = {"id": self.id, "nodes": self.nodes, "seq": 0, "created_at": int(time.time() * 1000)}
        self.document: Json = {"timeout_ms": 0, "channel_ids": ["operator"], **components.without_none(request), **own}
        self.listener = listener if self.document.get("placement", "inline") != "inline" else None
        self.events: list[Json] = []
        self.result: Json | None = None

    def open(self) -> None:
        event = {"kind": "live", "view_id": self.id, "view": self.document}
        components.check("open", event)
        for other in list(_views.values()):
            if "key" in self.document and other.document.get("key") == self.document["key"]:
                other.close({"reason": "superseded"})
        for closed in [view.id for view in list(_views.values()) if view.result][:-MAX_CLOSED_VIEWS]:
            _views.pop(closed, None)
        _views[self.id] = self
        if components.show("open", **event)["is_attended"]:
            threading.Thread(target=contextvars.copy_context().run, args=[self._take_actions], daemon=True).start()

    def set_shortcuts(self, given: list[Json]) -> None:
        shortcuts = {one["key"]: apps.shortcut(**one) for one in given}
        if len(shortcuts) < len(given):
            raise RuntimeError("two shortcuts have the same key")
        for one in shortcuts.values():
            if "node_id" in one:
                patches.siblings(self.nodes, one["node_id"])
        self.shortcuts = shortcuts

    def set_status(self, submission_id: str, status: str, note: str | None) -> None:
        receipt = next((it for it in self.submissions if it["submission_id"] == submission_id), None)
        if receipt is None:
            raise RuntimeError(f"the app has no Send `{submission_id}`")
        if apps.STAGES.index(status) >= apps.STAGES.index(receipt["status"]):
            receipt.update(status=status, note=note)

    def reply(self, **more: Any) -> Json:
        state = {"result": self.result} if self.result else more
        return {"view_id": self.id, "is_open": self.result is None, **state}

    def patch(self, given: list[Json]) -> None:
        with self.changed:
            seq, operations = self.document["seq"] + 1, [piece for one in given for piece in patches.settle(one)]
            if self.result or not operations:
                return
            patch = {"view_id": self.id, "seq": seq, "ops": operations}
            event = {"kind": "live", "view_id": self.id, "first_seq": seq, "patch": patch}
            components.check("patch", event)
            for operation in json.loads(json.dumps(operations)):
                patches.apply(self.nodes, operation)
            self.document["seq"] = seq
            self.changed.notify_all()
            if not components.show("patch", **event)["is_open"]:
                self.close({"reason": "interrupted"})

    def wait(self, until: Callable[[], bool], timeout_ms: int) -> bool:
        deadline = time.monotonic() + timeout_ms / 1000
        with self.changed:
            while not (self.result or until()):
                if (left := deadline - time.monotonic()) <= 0:
                    return False
                self.changed.wait(min(left, 0.25))
                channel.tell("alive")
        return True

    def close(self, ending: Json, is_from_human: bool = False) -> None:
        with self.changed:
            if self.result:
                return
            reason = ending.get("reason", "completed")
            told = {key: str(ending[key]) for key in ("summary", "error", "artifact_id", "note") if ending.get(key)}
            result = {"view_id": self.id, "is_completed": reason == "completed", "reason": reason, **told}
            event: Json = {"kind": "live", "view_id": self.id, "result": result | {"is_from_human": is_from_human}}
            components.check("close", event)
            leaves = [node for node in components.walk(self.nodes) if node["type"] != "group"]
            picture = {"view": {"title": self.document["title"], "nodes": leaves}, "elided": []}
            self.result = ending.get("model_result") or event["result"] | picture
            self.changed.notify_all()
        components.show("close", **event)

    def _take_actions(self) -> None:
        while not self.result:
            with contextlib.suppress(channel.Ended):
                action = channel.ask("next_action", view_id=self.id)
                if action is None:
                    return self.close({"reason": "interrupted"})
                try:
                    reply, event = self._act(action)
                except (RuntimeError, KeyError) as error:
                    reply, event = {"is_accepted": False, "reason": "invalid", "message": str(error)}, None
                channel.ask("answer_action", view_id=self.id, reply=reply)
                if action["action"] in ("interrupt", "cancel"):
                    self.close({"reason": "interrupted", "note": action.get("note", "")[:500]}, is_from_human=True)
                elif event:
                    self._publish({"type": action["action"], "node_id": action.get("node_id", "")} | event)

    def _act(self, action: Json) -> tuple[Json, Json | None]:
        """The reply to a person's action, and what the extension is told of it."""
        accepted: Json = {"is_accepted": True}
        match action["action"]:
            case "state":
                with self.changed:
                    return json.loads(json.dumps(self.document)), None
            case "interrupt" | "cancel":
                return accepted, None
            case "shortcut":
                return self._press(action["key"])
            case "submit" if "node_id" not in action:
                return self._send(action)
        group, place = patches.siblings(self.nodes, action["node_id"])
        node, change = group[place], {"op": "set", "node_id": action["node_id"]}
        click = change | {"clicks": node.get("clicks", 0) + 1}
        match action["action"], node["type"]:
            case _ if node.get("is_disabled"):
                return {"is_accepted": False, "reason": "disabled"}, None
            case ("activate", "button") | ("activate", "card") if node.get("is_selectable", node["type"] == "button"):
                self.patch([click])
                return accepted, {"value": None}
            case "select", "table":
                self.patch([change | {"selected_ids": action["item_ids"]}])
                return accepted, {"value": action["item_ids"], "item_ids": action["item_ids"]}
            case "change", kind if kind in components.SECRETS:
                return accepted, {"is_set": bool(action["value"])}
            case "change", kind if kind in components.INPUTS:
                if fault := action["value"] is not None and forms.fault(node, action["value"]):
                    raise RuntimeError(f"{node['label']} {fault}")
                self.patch([change | {"op": "set-value", "value": action["value"]}])
                return accepted, {"value": action["value"]}
            case "submit", "button":
                return self._submit(group, action, [click])
        raise RuntimeError(f"a {node['type']} node takes no `{action['action']}`")

    def _submit(self, nodes: list[Json], action: Json, changes: list[Json]) -> tuple[Json, Json | None]:
        values, reply = forms.submit(nodes, action.get("values", {}), forms.Validators())
        if not reply["is_accepted"]:
            return reply, None
        shown = [it for it in components.walk(nodes) if it.get("is_secret") is False]
        self.patch([*changes, *({"op": "set-value", "node_id": it["id"], "value": values[it["name"]]} for it in shown)])
        return reply, {"values": values}

    def _send(self, action: Json) -> tuple[Json, Json | None]:
        """A submit of the whole view, with the person's comments on its nodes."""
        comments = []
        for given in action.get("comments") or []:
            if not isinstance(given, dict) or not isinstance(given.get("body"), str):
                raise RuntimeError("a comment has a node_id and a body")
            patches.siblings(self.nodes, given["node_id"])
            comments.append({"thread_id": given["node_id"], **given, "message_id": str(uuid.uuid4())})
        reply, event = self._submit(self.nodes, action, [])
        if event is None:
            return reply, None
        sent = {"submission_id": str(uuid.uuid4()), "comments": comments, **event}
        self.submissions = [*self.submissions, sent | {"status": "accepted", "note": None}][-MAX_SUBMISSIONS:]
        return reply | {"submission_id": sent["submission_id"]}, sent

    def _press(self, key: str) -> tuple[Json, Json | None]:
        """A view that declares no shortcuts is told of every key."""
        bound = self.shortcuts.get(key)
        if bound is None and self.shortcuts:
            return {"is_accepted": False, "reason": "unbound", "shortcuts": list(self.shortcuts.values())}, None
        if bound and "node_id" in bound:
            reply, event = self._act({"action": "activate", "node_id": bound["node_id"]})
            return reply, event and event | {"type": "activate", "node_id": bound["node_id"]}
        action = bound and bound["action"]
        return {"is_accepted": True, "shortcut": action}, {"value": key, "key": key, "action": action}

    def _publish(self, event: Json) -> None:
        with self.changed:
            self.events = [*self.events[-MAX_EVENTS:], event | {"seq": self.cursor() + 1}]
            self.changed.notify_all()
        try:
            if self.listener:
                self.listener(self.deliver(self.events[-1]))
        except Exception as error:
            channel.tell("notify", level="error", text=f"on_event failed: {channel.describe(error)}")

    def deliver(self, event: Json) -> Json:
        """Call for each event that the extension is given."""
        if any(receipt["submission_id"] == event.get("submission_id") for receipt in self.submissions):
            self.set_status(event["submission_id"], "delivered", None)
        return event

    def cursor(self) -> Any:
        return self.events[-1]["seq"] if self.events else 0


def perform(envelope: Json, listener: Callable[[Json], None] | None) -> str:
    view = View(envelope["view"], listener) if envelope["op"] == "open" else _views.get(envelope["view_id"])
    if view is None:
        return json.dumps({"view_id": envelope["view_id"], "is_open": False})
    more: Json = {"view": view.document}
    match envelope["op"]:
        case "open":
            view.open()
        case "patch":
            view.patch(envelope["patch"]["ops"])
            more = {"seq": view.document["seq"]}
        case "state" if "after_seq" in envelope:
            if not view.wait(lambda: view.document["seq"] != envelope["after_seq"], envelope["timeout_ms"]):
                more = {"timed_out": True}
        case "events":
            view.wait(lambda: view.cursor() > envelope["after"], envelope["timeout_ms"])
            events = [view.deliver(event) for event in view.events if event["seq"] > envelope["after"]]
            more = {"cursor": events[-1]["seq"] if events else envelope["after"], "events": events}
        case "set_shortcuts":
            view.set_shortcuts(envelope["shortcuts"])
        case "set_status":
            view.set_status(envelope["submission_id"], envelope["status"], envelope["note"])
        case "submissions":
            more = {"submissions": view.submissions}
        case "close":
            view.close(envelope["ending"])
    with view.changed:
        return json.dumps(view.reply(**more))
