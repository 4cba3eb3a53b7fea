"""Define a tool and a sub-agent, fan out, and file the answers as linked ideas in a page.

With `vis serve` running in a repository: python examples/research.py README.md docs/turn.md
"""

import sys
from typing import Any

from agent_sdk import Ideas, Notes, create_subagent, subagents, tool

BRANCH = "research"


@tool("count_words", "Count the words in a file of the workspace.", {"path": str})
def count_words(args: dict[str, Any]) -> int:
    with open(args["path"]) as file:
        return len(file.read().split())


editor = create_subagent(
    "editor",
    description="Judges one document.",
    allowed_tools=["read"],
    tools=[count_words],
    system_prompt="Say in one sentence how long the document is, and what could be cut from it.",
)
editor.save(BRANCH)

found = subagents.parallel([("editor", path) for path in sys.argv[1:]], synthesize="oracle", branch=BRANCH)
if not found["ok"]:
    sys.exit(f"an agent failed: {found}")

notes, ideas = Notes(BRANCH), Ideas(BRANCH)
page = notes.create("Editing")
verdict = ideas.ingest(f"{found['final']} #verdict", page)
for result in found["results"]:
    finding = ideas.create(result["response"], title=result["task"], tags=["finding"], note=page)
    ideas.link(finding["id"], verdict["id"], "supports")
print(page)
