#!/usr/bin/env python3
"""Measure what a warm call of a Python tool adds to a turn, and time a cached catalog."""

import statistics
from pathlib import Path

import harness
from harness import Json

CALLS = 500
EXTENSION = """
import blockether.vis.extension as vis
def echo(text: str) -> str:
    "Give the text back."
    return text
symbols = [vis.Symbol(echo, tag="verification")]
vis.register_extension(vis.Extension(name="bench", description="A benchmark.", alias="b", symbols=symbols))
"""


def reply(request: Json) -> bytes:
    """The prompt is a tool and a count. Its calls run one by one, after a first that starts the host."""
    if results := harness.tool_results(request):
        return harness.text(results[-1])
    tool, count = request["messages"][-1]["content"].split()
    return harness.calls([("echo", {"text": "a"}), *[(tool, {"text": "b"})] * int(count)])


def main() -> None:
    with harness.scripted(harness.parser(__doc__).parse_args().vis, reply) as vis:
        bare = statistics.median(vis.wall_ms("ext", "catalog") for _ in range(50))
        folder = Path(vis.env["HOME"], ".vis/extensions")
        folder.mkdir(parents=True)
        (folder / "bench.py").write_text(EXTENSION)
        if vis.run("turn", "echo 1") != b"b\n":
            raise SystemExit("the tool did not run")
        cached = statistics.median(vis.wall_ms("ext", "catalog") for _ in range(50))
        print(f"ext catalog: {bare:.1f} ms with no extension, {cached:.1f} ms with a cached one")
        rounds = [[vis.wall_ms("turn", it) for it in ("echo 0", f"echo {CALLS}")] for _ in range(15)]
        none, many = (statistics.median(times) for times in zip(*rounds, strict=True))
        print(f"a turn with one call {none:.0f} ms; each further call {(many - none) / CALLS:.2f} ms, stored")


if __name__ == "__main__":
    main()
