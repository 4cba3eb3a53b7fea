#!/usr/bin/env python3
"""Measure how soon a follower sees an event, what it costs while idle, and how soon `vis cancel` works."""

import json
import statistics
import time
from pathlib import Path

import harness
from harness import Json

STEPS = 200
IDLE_SECONDS = 10


def cpu_ms(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e6


def measure_follower(binary: Path) -> None:
    """The clock starts when the model sends a call, so the figure includes the runner's parsing and commit."""
    sent: list[float] = []

    def script(request: Json) -> bytes:
        if request["messages"][-1]["content"] == "first" or len(sent) == STEPS:
            return harness.text("Done.")
        # By then the follower is asleep again, and has to be woken.
        time.sleep(0.01)
        reply = harness.bash("sleep 0.01")
        sent.append(time.perf_counter())
        return reply

    with harness.scripted(binary, script) as vis:
        vis.run("turn", "first", "--name", "s")
        with vis.start("attach", "s", "--follow", "--output", "jsonl") as follower:
            assert follower.stdout
            vis.run("turn", "second", "-s", "s", "--detach")
            delays: list[float] = []
            for line in follower.stdout:
                now, event = time.perf_counter(), json.loads(line)
                if event["type"] == "content.block.started" and event["block"]["type"] == "tool":
                    delays.append((now - sent[len(delays)]) * 1000)
                if event["type"] == "turn.completed" and delays:
                    break
            median, slow = statistics.median(delays), statistics.quantiles(delays, n=20)[-1]
            print(f"model's reply to follower's line: {median:.2f} ms median, {slow:.2f} ms at the 95th percentile")
            time.sleep(0.5)
            before = cpu_ms(follower.pid)
            time.sleep(IDLE_SECONDS)
            print(f"idle follower: {cpu_ms(follower.pid) - before:.3f} ms of CPU in {IDLE_SECONDS} s")
            follower.terminate()


def measure_cancel(binary: Path, name: str, command: str) -> None:
    with harness.scripted(binary, lambda _: harness.bash(f"{command}; touch started; sleep 60")) as vis:
        times = []
        for number in range(10):
            vis.run("turn", "go", "--name", f"s{number}", "--detach")
            while not (vis.work / "started").exists():
                time.sleep(0.005)
            times.append(vis.wall_ms("cancel", f"s{number}"))
            (vis.work / "started").unlink()
        print(f"cancel, {name}: {statistics.median(times):.0f} ms")


def main() -> None:
    binary = harness.parser(__doc__).parse_args().vis
    measure_follower(binary)
    measure_cancel(binary, "an ordinary command", "true")
    measure_cancel(binary, "a command that ignores SIGTERM", "trap '' TERM")


if __name__ == "__main__":
    main()
