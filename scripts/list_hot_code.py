#!/usr/bin/env python3
"""Rewrites link/hot.ld: the functions that a turn runs. Needs valgrind, and a release build with its symbols."""

import collections
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "benches"))

import harness  # noqa: E402

HEAD = "/* Written by scripts/list_hot_code.py. */\nSECTIONS { .text.hot : {\n"
TAIL = "} } INSERT BEFORE .text;\n"
MOST_NAME_BYTES = 120
MOST_NAMESAKES = 2
# valgrind has no Landlock, so the turns are unconfined.
TURN = ["turn", "--allow", "all"]
GROUPS = {
    "A turn": [[*TURN, "hello", *options] for options in (["--output", "jsonl"], ["--json"], ["-c"]) * 2],
    "A command": [[*TURN, "run", "--output", "jsonl"]],
    "Reading the store": [["sessions", "list", "--json"], ["sessions", "search", "hello", "--json"]],
}


def reply(request: harness.Json) -> bytes:
    wants_call = request["messages"][-1]["content"] == "run"
    return harness.bash("echo hi") if wants_call else harness.text(*["word "] * 1000)


def functions_run(vis: harness.Vis, command: list[str]) -> set[str]:
    with tempfile.TemporaryDirectory() as folder:
        options = [
            "--demangle=no",
            "--compress-strings=no",
            "--show-below-main=yes",
            f"--callgrind-out-file={folder}/%p",
        ]
        vis.run(*command, under=["valgrind", "--quiet", "--tool=callgrind", *options])
        return {
            name for path in Path(folder).iterdir() for name in re.findall(r"^fn=([^'\n]+)", path.read_text(), re.M)
        }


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
    symbols = subprocess.run(["nm", "--defined-only", "-j", binary], check=True, capture_output=True, text=True)
    own = set(symbols.stdout.split())
    if not own:
        sys.exit(f"{binary} has no symbols; build it with `cargo rustc --release --bin vis -- -C strip=none`")
    namesakes = collections.Counter(map(pattern, own))
    generic = {name for name in own if namesakes[pattern(name)] > MOST_NAMESAKES}
    listed: set[str] = set()
    groups = []
    with harness.scripted(binary, reply) as vis:
        # A store that has been in use merges its index and folds its log in, now and then.
        for _ in range(3):
            vis.run("turn", "hello")
        for note, commands in GROUPS.items():
            new = {name for command in commands for name in functions_run(vis, command) & own} - listed
            groups.append(placed(note, {instance(name) if name in generic else pattern(name) for name in new}))
            listed |= new
    groups.append(placed("For a build whose hashes differ", set(map(pattern, listed & generic))))
    (ROOT / "link/hot.ld").write_text(HEAD + "".join(groups) + TAIL)


if __name__ == "__main__":
    main()
