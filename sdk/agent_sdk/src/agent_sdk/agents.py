"""Defining sub-agents, and asking one."""

import asyncio
import dataclasses
import inspect
import json
import os
import re
import textwrap
from collections.abc import AsyncIterator
from pathlib import Path

from ._server import Json, detect_branch, home, request
from ._server import branch_id as checked
from .tools import Tool


@dataclasses.dataclass
class AgentOptions:
    """With `allowed_tools` None the agent has its own tools, or else the default ones. An empty list grants none."""

    allowed_tools: list[str] | None = None
    system_prompt: str = ""
    model: str = ""
    max_iterations: int | None = None
    branch: str | None = None
    thread: str | None = None
    agent_dir: str = ""
    base_url: str | None = None
    agent_name: str = ""
    provider: str = ""


async def query(prompt: str, options: AgentOptions | None = None) -> AsyncIterator[Json]:
    """Yield one message, with `response`, `tool_calls` and `finish_reason`."""
    options = options or AgentOptions()
    branch = detect_branch() if options.branch is None else str(options.branch)
    body = {**dataclasses.asdict(options), "prompt": prompt, "branch": branch}
    yield await asyncio.to_thread(request, "/pi/query", body, options.base_url)


def _word(name: str) -> str:
    if not re.fullmatch(r"[\w-]+", name):
        raise ValueError(f"{name!r} cannot be the name of an agent or a tool: use letters, digits, _ and -")
    return name


def _in_branch(given: str | Path, folder: Path) -> Path:
    """The file's path from the branch's folder."""
    path = Path(given)
    if path.is_absolute() and (real := path.parent.resolve() / path.name).is_relative_to(folder.resolve()):
        return real.relative_to(folder.resolve())
    if path.is_absolute() or ".." in path.parts:
        raise ValueError(f"{given} is outside the branch, which is in {folder}")
    return path


def _tool_scene(given: str | Path | Tool, folder: Path) -> Json:
    if isinstance(given, Tool):
        types = ", ".join(f"{key!r}: {kind.__name__}" for key, kind in given.schema.items())
        source = textwrap.dedent(inspect.getsource(given.function))
        body = source[re.search(r"^(async )?def ", source, re.MULTILINE).start() :]  # type: ignore[union-attr]
        code = "from __future__ import annotations\n"
        code += f"@tool({given.name!r}, {given.description!r}, {{{types}}})\n{body}"
        return {"id": f"tool_{_word(given.name)}", "code": code}
    path = _in_branch(given, folder)
    found = re.search(r"""^\s*@(?:\w+\.)?tool\(\s*(?:name\s*=\s*)?["']([\w-]+)""", (folder / path).read_text(), re.M)
    if not found:
        raise ValueError(f"{given} has no @tool")
    return {"id": f"tool_{found[1]}", "code_file": str(path)}


@dataclasses.dataclass
class SubAgent:
    name: str
    description: str
    allowed_tools: list[str]
    system_prompt: str
    tools: list[str | Path | Tool]
    model: str
    max_iterations: int
    arg_key: str
    prompt_template: str

    @property
    def capability(self) -> str:
        return f"subagent.{self.name}"

    def scenes(self, branch_id: str | int) -> list[Json]:
        """Its own scene, and one for each of its tools. Nothing is written."""
        return self._scenes(home() / "branches" / checked(branch_id))

    def _scenes(self, folder: Path) -> list[Json]:
        tools = [_tool_scene(given, folder) for given in self.tools]
        allowed = dict.fromkeys([*self.allowed_tools, *(scene["id"].replace("_", ".", 1) for scene in tools)])
        own = {key: value for key, value in vars(self).items() if key != "tools"}
        return [{"id": f"subagent_{_word(self.name)}", **own, "allowed_tools": list(allowed)}, *tools]

    def save(
        self,
        branch_id: str | int,
        *,
        branches_dir: str | Path | None = None,
        reload: bool = True,
        base_url: str | None = None,
    ) -> list[str]:
        """Write its scenes, and give their paths."""
        folder, paths = Path(branches_dir or home() / "branches", checked(branch_id)), []
        for made in (folder.parent.parent, folder.parent, folder, folder / "scenes"):
            made.mkdir(mode=0o700, parents=True, exist_ok=True)
        for scene in self._scenes(folder):
            staged = folder / "scenes" / f".{scene['id']}.{os.getpid()}"
            staged.write_text(json.dumps(scene, indent=2))
            paths.append(str(staged.replace(staged.with_name(f"{scene['id']}.json"))))
        if reload:
            request("/tools/reload", {}, base_url)
        return paths


def create_subagent(
    name: str,
    *,
    description: str,
    allowed_tools: list[str],
    system_prompt: str,
    tools: list[str | Path | Tool] | None = None,
    model: str = "",
    max_iterations: int = 5,
    arg_key: str = "text",
    prompt_template: str | None = None,
) -> SubAgent:
    """An agent with only these tools. A `Tool` is saved as its function's source, so that must import what it uses."""
    template = prompt_template or f"{{{arg_key}}}"
    return SubAgent(
        _word(name), description, allowed_tools, system_prompt, tools or [], model, max_iterations, arg_key, template
    )
