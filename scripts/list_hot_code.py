#!/usr/bin/env python3
"""Rewrites link/hot.ld: the functions that a turn runs. Needs x86-64 Linux, and a release build with its symbols."""

import collections
import dataclasses
import re
import subprocess
import sys
from pathlib import Path

from tracer import functions_run

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "benches"))

import harness  # noqa: E402

# The kernel may map 2 MiB of the file for one instruction, so not even these may lie elsewhere.
STUBS = ".init : { KEEP(*(SORT_NONE(.init))) }\n.fini : { KEEP(*(SORT_NONE(.fini))) }\n.plt : { *(.plt) }\n"
UNNAMED = "/* Start-up code, assembly, and what is marked as cold */\n*(.text .text.startup* .text.unlikely*)\n"
HEAD = "/* Written by scripts/list_hot_code.py. */\nSECTIONS {\n" + STUBS + ".text.hot : {\n"
TAIL = "} } INSERT BEFORE .text;\n"
MOST_NAME_BYTES = 120
MOST_NAMESAKES = 2
# Which of a command's output, its exit and the end of its pipe comes first is a race, so each gets its turn.
COMMANDS = [
    "(sleep 0.05; echo late) & echo hi",
    "sleep 0.2; exec >&- 2>&-; sleep 0.05",
    "seq 9999; seq 9999",
    *["echo hi"] * 20,
]
USAGE = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15, "prompt_tokens_details": {"cached_tokens": 2}}
SHORT_ANSWER = harness.stream([{"content": "Hello"}, {"content": " THERE-1.\n"}], USAGE)
# The end of a body may come after its last event.
LONG_ANSWER = harness.stream([{"content": "word "}] * 20_000, USAGE).removesuffix(b"0\r\n\r\n")
GROUPS = {
    # A store that is in use merges its index and folds its log in, every few turns.
    "A turn": [["turn", "Say hello.", *options] for options in (["--output", "jsonl"], ["--json"], ["-c"]) * 4],
    "A long answer": [["turn", "talk", "--output", "jsonl"]] * 5,
    "A command": [["turn", "run", "--output", "jsonl", "--allow", level] for level in ("all", "write") * 2],
    "Reading the store": [["sessions", "list", "--json"], ["sessions", "search", "hello", "--json"]],
}


def reply(request: harness.Json) -> bytes:
    done = len(harness.tool_results(request))
    if request["messages"][1]["content"] == "run" and done < len(COMMANDS):
        return harness.bash(COMMANDS[done])
    return LONG_ANSWER if request["messages"][-1]["content"] == "talk" else SHORT_ANSWER


def pattern(symbol: str) -> str:
    """Leaves out the hashes and numbers that differ from build to build."""
    if symbol.startswith("_ZN"):
        return re.sub(r"17h[0-9a-f]{16}E.*", "17h", symbol)[:MOST_NAME_BYTES] + "*"
    if symbol.startswith("_R"):
        return re.sub(r"(?<=C)s[0-9a-zA-Z]{1,11}_|(?<=B)[0-9a-zA-Z]{1,2}_", "*", symbol.split(".")[0]) + "*"
    return re.sub(r"\..*", ".*", symbol)


def instance(symbol: str) -> str:
    """Only its hash tells one instance of a generic function from the others."""
    found = re.search(r"17h([0-9a-f]{16})E", symbol)
    return f"{symbol[: min(found.start(), 32)]}*{found[1][:10]}*" if found else pattern(symbol)


def placed(note: str, patterns: set[str]) -> str:
    return f"/* {note} */\n*(\n" + "".join(f".text.{name}\n" for name in sorted(patterns)) + ")\n"


def main() -> None:
    binary = harness.parser(__doc__).parse_args().vis
    table = subprocess.run(["nm", "--defined-only", binary], check=True, capture_output=True, text=True).stdout
    functions = [(int(address, 16), name) for address, name in re.findall(r"^(\w+) [tT] (.+)", table, re.M)]
    own = {name for _, name in functions}
    if not own:
        sys.exit(f"{binary} has no symbols; build it with `cargo rustc --release --bin vis -- -C strip=none`")
    namesakes = collections.Counter(map(pattern, own))
    generic = {name for name in own if namesakes[pattern(name)] > MOST_NAMESAKES}
    listed: set[str] = set()
    groups = []
    with harness.scripted(binary, reply) as vis:
        environments = [vis.env, vis.env | {"VIS_HOME": str(vis.work.parent / "vis"), "VIS_API_KEY": "a-key-to-redact"}]
        for env in environments:
            dataclasses.replace(vis, env=env).run("turn", "hello")
        for note, commands in GROUPS.items():
            addresses = {address for address, _ in functions}
            run = set().union(*(functions_run(vis.binary, addresses, commands, vis.work, env) for env in environments))
            new = {name for address, name in functions if address in run} - listed
            groups.append(placed(note, {instance(name) if name in generic else pattern(name) for name in new}))
            listed |= new
    groups.append(UNNAMED)
    groups.append(placed("For a build whose hashes differ", set(map(pattern, listed & generic))))
    (ROOT / "link/hot.ld").write_text(HEAD + "".join(groups) + TAIL)


if __name__ == "__main__":
    main()
