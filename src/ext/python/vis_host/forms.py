"""`vis.ask`: a form, what a person submits for it, and the secrets among that."""

import json
import secrets
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from . import channel, components
from .channel import Json

OPTIONS = {"submit_label": "Submit", "cancel_label": "Cancel", "is_cancellable": True, "timeout_ms": 300_000}

vault: dict[str, str] = {}


@dataclass
class Validators:
    counts: dict[str, int] = field(default_factory=dict)
    run: Callable[[str, int, str, str], str] = lambda *_: "null"

    def fault(self, name: str, values: Json) -> str | None:
        for index in range(self.counts.get(name, 0)):
            try:
                verdict = json.loads(self.run(name, index, json.dumps(values[name]), json.dumps(values)))
            except Exception as error:
                return f"could not be validated: {error}"
            if verdict is not None:
                return str(verdict or "is not valid")
        return None


def ask(request: Json, validators: Validators) -> Json:
    view_id, nodes = str(uuid.uuid4()), [components.settle(node) for node in request["nodes"]]
    components.check_ids(nodes)
    if unknown := set(request) - {*OPTIONS, "title", "nodes", "description", "source"}:
        raise RuntimeError(f"a form has no option `{min(unknown)}`; it has description, source, {', '.join(OPTIONS)}")
    view = OPTIONS | components.without_none(request) | {"id": view_id, "nodes": nodes}
    event = {"kind": "input", "view_id": view_id, "view": view | {"created_at": int(time.time() * 1000)}}
    components.check("open", event)
    reason, values = "undeliverable", dict[str, Any]()
    try:
        if components.show("open", **event)["is_attended"]:
            reason, values = _answer(view, validators)
    finally:
        components.show("close", kind="input", view_id=view_id, result={"reason": reason})
    return {"is_submitted": reason == "submitted", "reason": reason, "request_id": view_id, "values": values}


def _answer(view: Json, validators: Validators) -> tuple[str, Json]:
    deadline = time.monotonic() + view["timeout_ms"] / 1000
    while True:
        left = max(0, int((deadline - time.monotonic()) * 1000)) if view["timeout_ms"] else None
        action = channel.ask("next_action", view_id=view["id"], timeout_ms=left)
        if action is None:
            return "timeout", {}
        values, reply = dict[str, Any](), {"is_accepted": False, "reason": "unsupported"}
        if action["action"] == "submit":
            values, reply = submit(view["nodes"], action.get("values", {}), validators)
        elif action["action"] in ("cancel", "interrupt") and view["is_cancellable"]:
            reply = {"is_accepted": True}
        channel.ask("answer_action", view_id=view["id"], reply=reply)
        if reply["is_accepted"]:
            return "submitted" if action["action"] == "submit" else "cancelled", values


def submit(nodes: list[Json], given: Json, validators: Validators) -> tuple[Json, Json]:
    """The values of the fields among `nodes`, with handles for secrets, and the reply to whoever gave them."""
    fields = {node["name"]: node for node in components.walk(nodes) if node["type"] in components.INPUTS}
    values: Json = {}
    errors: Json = {}
    for name, node in fields.items():
        values[name] = given[name] if given.get(name) is not None else node.get("value", node.get("default"))
        if values[name] is None:
            values[name] = {"checkbox": False, "multiselect": [], "range": node.get("min")}.get(node["type"])
    for name, node in fields.items():
        if values[name] in (None, "", []) or values[name] is False and node["is_required"]:
            errors[name] = "is required" if node["is_required"] else None
        else:
            errors[name] = fault(node, values[name]) or validators.fault(name, values)
    if any(errors.values()):
        return {}, {"is_accepted": False, "reason": "invalid", "errors": components.without_none(errors)}
    for name, node in fields.items():
        if node["type"] in components.SECRETS and values[name]:
            handle = f"vis-secret:{secrets.token_hex(12)}"
            vault[handle], values[name] = values[name], handle
    return values, {"is_accepted": True}


def fault(node: Json, value: Any) -> str | None:
    choices = [option["value"] for option in node.get("options", [])]
    match node["type"]:
        case "checkbox":
            return None if isinstance(value, bool) else "must be true or false"
        case "select":
            return None if value in choices else f"must be one of {', '.join(choices)}"
        case "multiselect":
            is_fit = isinstance(value, list) and all(one in choices for one in value)
            return None if is_fit else f"must be some of {', '.join(choices)}"
        case "range":
            is_fit = type(value) in (int, float) and node["min"] <= value <= node["max"]
            return None if is_fit else f"must be a number from {node['min']} to {node['max']}"
    if not isinstance(value, str) or node["type"] == "otp" and not value.isdigit():
        return "must be digits" if node["type"] == "otp" else "must be text"
    if len(value) < node.get("min_length", 0):
        return f"must have at least {node['min_length']} characters"
    return f"must have at most {node['max_length']} characters" if len(value) > node.get("max_length", 1e9) else None
