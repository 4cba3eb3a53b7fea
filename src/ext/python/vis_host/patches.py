"""The operations that change a live view's nodes."""

from collections.abc import Iterator
from typing import Any

from . import components
from .channel import Json

MAX_NODES = 64
MAX_PER_OPERATION = 200
MAX_ITEMS = {"stats": 32, "links": 32, "steps": 200}


def settle_nodes(given: list[Any]) -> list[Json]:
    nodes = [components.settle(node) for node in given]
    for node in components.walk(nodes):
        if node["type"] in components.INPUTS:
            node["is_secret"] = node["type"] in components.SECRETS
    return nodes


def check_nodes(nodes: list[Json]) -> None:
    if len(list(components.walk(nodes))) > MAX_NODES:
        raise RuntimeError(f"a live view holds at most {MAX_NODES} nodes")
    components.check_ids(nodes)


def settle(operation: Json) -> Iterator[Json]:
    """The operation as the schema has it, in pieces if it is long."""
    if operation["op"] == "add-node":
        operation = operation | {"node_spec": settle_nodes([operation["node_spec"]])[0]}
    if isinstance(operation.get("meta"), list):
        operation = operation | {"meta": " · ".join(operation["meta"])}
    key = next((key for key in components.ITEMS.values() if operation.get(key)), None)
    if operation["op"] != "append" or key is None:
        yield operation
        return
    items = components.items(key, operation[key])
    for start in range(0, len(items), MAX_PER_OPERATION):
        yield operation | {key: items[start : start + MAX_PER_OPERATION]}


def siblings(nodes: list[Json], node_id: str) -> tuple[list[Json], int]:
    for group in [nodes, *(node["children"] for node in components.walk(nodes) if "children" in node)]:
        for place, node in enumerate(group):
            if node["id"] == node_id:
                return group, place
    raise RuntimeError(f"the view has no node `{node_id}`")


def apply(nodes: list[Json], operation: Json) -> None:
    if operation["op"] == "add-node":
        check_nodes([*nodes, operation["node_spec"]])
        group, place = siblings(nodes, operation["after"]) if operation.get("after") else (nodes, len(nodes))
        group.insert(place + 1, operation["node_spec"])
        return
    group, place = siblings(nodes, operation["node_id"])
    node, key = group[place], components.ITEMS.get(group[place]["type"])
    match operation["op"]:
        case "remove-node":
            del group[place]
        case "set":
            changes = {name: value for name, value in operation.items() if name in components.KEYS[node["type"]]}
            group[place] = {name: value for name, value in (node | changes).items() if (name, value) != ("detail", "")}
        case "set-value" if node["type"] in components.INPUTS - components.SECRETS:
            node["value"] = operation["value"]
        case "clear" if key:
            node[key] = []
        case "remove" if key and key != "lines":
            node[key] = [item for item in node[key] if item["id"] not in operation["item_ids"]]
        case "append" if key == "lines":
            node["total_lines"] = node.get("total_lines", len(node[key])) + len(operation[key])
            node[key] = [*node[key], *operation[key]][-node["window_lines"] :]
        case "append" if key:
            merged = {item["id"]: item for item in [*node[key], *operation.get(key, [])]}
            node[key] = list(merged.values())[-MAX_ITEMS.get(key, int(node.get("max_rows", 0))) :]
            for added in operation.get("groups", []):
                known = {one["id"]: one for one in node.get("groups", [])}
                node["groups"] = list((known | {added["id"]: known.get(added["id"], {}) | added}).values())
        case other:
            raise RuntimeError(f"a {node['type']} node takes no `{other}`")
