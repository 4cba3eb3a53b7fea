"""What the benchmarks share: a scripted model on loopback, and vis in a home of its own."""

import argparse
import contextlib
import json
import os
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
# Gives the whole HTTP response to a Chat Completions request.
Script = Callable[[Json], bytes]


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("--vis", type=Path, default=Path("target/release/vis"), help="the binary to measure")
    return arguments


def response(status: str, content_type: str, body: str) -> bytes:
    return f"HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


def stream(deltas: Sequence[Json], usage: Json | None = None) -> bytes:
    envelope = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    steps = [({"role": "assistant"}, None), *((delta, None) for delta in deltas), ({}, "stop")]
    bodies: list[Json] = [{"choices": [{"index": 0, "delta": delta, "finish_reason": end}]} for delta, end in steps]
    bodies += [{"choices": [], "usage": usage}] if usage else []
    events = [*(json.dumps(envelope | body) for body in bodies), "[DONE]"]
    # A chunk for each event, as real servers send them.
    chunks = (f"{len(chunk):x}\r\n{chunk}\r\n" for chunk in [*(f"data: {event}\n\n" for event in events), ""])
    head = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
    return "".join([head, *chunks]).encode()


def text(*deltas: str) -> bytes:
    return stream([{"content": delta} for delta in deltas])


def bash(command: str) -> bytes:
    return call("bash", {"command": command})


def call(tool: str, arguments: Json) -> bytes:
    return calls([(tool, arguments)])


def calls(wanted: Sequence[tuple[str, Json]]) -> bytes:
    functions = enumerate({"name": tool, "arguments": json.dumps(arguments)} for tool, arguments in wanted)
    listed = [
        {"index": index, "id": f"call_{time.monotonic_ns()}", "type": "function", "function": it}
        for index, it in functions
    ]
    return stream([{"tool_calls": listed}])


def tool_results(request: Json) -> list[str]:
    return [message["content"] for message in request["messages"] if message["role"] == "tool"]


def timed_ms(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def anonymous_kib(ancestor: int, candidates: Iterable[str]) -> int:
    """Of a process, and of its descendants among these names in /proc."""
    commands: dict[int, bytes] = {}
    total = 0
    for pid in sorted(int(name) for name in candidates if name.isdigit()):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            command = Path(f"/proc/{pid}/cmdline").read_bytes()
            fields = dict(re.findall(r"(PPid|RssAnon):\s+(\d+)", Path(f"/proc/{pid}/status").read_text()))
            parent = int(fields["PPid"])
            if pid == ancestor or parent in commands:
                commands[pid] = command
                # Until it calls `exec`, a child shows its parent's memory.
                if command != commands.get(parent):
                    total += int(fields.get("RssAnon", 0))
    return total


@dataclass(frozen=True)
class Vis:
    binary: Path
    work: Path
    env: dict[str, str]
    # The size of the body of each request to the model.
    request_sizes: list[int] = field(default_factory=list)

    def start(self, *args: str, under: Sequence[str] = ()) -> "subprocess.Popen[bytes]":
        command = [*under, str(self.binary), *args]
        return subprocess.Popen(command, cwd=self.work, env=self.env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)

    def run(self, *args: str, under: Sequence[str] = ()) -> bytes:
        child = self.start(*args, under=under)
        output = child.communicate()[0]
        if child.returncode:
            raise SystemExit(f"vis {' '.join(args)} exited with {child.returncode}")
        return output

    def wall_ms(self, *args: str) -> float:
        return timed_ms(lambda: self.run(*args))

    def peak_mib(self, *args: str) -> float:
        """Needs GNU time: a direct child would inherit Python's own peak."""
        report = self.work.parent / "peak"
        self.run(*args, under=["time", "--format=%M", f"--output={report}"])
        return int(report.read_text()) / 1024

    def private_mib(self, *args: str) -> float:
        """The most anonymous memory that vis and its descendants held together, sampled without a pause."""
        older = set(os.listdir("/proc"))
        child = self.start(*args)
        reader = threading.Thread(target=child.communicate)
        reader.start()
        peak_kib = 0
        while reader.is_alive():
            peak_kib = max(peak_kib, anonymous_kib(child.pid, set(os.listdir("/proc")) - older))
        if child.returncode:
            raise SystemExit(f"vis {' '.join(args)} exited with {child.returncode}")
        return peak_kib / 1024


@contextlib.contextmanager
def scripted(binary: Path, script: Script) -> Iterator[Vis]:
    sizes: list[int] = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def handle(self) -> None:
            with contextlib.suppress(ConnectionError):
                super().handle()

        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            sizes.append(len(body))
            self.wfile.write(script(json.loads(body)))

    class Server(ThreadingHTTPServer):
        request_queue_size = 1024

    with Server(("127.0.0.1", 0), Handler) as server, tempfile.TemporaryDirectory() as scratch:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        work, home = Path(scratch, "work"), Path(scratch, "home")
        work.mkdir()
        home.mkdir()
        model = {"VIS_MODEL": "openai-compatible/m", "VIS_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1"}
        try:
            yield Vis(binary.resolve(strict=True), work, {"PATH": os.environ["PATH"], "HOME": str(home)} | model, sizes)
        finally:
            server.shutdown()
