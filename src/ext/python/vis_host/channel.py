"""JSON lines to and from vis, on descriptor 3. `src/ext/process/channel.rs` describes the frames."""

import atexit
import contextlib
import itertools
import json
import os
import queue
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any

Json = dict[str, Any]
Handler = Callable[..., Any]

PROTOCOL = 1
DESCRIPTOR = 3
MAX_FRAME_BYTES = 64 << 20


class Cancelled(BaseException):
    """Raised in the thread of a request that vis no longer waits for."""


class Ended(RuntimeError):
    """The request that an operation belonged to ended first."""


class Request:
    """Something that vis asked, for as long as it is being answered."""

    def __init__(self, frame: Json) -> None:
        self.frame = frame
        self.place: Json = frame["params"].pop("place", {})
        self.thread: int | None = None
        self.on_cancel: list[Callable[[], None]] = []


_current: ContextVar[Request | None] = ContextVar("request", default=None)
_running: dict[int, Request] = {}
_waiting: dict[int, tuple[Request | None, "queue.SimpleQueue[Json | None]"]] = {}
_ids = itertools.count(1)
_writing = threading.Lock()
_state = threading.RLock()
_main_is_free = threading.Semaphore()


def current() -> Request | None:
    """A thread that an extension started has no context, and counts for the request that runs if only one does."""
    with _state:
        own = _current.get()
        if own:
            return own if own.frame["id"] in _running else None
        return next(iter(_running.values())) if len(_running) == 1 else None


def ask(method: str, **params: Any) -> Any:
    replies: queue.SimpleQueue[Json | None] = queue.SimpleQueue()
    with _state:
        number, request = next(_ids), current()
        _waiting[number] = (request, replies)
    try:
        _send({"id": number, "parent": request and request.frame["id"], "method": method, "params": params})
        reply = replies.get()
    finally:
        with _state:
            del _waiting[number]
    if reply is None:
        raise Ended(f"`{method}` got no answer, since its call has ended")
    if "error" in reply:
        raise RuntimeError(reply["error"])
    return reply["result"]


def tell(method: str, **params: Any) -> None:
    request = current()
    _send({"parent": request and request.frame["id"], "method": method, "params": params})


def describe(error: BaseException) -> str:
    """The exception, and the last line that led to it in code that is not ours or Python's."""
    text = "".join(traceback.format_exception_only(type(error), error)).strip()
    foreign = (os.path.dirname(__file__), os.path.dirname(os.__file__), "<frozen")
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(foreign)]
    frames = [frame for frame in frames if "blockether" not in frame.filename]
    return f"{text} ({os.path.basename(frames[-1].filename)}, line {frames[-1].lineno})" if frames else text


def serve(handlers: Mapping[str, Handler]) -> None:
    """Requests run on the main thread while that is free, since some code works nowhere else."""
    os.set_inheritable(DESCRIPTOR, False)
    version = "{}.{}".format(*sys.version_info)
    hello = {"protocol": PROTOCOL, "executable": sys.executable, "version": version}
    handlers = {**handlers, "hello": lambda protocol: hello}
    for_main: queue.SimpleQueue[Request] = queue.SimpleQueue()
    threading.Thread(target=_read, args=(handlers, for_main), daemon=True).start()
    while True:
        with contextlib.suppress(Cancelled):
            _answer(handlers, for_main.get())


def _read(handlers: Mapping[str, Handler], for_main: "queue.SimpleQueue[Request]") -> None:
    with contextlib.suppress(OSError), open(DESCRIPTOR, "rb", closefd=False) as frames:
        for frame in map(json.loads, frames):
            if "method" not in frame:
                if waiter := _waiting.get(frame["id"]):
                    waiter[1].put(frame)
            elif frame["method"] == "cancel":
                _cancel(frame["params"]["id"])
            else:
                with _state:
                    request = _running[frame["id"]] = Request(frame)
                if _main_is_free.acquire(blocking=False):
                    for_main.put(request)
                else:
                    threading.Thread(target=_answer, args=(handlers, request), daemon=True).start()
    atexit._run_exitfuncs()
    os._exit(0)


def _answer(handlers: Mapping[str, Handler], request: Request) -> None:
    number = request.frame["id"]
    try:
        _current.set(request)
        request.thread = threading.get_ident()
        reply = {"id": number, "result": handlers[request.frame["method"]](**request.frame["params"])}
    except BaseException as error:
        reply = {"id": number, "error": describe(error)}
    finally:
        _end(number)
        if threading.current_thread() is threading.main_thread():
            _main_is_free.release()
    try:
        _send(reply)
    except (TypeError, ValueError) as error:
        _send({"id": number, "error": f"its result cannot be sent: {error}"})


def _end(number: int) -> Request | None:
    with _state:
        request = _running.pop(number, None)
        for owner, replies in _waiting.values():
            if request and owner is request:
                replies.put(None)
        return request


def _cancel(number: int) -> None:
    import ctypes

    with _state:
        request = _end(number)
        if request and request.thread:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(request.thread), ctypes.py_object(Cancelled))
    for clean_up in request.on_cancel if request else []:
        clean_up()


def _send(frame: Json) -> None:
    line = memoryview(json.dumps(frame, ensure_ascii=False, allow_nan=False).encode(errors="replace") + b"\n")
    if len(line) > MAX_FRAME_BYTES:
        raise ValueError(f"it is larger than {MAX_FRAME_BYTES >> 20} MiB")
    with _writing:
        while line:
            line = line[os.write(DESCRIPTOR, line) :]
