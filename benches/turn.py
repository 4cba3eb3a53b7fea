#!/usr/bin/env python3
"""Time whole stored turns against an instant model, and measure the memory of a long one."""

import functools
import itertools
import json
import statistics
import urllib.request
from pathlib import Path

import harness
from harness import Json, Script, Vis

WINDOW_TOKENS = 8000


def shell_calls(count: int) -> Script:
    done = harness.text("Done.")

    def reply(request: Json) -> bytes:
        made = len(harness.tool_results(request))
        return harness.bash(f"echo hi # {made}") if made < count else done

    return reply


def long_turn(steps: int) -> Script:
    """Makes `steps` calls that print 2 KB each, and refuses a request that is past the window."""
    numbers = itertools.count()

    def reply(request: Json) -> bytes:
        if len(json.dumps(request)) > WINDOW_TOKENS * 4:
            error = {"error": {"code": "context_length_exceeded", "message": "too long"}}
            return harness.response("400 Bad Request", "application/json", json.dumps(error))
        if "tools" not in request or (step := next(numbers)) >= steps:
            return harness.text("A summary, or the answer.")
        return harness.bash(f"printf '%02000d' {step}")

    return reply


def memory(vis: Vis, *command: str) -> str:
    """The peak counts pages of the binary, which all processes of vis share."""
    return f"peak {vis.peak_mib(*command):.1f} MiB, private {vis.private_mib(*command):.1f} MiB"


def report(binary: Path, name: str, script: Script, runs: int) -> None:
    with harness.scripted(binary, script) as vis:
        command = ("turn", "Say hello.", "--output", "jsonl")
        vis.run(*command)
        wall = statistics.median(vis.wall_ms(*command) for _ in range(runs))
        print(f"{name}: {wall:.1f} ms, {memory(vis, *command)}")


def report_long_session(binary: Path, turns: int, runs: int) -> None:
    """Sets a continued turn beside a fresh one, and beside a client that only posts the same request."""
    latest: Json = {}
    answer = harness.text("word " * 100)

    def reply(request: Json) -> bytes:
        latest.update(request)
        return answer

    def post(url: str, body: bytes) -> None:
        with urllib.request.urlopen(url, body) as response:
            response.read()

    with harness.scripted(binary, reply) as vis:
        go_on = ("turn", "--name", "long", "Say some more.")
        for _ in range(turns):
            vis.run(*go_on)
        body = json.dumps(latest).encode()
        posting = functools.partial(post, vis.env["VIS_BASE_URL"], body)
        rounds = [(vis.wall_ms("turn", "Hello."), vis.wall_ms(*go_on), harness.timed_ms(posting)) for _ in range(runs)]
    fresh, continued, sending = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"after {turns:,} turns ({len(body) // 1000} KB): {continued:.1f} ms, of which sending takes {sending:.1f}; "
        f"the rest is {(continued - sending) / fresh:.1f} times a fresh turn's {fresh:.1f} ms"
    )


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--runs", type=int, default=30)
    options = parser.parse_args()
    many_deltas = harness.text(*["word "] * 20_000)
    report(options.vis, "plain turn", shell_calls(0), options.runs)
    report(options.vis, "20 shell calls", shell_calls(20), options.runs)
    report(options.vis, "20,000 deltas", lambda _: many_deltas, options.runs)
    report_long_session(options.vis, 1000, options.runs)
    for steps in (50, 500):
        with harness.scripted(options.vis, long_turn(steps)) as vis:
            print(f"{steps} steps in a window of {WINDOW_TOKENS:,} tokens: {memory(vis, 'turn', 'Go.')}")


if __name__ == "__main__":
    main()
