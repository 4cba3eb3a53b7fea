#!/usr/bin/env python3
"""Measure what keeping a turn's changes costs in a repository of 50,000 files, beside `git status`."""

import functools
import statistics
import time

import harness
import workspace
from harness import Json

EDITED = "package-0/module-0/part-0/source_0.rs"


def reply(request: Json) -> bytes:
    if harness.tool_results(request):
        return harness.text("Done.")
    now = str(time.monotonic_ns())
    calls = {
        "read": harness.call("read", {"path": ".gitignore"}),
        "write": harness.call("write", {"path": f"new-{now}", "content": now}),
        "bash": harness.bash(f"echo {now} > {EDITED}"),
    }
    return calls[request["messages"][-1]["content"]]


def main() -> None:
    binary = harness.parser(__doc__).parse_args().vis
    with harness.scripted(binary, reply) as large, harness.scripted(binary, reply) as small:
        for vis, files in ((large, 50_000), (small, 10)):
            workspace.build(vis, files)
            workspace.git(vis, "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-qm", "files")
        time.sleep(2)
        git_status = functools.partial(workspace.git, large, "status")
        git_status()
        for tool in ("read", "write", "bash"):
            runs = [
                (small.wall_ms("turn", tool), large.wall_ms("turn", tool), harness.timed_ms(git_status))
                for _ in range(21)
            ]
            few, many, status = (statistics.median(times) for times in zip(*runs, strict=True))
            print(f"{tool}: {few:.1f} ms in 10 files, {many:.1f} ms in 50,000, git status {status:.1f} ms", end="")
            print(f": {many / status:.2f} times git's")


if __name__ == "__main__":
    main()
