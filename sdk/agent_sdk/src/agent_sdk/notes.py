"""Pages, files and tables."""

import base64
from collections.abc import Sequence
from typing import cast

from ._server import Door, Json


class Notes(Door):
    """A page is named by its id, or as "active"."""

    _route = "notes"

    def pages(self) -> list[Json]:
        """All pages, oldest first."""
        return cast("list[Json]", self._call("pages"))

    def read(self, page: str) -> str:
        """Its Markdown; empty if there is no such page."""
        return cast("str", self._call("read", page=page))

    def write(self, page: str, content: str) -> bool:
        """Replace the page, or make it."""
        return cast("bool", self._call("write", page=page, content=content))

    def append(self, page: str, text: str, *, sep: str = "\n\n") -> bool:
        """Add a block."""
        return cast("bool", self._call("append", page=page, text=text, sep=sep))

    def delete(self, page: str) -> bool:
        """Remove it. Its children move to its parent."""
        return cast("bool", self._call("delete", page=page))

    def create(
        self, name: str, *, title: str | None = None, parent: str | None = "active", source: str | None = None
    ) -> str:
        """Give the new page's id. With no parent, it is a root."""
        return cast("str", self._call("create", name=name, title=title, parent=parent, source=source))

    def search(self, query: str, *, limit: int = 20) -> list[Json]:
        """The pages that hold the text, in any case."""
        return cast("list[Json]", self._call("search", query=query, limit=limit))

    def assembled(self) -> str:
        """The whole notebook, depth first."""
        return cast("str", self._call("assembled"))

    def tree(self) -> dict[str, list[Json]]:
        """The pages by parent, with roots under the empty id."""
        return cast("dict[str, list[Json]]", self._call("tree"))

    def children(self, page: str) -> list[Json]:
        """The pages right below it."""
        return cast("list[Json]", self._call("children", page=page))

    def add_block(self, page: str, fence: str, src: str) -> bool:
        """Add an empty fence."""
        return cast("bool", self._call("add_block", page=page, fence=fence, src=src))

    def add_image(self, page: str, src: str) -> bool:
        """Add an image."""
        return cast("bool", self._call("add_image", page=page, src=src))

    def add_youtube(self, page: str, src: str) -> bool:
        """Add a video."""
        return cast("bool", self._call("add_youtube", page=page, src=src))

    def add_pdf(self, page: str, src: str) -> bool:
        """Add a PDF."""
        return cast("bool", self._call("add_pdf", page=page, src=src))

    def download_to_files(self, url: str, name: str | None = None) -> str:
        """Fetch it into `files/`, and give its path."""
        return cast("str", self._call("download_to_files", url=url, name=name))

    def parsed(self, page: str) -> list[Json]:
        """Its blocks, in order."""
        return cast("list[Json]", self._call("parsed", page=page))

    def headings(self, page: str) -> list[Json]:
        """Each has `level` and `text`."""
        return cast("list[Json]", self._call("headings", page=page))

    def tasks(self, page: str) -> list[Json]:
        """Each has `done` and `text`."""
        return cast("list[Json]", self._call("tasks", page=page))

    def tables(self, page: str) -> list[Json]:
        """Its Markdown tables."""
        return cast("list[Json]", self._call("tables", page=page))

    def ideas(self, page: str) -> list[Json]:
        """The ideas that it refers to."""
        return cast("list[Json]", self._call("ideas", page=page))

    def databases(self, page: str) -> list[Json]:
        """Its databases, with their rows."""
        return cast("list[Json]", self._call("databases", page=page))

    def plugins(self, page: str) -> list[Json]:
        """Each has `id` and `params`."""
        return cast("list[Json]", self._call("plugins", page=page))

    def handlers(self, page: str) -> list[Json]:
        """Its Python fences. None is run."""
        return cast("list[Json]", self._call("handlers", page=page))

    def refs(self, page: str) -> list[Json]:
        """Its refs, each with its `value`."""
        return cast("list[Json]", self._call("refs", page=page))

    def set_ref(self, token: str, value: str) -> bool:
        """Write the cell of a two-way ref."""
        return cast("bool", self._call("set_ref", token=token, value=value))

    def create_table(self, table: str, columns: Sequence[str] = ()) -> bool:
        """Make a table, or add columns to it."""
        return cast("bool", self._call("create_table", table=table, columns=columns))

    def insert(self, table: str, rows: list[Json] | Json | str) -> list[str]:
        """Add rows, or text in JSON or CSV. Give their ids."""
        return cast("list[str]", self._call("insert", table=table, rows=rows))

    def rows(self, table: str) -> list[Json]:
        """A table's rows."""
        return cast("list[Json]", self._call("rows", table=table))

    def save_file(self, name: str, data: bytes | str) -> str:
        """Keep it in `files/`, and give its path."""
        encoded = base64.b64encode(data.encode() if isinstance(data, str) else data).decode()
        return cast("str", self._call("save_file", name=name, data=encoded, base64=True))
