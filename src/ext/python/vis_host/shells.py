"""The processes of `vis.shell` and `vis.jailed_shell`."""

import atexit
import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import threading
import time
import uuid
from collections.abc import Mapping
from typing import Any

from . import channel, files
from .channel import Json

# How long `run` waits where no `timeout_secs` is given. The handle can wait longer.
RUN_SECONDS = 10
MAX_READ_BYTES = 8 << 20
MAX_ENDED_JOBS = 256
UNMEASURED = ("cpu_ms", "cpu_percent", "rss_bytes", "attach", "keys", "note")

_jobs: dict[str, "Job"] = {}
_logs = tempfile.mkdtemp(prefix="vis-turn-")
atexit.register(shutil.rmtree, _logs, ignore_errors=True)


class Job:
    def __init__(self, options: Mapping[str, Any], declared: Json | None) -> None:
        self.command, self.timeout = options.get("command"), options.get("timeout_secs")
        if not self.command:
            raise RuntimeError("a shell needs a `command`")
        self.id = str(options.get("id") or f"sh-{uuid.uuid4().hex[:8]}")
        self.cwd, self.log = str(files.resolve(options.get("cwd") or "")), os.path.join(_logs, uuid.uuid4().hex)
        shell = shutil.which("bash") or "/bin/sh"
        words = [shell, "-c", self.command] if isinstance(self.command, str) else list(map(str, self.command))
        jail: Json = {"command": [], "variables": os.environ}
        if declared is not None:
            jail = channel.ask("jail", folders=[str(files.resolve(it)) for it in options.get("allow_read_write") or []])
        given = {**(declared or {}), **(options.get("env") or {})}
        variables = {name: str(value) for name, value in {**jail["variables"], **given}.items() if value is not None}
        self.status, self.started, self.ended = "running", time.time(), 0.0
        self.has_ended = threading.Event()
        with open(self.log, "wb") as log:
            self.process = subprocess.Popen(
                [*jail["command"], *words],
                cwd=self.cwd,
                env=variables,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        timer = threading.Timer(float(self.timeout or 0), self.stop, ["timed_out"])
        if self.timeout:
            timer.daemon = True
            timer.start()
        self.process.wait()
        timer.cancel()
        self.ended, self.status = time.time(), "exited" if self.status == "running" else self.status
        with contextlib.suppress(OSError):
            if self.process.stdin:
                self.process.stdin.close()
        self.has_ended.set()

    def stop(self, status: str = "stopped") -> None:
        for number in (signal.SIGTERM, signal.SIGKILL):
            if not self.has_ended.is_set():
                self.status = status
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(self.process.pid, number)
                self.has_ended.wait(0.5)

    def wait(self, seconds: float) -> None:
        """An extension that waits for its child does not hang, and vis is told so."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0 and not self.has_ended.wait(min(left, 0.25)):
            channel.tell("alive")

    def send(self, text: str) -> None:
        with contextlib.suppress(OSError, ValueError):
            if self.process.stdin:
                self.process.stdin.write(text.encode())
                self.process.stdin.flush()

    def _read(self, offset: int | None, limit: int | None) -> tuple[int, bytes, int]:
        """The place and the bytes that were asked for, and the size of all. With no offset, the end."""
        with open(self.log, "rb") as log:
            size = log.seek(0, os.SEEK_END)
            start = log.seek(max(0, size - MAX_READ_BYTES) if offset is None or offset < 0 else min(offset, size))
            data = log.read(min(size - start, MAX_READ_BYTES))
        if offset is not None and offset < 0:
            last = b"".join(data.splitlines(keepends=True)[offset:])
            start, data = size - len(last), last
        return start, data[:limit], size

    def report(self, stage: str, offset: int | None = None, limit: int | None = None) -> Json:
        is_over, now = self.has_ended.is_set(), time.time()
        start, data, size = self._read(offset, limit)
        return dict.fromkeys(UNMEASURED) | {
            "stage": stage,
            "id": self.id,
            "cwd": self.cwd,
            "command": self.command,
            "status": self.status if is_over else "running",
            "pid": self.process.pid,
            "exit": self.process.returncode if is_over else None,
            "duration_ms": int(((self.ended or now) - self.started) * 1000),
            "uptime_ms": int((now - self.started) * 1000),
            "started_at": int(self.started * 1000),
            "finished_at": int(self.ended * 1000) if is_over else None,
            "log_path": self.log,
            "timed_out": self.status == "timed_out",
            "timeout_secs": self.timeout,
            "out": data.decode(errors="replace"),
            "out_omitted_chars": size - len(data),
            "offset": start,
            "next_offset": start + len(data),
            "is_eof": is_over and start + len(data) == size,
            "already_running": False,
        }


def perform(options: Mapping[str, Any], declared: Json | None) -> Json:
    """With `declared`, the extension's own variables, a new process runs in the turn's sandbox."""
    stage, job = options.get("op") or "run", _jobs.get(str(options.get("id")))
    if stage in ("run", "background"):
        if job and not job.has_ended.is_set():
            return job.report(stage) | {"already_running": True}
        job = _start(options, declared)
        job.wait(0 if stage == "background" else float(job.timeout or 0) + RUN_SECONDS)
    elif stage not in ("logs", "wait", "send", "stop"):
        raise RuntimeError(f"there is no shell op {stage!r}: use run, background, logs, wait, send or stop")
    elif job is None:
        raise RuntimeError(f"there is no shell with the id {options.get('id')!r}")
    elif stage == "wait":
        job.wait(float(options.get("seconds", 120)))
    elif stage == "send":
        job.send(str(options.get("text", "")) + ("\n" if options.get("is_enter", True) else ""))
    elif stage == "stop":
        job.stop()
    return job.report(stage, options.get("offset"), options.get("limit"))


def _start(options: Mapping[str, Any], declared: Json | None) -> Job:
    for old in [job for job in list(_jobs.values()) if job.has_ended.is_set()][:-MAX_ENDED_JOBS]:
        if _jobs.pop(old.id, None):
            os.unlink(old.log)
    job = Job(options, declared)
    _jobs[job.id] = job
    if request := channel.current():
        request.on_cancel.append(job.stop)
    return job
