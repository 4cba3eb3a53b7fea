#!/usr/bin/env python3
"""Measure what the sandbox adds to one command, and once to a turn."""

import statistics

import harness
from harness import Json

LEVELS = ("all", "network", "write", "read")


def reply(request: Json) -> bytes:
    """The prompt is the number of commands to run."""
    wanted = int(next(message["content"] for message in request["messages"] if message["role"] == "user"))
    results = harness.tool_results(request)
    if any(result != "hi\n" for result in results):
        return harness.response("400 Bad Request", "text/plain", "a command failed")
    return harness.bash(f"echo hi # {len(results)}") if len(results) < wanted else harness.text("Done.")


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--commands", type=int, default=20)
    options = parser.parse_args()
    counts = (1, 1 + options.commands)
    times: dict[tuple[str, int], list[float]] = {(level, count): [] for level in LEVELS for count in counts}
    with harness.scripted(options.vis, reply) as vis:
        vis.run("turn", "1")
        # The levels take turns, so that a busy moment slows them alike.
        for _ in range(options.runs):
            for (level, count), samples in times.items():
                samples.append(vis.wall_ms("turn", str(count), "--allow", level))
    first = {level: statistics.median(times[level, 1]) for level in LEVELS}
    each = {level: (statistics.median(times[level, counts[1]]) - first[level]) / options.commands for level in LEVELS}
    for level in LEVELS:
        print(
            f"{level}: a turn with one command {first[level]:.1f} ms ({first[level] - first['all']:+.2f}), "
            f"each further step {each[level]:.2f} ms ({each[level] - each['all']:+.2f})"
        )


if __name__ == "__main__":
    main()
