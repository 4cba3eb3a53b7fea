"""The notebook, ideas, tools and sub-agents of a running `vis serve`."""

from . import subagents
from ._server import detect_branch
from .agents import AgentOptions, SubAgent, create_subagent, query
from .ideas import EDGE_TYPES, Ideas
from .notes import Notes
from .tools import Tool, add_requirements, discover_tools, tool

__all__ = [
    "EDGE_TYPES",
    "AgentOptions",
    "Ideas",
    "Notes",
    "SubAgent",
    "Tool",
    "add_requirements",
    "create_subagent",
    "detect_branch",
    "discover_tools",
    "query",
    "subagents",
    "tool",
]
