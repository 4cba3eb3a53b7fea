"""`python_execution`: the model's code, in one namespace that lasts for the turn."""

import ast
import asyncio
import inspect
import linecache
import os
import queue
import re
import sys
import threading
import traceback
import uuid
from collections.abc import Callable, Generator
from typing import Any

from . import channel, sdk
from .channel import Json
from .operations import SessionOperations

MAX_OUTPUT_BYTES = 1 << 20
FUNCTIONS = "attach list_attachments get_attachment read_attachment show_attachment read_session list_sessions"


class Output:
    """The end of all that is printed, by child processes too."""

    def __init__(self) -> None:
        self._reader, self._writer = os.pipe()
        self._mark, self._taken = uuid.uuid4().bytes, queue.SimpleQueue[bytes]()
        for descriptor in (1, 2):
            os.dup2(self._writer, descriptor)
        threading.Thread(target=self._collect, daemon=True).start()

    def _collect(self) -> None:
        kept = bytearray()
        while piece := os.read(self._reader, 1 << 16):
            kept += piece
            if (end := kept.find(self._mark, max(0, len(kept) - len(piece) - len(self._mark)))) >= 0:
                self._taken.put(bytes(kept[:end]))
                del kept[: end + len(self._mark)]
            del kept[:-MAX_OUTPUT_BYTES]

    def take(self) -> str:
        os.write(self._writer, self._mark)
        return self._taken.get().decode(errors="replace")


class Tool:
    """A tool, a namespace of them, or both."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._call: Callable[..., Any] | None = None

    async def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self._call is None:
            raise TypeError(f"{self._name} is a namespace; apropos({self._name!r}) lists its tools")
        return await asyncio.to_thread(self._call, *args, **kwargs)

    def __repr__(self) -> str:
        return f"<tool {self._name}>"


def _also_awaitable(function: Callable[..., Any]) -> Callable[..., Any]:
    """Prompts differ on whether these functions are awaited, so their results work both ways."""

    def call(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)

        def wait(_: object) -> Generator[None, None, Any]:
            return result
            yield

        return type(type(result).__name__, (type(result),), {"__await__": wait})(result)

    return call


class Interpreter:
    def start(self, sdk_folder: str, tools: list[Json], session: Json) -> None:
        vis, root = sdk.load(sdk_folder, SessionOperations()), Tool("")
        self.docs: dict[str, str] = {}
        for tool in tools:
            node = root
            for part in (re.sub(r"\W|^(?=\d)", "_", part) for part in tool["name"].split(".")):
                node = vars(node).setdefault(part, Tool(f"{node._name}.{part}".lstrip(".")))
            node._call = vis.tools[tool["name"]]
            if not tool["is_hidden"]:
                self.docs[node._name] = tool["doc"]
        functions = {name: getattr(vis, name) for name in FUNCTIONS.split()}
        functions |= {"doc": self._doc, "apropos": self._apropos}
        self.names: Json = {name: tool for name, tool in vars(root).items() if isinstance(tool, Tool)}
        self.names |= {name: _also_awaitable(function) for name, function in functions.items()}
        self.names |= {"session": session, "asyncio": asyncio, "__name__": "__main__"}
        self.loop, self.output, self.count = asyncio.new_event_loop(), Output(), 0
        sys.dont_write_bytecode = True
        sys.path.insert(0, "")

    def _doc(self, tool: Any) -> str:
        name = getattr(tool, "_name", tool)
        found = [doc for own, doc in self.docs.items() if own == name or own.startswith(f"{name}.")]
        return "\n\n".join(found) or f"There is no tool `{name}`; apropos() lists them."

    def _apropos(self, pattern: str = "") -> dict[str, str]:
        found = {name: doc for name, doc in self.docs.items() if re.search(pattern, f"{name}\n{doc}", re.I)}
        return {name: " ".join(doc.splitlines()[:2]) for name, doc in found.items()}

    def execute(self, code: str) -> Json:
        self.count += 1
        filename, error = f"<code {self.count}>", None
        linecache.cache[filename] = (len(code), None, code.splitlines(keepends=True), filename)
        try:
            self._run(ast.parse(code, filename).body, filename)
        except BaseException as raised:
            frames = [it for it in traceback.extract_tb(raised.__traceback__) if it.filename.startswith("<code ")]
            error = "".join([*traceback.format_list(frames[-5:]), *traceback.format_exception_only(raised)])
        return {"stdout": self.output.take(), "error": error}

    def _run(self, statements: list[ast.stmt], filename: str) -> None:
        """The value of a last expression is printed."""
        last = statements.pop() if statements and isinstance(statements[-1], ast.Expr) else None
        self._evaluate(ast.Module(statements, []), filename, "exec")
        if isinstance(last, ast.Expr):
            value = self._evaluate(ast.Expression(last.value), filename, "eval")
            value = self.loop.run_until_complete(value) if inspect.iscoroutine(value) else value
            if value is not None:
                print(value)

    def _evaluate(self, tree: ast.Module | ast.Expression, filename: str, mode: str) -> Any:
        code = compile(tree, filename, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        value = eval(code, self.names)
        return self.loop.run_until_complete(value) if code.co_flags & inspect.CO_COROUTINE else value


def main() -> None:
    interpreter = Interpreter()
    channel.serve({"start": interpreter.start, "execute": interpreter.execute})
