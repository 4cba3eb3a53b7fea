#!/usr/bin/env python3
"""Time a turn with a hook extension in vis and in pi itself. It needs scripts/install-peers."""

import os
import statistics
import subprocess
from collections.abc import Callable
from pathlib import Path

import harness
from harness import Json

PEERS = Path(os.environ.get("VIS_TEST_TOOLS", Path.home() / ".cache/vis-test-tools"), "peers")
PACKAGE = PEERS / "pi/node_modules/@earendil-works/pi-coding-agent"
HOOK = """export default (pi) => {
  pi.on("tool_call", () => undefined);
  const cost = {input: 0, output: 0, cacheRead: 0, cacheWrite: 0};
  const model = {id: "m", name: "m", reasoning: false, input: ["text"], cost, contextWindow: 99999, maxTokens: 999};
  const baseUrl = process.env.VIS_BASE_URL;
  pi.registerProvider("m", {baseUrl, apiKey: "k", api: "openai-completions", models: [model]});
};"""


def reply(request: Json) -> bytes:
    return harness.text("done") if harness.tool_results(request) else harness.bash("true")


def main() -> None:
    with harness.scripted(harness.parser(__doc__).parse_args().vis, reply) as vis:
        vis.env.update(PATH=f"{PEERS}/node/bin:{vis.env['PATH']}", VIS_PI_PACKAGE=str(PACKAGE), PI_TELEMETRY="0")
        home = Path(vis.env["HOME"])
        (hook := home / "hook.ts").write_text(HOOK)
        pi = ["node", f"{PACKAGE}/dist/bundle/cli.js", "--offline", "-p", "--model", "m/m", "-e", str(hook), "x"]

        def run_pi() -> object:
            return subprocess.run(pi, env=vis.env, cwd=home, stdin=subprocess.DEVNULL, capture_output=True, check=True)

        unused = str(PACKAGE / "examples/extensions/hello.ts")
        runs: dict[str, Callable[[], float]] = {
            "pi with the hook": lambda: harness.timed_ms(run_pi),
            "vis with the hook": lambda: vis.wall_ms("turn", "x", "-m", "m/m", "-e", str(hook)),
            "vis with a tool that is not called": lambda: vis.wall_ms("turn", "x", "-e", unused),
            "vis with no extension": lambda: vis.wall_ms("turn", "x"),
        }
        rounds = [[run() for run in runs.values()] for _ in range(12)][2:]
        for name, times in zip(runs, zip(*rounds, strict=True), strict=True):
            print(f"{name}: {statistics.median(times):.0f} ms")


if __name__ == "__main__":
    main()
