"""Python functions as tools."""

import asyncio
import inspect
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

from ._server import Json, request
from ._server import branch_id as checked

Function = Callable[[Json], Any]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, type]
    function: Function

    @property
    def capability(self) -> str:
        return f"tool.{self.name}"

    def __call__(self, args: Json) -> Any:
        """Run it here, with its result as the model would get it."""
        result = self.function(args)
        result = asyncio.run(result) if inspect.iscoroutine(result) else result
        parts = result.get("content") if isinstance(result, dict) else None
        texts = (it.get("text") for it in parts or () if isinstance(it, dict) and it.get("type") == "text")
        return next(texts, result) if isinstance(parts, list) else result


def tool(name: str, description: str, schema: dict[str, type]) -> Callable[[Function], Tool]:
    """Expose a function of one dict as `tool.<name>`. When vis runs the file, the function is called at once."""
    names = sys._getframe(1).f_globals

    def decorate(function: Function) -> Tool:
        made = Tool(name, description, schema, function)
        if "GG" in names:
            inputs = names["GG"].inputs
            names["_result"] = made({key: kind(inputs[key]) for key, kind in schema.items()})
        return made

    return decorate


def discover_tools(branch_id: str | int, *, scripts_subdir: str = "scripts", reload: bool = True) -> list[str]:
    """Register each file of the folder that has exactly one `@tool`, and give their ids. Warn of the others."""
    body = {"branch": checked(branch_id), "scripts_subdir": scripts_subdir, "reload": reload}
    found = request("/tools/discover", body)
    for warning in found["warnings"]:
        warnings.warn(warning, stacklevel=2)
    return cast("list[str]", found["tools"])


def add_requirements(branch_id: str | int, packages: list[str]) -> Json:
    """Install packages for the branch's tools."""
    return cast("Json", request("/tools/add_requirements", {"branch": checked(branch_id), "packages": packages}))
