"""The graph of ideas."""

import re
from collections.abc import Sequence
from typing import cast

from ._server import Door, Json

EDGE_TYPES = ["extends", "supports", "references", "contradicts", "similar_to", "example_of", "parent_of"]
_HASHTAG = re.compile(r"(?:^|[^\S\n]+|(\n))#([\w-]+)")


class Ideas(Door):
    _route = "ideas"

    @staticmethod
    def parse_tags(text: str) -> tuple[str, list[str]]:
        """The text without its hashtags, and those. It needs no server."""
        tags = dict.fromkeys(found[2] for found in _HASHTAG.finditer(text))
        return _HASHTAG.sub(r"\1", text).strip().replace("\n ", "\n"), list(tags)

    def create(
        self,
        content: str,
        *,
        tags: str | Sequence[str] | None = None,
        type: str = "fleeting",
        parent: str | None = None,
        title: str | None = None,
        color: str | None = None,
        note: str | None = None,
        after: str | None = None,
    ) -> Json:
        """With `note`, its ref goes into that page."""
        return cast(
            "Json",
            self._call(
                "create",
                content=content,
                tags=tags,
                type=type,
                parent=parent,
                title=title,
                color=color,
                note=note,
                after=after,
            ),
        )

    def ingest(
        self,
        text: str,
        note: str,
        *,
        type: str = "fleeting",
        extra_tags: str | Sequence[str] | None = None,
        after: str | None = None,
    ) -> Json:
        """Make an idea in a page, with the text's hashtags as its tags."""
        return cast("Json", self._call("ingest", text=text, note=note, type=type, extra_tags=extra_tags, after=after))

    def get(self, idea_id: str) -> Json | None:
        """Its row."""
        return cast("Json | None", self._call("get", idea_id=idea_id))

    def all(self) -> list[Json]:
        """All rows, oldest first."""
        return cast("list[Json]", self._call("all"))

    def find(
        self,
        *,
        text: str | None = None,
        tag: str | None = None,
        type: str | None = None,
        parent: str | None = None,
        limit: int = 50,
    ) -> list[Json]:
        """The rows that pass all the filters."""
        return cast("list[Json]", self._call("find", text=text, tag=tag, type=type, parent=parent, limit=limit))

    def edges(self, idea_id: str | None = None) -> list[Json]:
        """All links, or one idea's."""
        return cast("list[Json]", self._call("edges", idea_id=idea_id))

    def neighbors(self, idea_id: str) -> list[Json]:
        """The ideas that are one link away."""
        return cast("list[Json]", self._call("neighbors", idea_id=idea_id))

    def link(
        self, source: str, target: str, type: str = "references", *, weight: float = 0.6, context: str | None = None
    ) -> Json:
        """Link two ideas, once for each type."""
        return cast("Json", self._call("link", source=source, target=target, type=type, weight=weight, context=context))

    def insert_into_note(self, idea_id: str, note: str, *, after: str | None = None) -> Json:
        """Put the idea's ref into a page."""
        return cast("Json", self._call("insert_into_note", idea_id=idea_id, note=note, after=after))
