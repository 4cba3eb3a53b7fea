#!/usr/bin/env python3
"""Puts the tokens a second of `vis turn -m local` beside those of llama-bench, on the same model.

Needs `scripts/install-llama-server`. vis is timed from outside: each rate comes from the difference between two turns
with no tools, so that start-up cancels out and nothing is cached. llama-bench gets the same token counts and depths,
and is credited with the better of its runs with and without flash attention. The two take turns; rates are medians.

conda-forge's llama.cpp uses no AVX in its own kernels. `--llama-bench` names a build made for the machine.
"""

import json
import os
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import harness

TOOLS = Path(os.environ.get("VIS_TEST_TOOLS", Path.home() / ".cache/vis-test-tools"))
REQUEST = "Write a very long story about a lighthouse keeper and her many adventures."
# About as many tokens as the prompt of a turn with the default tools.
FILLER = " ".join(f"Ship {number} came in at dawn." for number in range(100, 225))
REPLY_TOKENS = 128


@dataclass(frozen=True)
class Turn:
    input: int
    output: int
    seconds: float


@dataclass(frozen=True)
class Test:
    depth: int
    read: int = 0
    generated: int = 0

    def __str__(self) -> str:
        return f"{f'read {self.read}' if self.read else f'generate {self.generated}'} tokens after {self.depth}"


def turn(vis: Path, threads: int, system: str, limit: int) -> Turn:
    with tempfile.TemporaryDirectory() as scratch:
        env = {"VIS_HOME": f"{scratch}/home", "RAYON_NUM_THREADS": str(threads), "VIS_MAX_OUTPUT_TOKENS": str(limit)}
        command = [str(vis), "turn", "-m", "local", "--json", "--tools", "", "--system", system, REQUEST]
        started = time.perf_counter()
        run = subprocess.run(
            command, cwd=scratch, env=os.environ | env, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
        seconds = time.perf_counter() - started
    tokens = json.loads(run.stdout).get("tokens", {}) if run.stdout else {}
    if tokens.get("cached") != 0 or tokens["output"] < limit / 2:
        raise SystemExit(f"the turn is no use as a measure: {tokens}\n{run.stderr.decode()}")
    return Turn(tokens["input"], tokens["output"], seconds)


def vis_rates(vis: Path, threads: int) -> dict[Test, float]:
    systems = ["You write stories.", f"You write stories. {FILLER}"]
    short, long = (turn(vis, threads, system, 1) for system in systems)
    read = long.input - short.input
    rates = {Test(short.input, read=read): read / (long.seconds - short.seconds)}
    for system, base in zip(systems, [short, long], strict=True):
        story = turn(vis, threads, system, 1 + REPLY_TOKENS)
        generated = story.output - base.output
        rates[Test(base.input, generated=generated)] = generated / (story.seconds - base.seconds)
    return rates


def llama_rate(llama_bench: Path, test: Test, threads: int) -> float:
    command = [str(llama_bench), "-m", str(TOOLS / "smollm2-135m-instruct.gguf"), "-o", "json"]
    options = f"-t {threads} -d {test.depth} -p {test.read} -n {test.generated} -fa 0,1 -r 1 --no-warmup"
    run = subprocess.run([*command, *options.split()], capture_output=True, check=True)
    return max(float(result["avg_ts"]) for result in json.loads(run.stdout))


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--llama-bench", type=Path, default=TOOLS / "llama.cpp/bin/llama-bench")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    vis = arguments.vis.resolve(strict=True)
    # Downloads the model, and brings it into the page cache.
    turn(vis, 1, "You write stories.", 1)
    print("| Threads | Tokens a second | vis | llama-bench | Ratio |\n|---|---|---|---|---|")
    for threads in arguments.threads:
        rates: dict[Test, list[tuple[float, float]]] = defaultdict(list)
        for _ in range(arguments.rounds):
            for test, rate in vis_rates(vis, threads).items():
                rates[test].append((rate, llama_rate(arguments.llama_bench, test, threads)))
        for test, pairs in rates.items():
            ours, theirs = (statistics.median(side) for side in zip(*pairs, strict=True))
            print(f"| {threads} | {test} | {ours:.0f} | {theirs:.0f} | {ours / theirs:.2f} |", flush=True)


if __name__ == "__main__":
    main()
