"""The nodes that forms and live views share: brought to the form of the SDK's schema, and checked against it."""

import contextlib
import copy
import importlib
import uuid
from collections.abc import Iterator
from typing import Any

from . import channel
from .channel import Json

contracts: Any = importlib.import_module("blockether.vis._contracts")

KEYS = {
    branch["properties"]["type"]["const"]: set(branch["properties"])
    for branch in contracts.definition("view", "component")["oneOf"]
}
INPUTS = {kind for kind, keys in KEYS.items() if "name" in keys}
SECRETS = {"password", "otp"}
ITEMS = {"stat": "stats", "steps": "steps", "table": "rows", "link": "links", "log": "lines"}
DEFAULTS: dict[str, Json] = {
    "status": {"text": "Starting", "tone": "idle"},
    "log": {"window_lines": 2000},
    "table": {"max_rows": 5000, "order": "insertion"},
    "group": {"direction": "column"},
    "heading": {"level": 2},
    "spinner": {"text": "Working", "variant": "braille", "is_active": True},
    "button": {"is_disabled": False, "clicks": 0},
    "range": {"min": 0, "max": 100, "step": 1},
}


def settle(given: Any) -> Json:
    """A copy of the node, with all that it may leave out."""
    kind = given.get("type", "plaintext") if isinstance(given, dict) else ""
    if kind not in KEYS:
        raise RuntimeError(f"a node is a dict whose type is one of {', '.join(sorted(KEYS))}, not {given!r}")
    node: Json = {"type": kind, **DEFAULTS.get(kind, {}), **without_none(copy.deepcopy(given))}
    if unknown := sorted(set(node) - KEYS[kind]):
        raise RuntimeError(f"a {kind} node has no `{unknown[0]}`; its keys are {', '.join(sorted(KEYS[kind]))}")
    if kind in INPUTS:
        _settle_input(node)
    node.setdefault("id", f"{kind}-{uuid.uuid4().hex[:8]}")
    if kind in ITEMS:
        node[ITEMS[kind]] = items(ITEMS[kind], node.get(ITEMS[kind], []))
    if kind == "table":
        columns = [it if isinstance(it, dict) else {"id": it} for it in node.get("columns", [])]
        node["columns"] = [{"label": column.get("id"), **column} for column in columns]
    if kind == "group":
        node["children"] = [settle(child) for child in node.get("children", [])]
    if isinstance(node.get("meta"), list):
        node["meta"] = " · ".join(node["meta"])
    return node


def _settle_input(node: Json) -> None:
    name = node.setdefault("name", node.get("id"))
    if not name:
        raise RuntimeError("every field needs a name")
    node.pop("is_secret", None)
    node |= {"id": name, "label": name, "is_required": False} | node
    if "options" in KEYS[node["type"]]:
        options = [it if isinstance(it, dict) else {"value": it} for it in node.get("options", [])]
        node["options"] = [{"value": str(it["value"]), "label": str(it.get("label", it["value"]))} for it in options]
    if node["type"] == "otp":
        node.setdefault("max_length", node.get("min_length", 6))
        node.setdefault("min_length", node["max_length"])
    if node["type"] in SECRETS:
        # It would be stored with the view's event.
        node.pop("default", None)
        node.pop("value", None)


def items(key: str, given: list[Any]) -> Any:
    return list(map(str, given)) if key == "lines" else contracts.live_items(key, list(map(without_none, given)))


def without_none(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


def walk(nodes: list[Json]) -> Iterator[Json]:
    for node in nodes:
        yield node
        yield from walk(node.get("children", []))


def check_ids(nodes: list[Json]) -> None:
    ids = [node["id"] for node in walk(nodes)]
    if repeated := [one for one in ids if ids.count(one) > 1]:
        raise RuntimeError(f"two nodes are named `{repeated[0]}`")


def check(name: str, event: Json) -> None:
    """An install of the user's own may lack the validator."""
    with contextlib.suppress(ImportError):
        if contracts.problems("view", f"{name}_event", event):
            faults = contracts._validator("view", f"{name}_event").iter_errors(event)
            cause = importlib.import_module("jsonschema.exceptions").best_match(faults)
            raise RuntimeError(f"the view does not fit the SDK's schema: {cause.message[:300] if cause else 'no JSON'}")


def show(name: str, **event: Any) -> Any:
    """Sends `view.open`, `.patch` or `.close`. Says whether the view is open, and whether a person is there."""
    return channel.ask("show_view", event={"type": f"view.{name}", **event})
