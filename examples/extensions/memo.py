"""Facts about a project that one turn learns, and later sessions are told."""

from typing import Any

import blockether.vis.extension as vis

MAX_FACTS = 50


def _prefix() -> str:
    return f"{vis.project_root()}: "


def facts() -> dict[str, str]:
    return {key.removeprefix(_prefix()): vis.state[key] for key in vis.state if key.startswith(_prefix())}


def listed() -> str:
    return "\n".join(f"- {topic}: {fact}" for topic, fact in facts().items())


class Memo:
    @vis.method(tag="mutation")
    def remember(self, topic: str, fact: str) -> str:
        """Keep a fact for later sessions, in place of any earlier one on the topic."""
        if len(facts()) >= MAX_FACTS and topic not in facts():
            raise ValueError(f"there are {MAX_FACTS} facts already: forget one first")
        vis.state[_prefix() + topic] = fact
        return f"Remembered {topic}."

    @vis.method(tag="mutation")
    def forget(self, topic: str) -> bool:
        """Drop a fact that no longer holds. Says whether there was one."""
        return vis.state.pop(_prefix() + topic, None) is not None


def prompt(_: dict[str, Any]) -> str | None:
    """Tells the model the facts."""
    return f"Notes from earlier sessions, which may be out of date:\n{listed()}" if facts() else None


vis.register_extension(
    vis.Extension(
        name="memo",
        description="Keeps facts about a project between sessions.",
        alias="memo",
        prompt=prompt,
        symbols=[vis.Symbol(Memo(), name="memo")],
        slash_commands=[
            vis.SlashCommand("memo", lambda _: vis.ok(listed() or "No facts.", data=facts()), "List them.")
        ],
    )
)
