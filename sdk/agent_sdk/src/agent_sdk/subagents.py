"""Running sub-agents. A step is `(agent, task)` or `{"agent": ..., "task": ...}`."""

from collections.abc import Sequence
from typing import Any, cast

from ._server import Json, detect_branch, request

Step = tuple[str, str] | Json


def _call(call: str, branch: str | int | None, /, **arguments: Any) -> Json:
    body = {**arguments, "branch": detect_branch() if branch is None else str(branch)}
    return cast("Json", request(f"/subagents/{call}", body, method="GET" if call == "list" else "POST"))


def run(agent: str, task: str, *, branch: str | int | None = None) -> Json:
    """Give `ok`, `response` and `error`."""
    return _call("run", branch, agent=agent, task=task)


def parallel(tasks: Sequence[Step], *, synthesize: str | Step | None = None, branch: str | int | None = None) -> Json:
    """Run them side by side. Give `results`, and with a synthesizer `final`."""
    return _call("parallel", branch, tasks=tasks, synthesize=synthesize)


def chain(steps: Sequence[Step], *, synthesize: str | Step | None = None, branch: str | int | None = None) -> Json:
    """Run them in turn, each with the answer before it. A step may be `{"parallel": [...], "as": name}`."""
    return _call("chain", branch, steps=steps, synthesize=synthesize)


def run_chain(name: str, input: str = "", *, branch: str | int | None = None) -> Json:
    """Run the preset `<name>.chain.md`."""
    return _call("run_chain", branch, name=name, input=input)


def list_subagents(*, branch: str | int | None = None) -> Json:
    """Give `agents` and `chains`."""
    return _call("list", branch)
