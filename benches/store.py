#!/usr/bin/env python3
"""Builds stores through `vis sessions import`, and times list, read, search and a new turn on each.

A session has one turn: a request of 10 words and a reply of 2 KB, with Zipf frequencies over 20,000 words.
Needs GNU time. A million turns take about 5 GB and some minutes; `--stores DIR` keeps them for the next run.
"""

import contextlib
import dataclasses
import itertools
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

import harness
from harness import Json, Vis

WORD_BYTES = len("w00000 ")
POOL_WORDS = 3_000_000
FIRST_TIME = 1_750_000_000_000

# Its text needs no escaping, so filling in a template makes a turn far faster than vis stores one.
LINES = (
    '{"type":"vis.session","version":1,"id":"%(id)s","channel":"%(channel)s","group":%(group)s,"title":"%(title)s",'
    '"workspace":"/src/p%(project)d","created_at":%(time)d,"modified_at":%(time)d,"turns":1}\n'
    '{"type":"vis.turn","turn":{"turn_id":"%(id)s","session_id":"%(id)s","status":"completed",'
    '"request":"%(request)s","answer":"%(reply)s","attachments":[],'
    '"content":[{"id":"b1","type":"prose","markdown":"%(reply)s","step":1}],"provider":"mock","model":"mock",'
    '"iteration_count":1,"tokens":{"input":900,"cached":0,"output":500,"reasoning":0},"cost_usd":0.01,'
    '"files_changed":[],"checks":[],"exit_code":0,"warnings":[],"replayed":false,'
    '"created_at":%(time)d,"started_at":%(time)d,"completed_at":%(time)d}}\n'
)


def session_id(number: int) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, str(number)))


COMMANDS = {
    "list": ["list"],
    "list, rare channel": ["list", "--channel", "codex"],
    "list, rare group": ["list", "--group", "nightly"],
    "read": ["read", session_id(0)],
    "turns": ["turns"],
    "search, rare word (1 reply in 1,000)": ["search", "pelican"],
    "search, word in every turn": ["search", "w00000"],
    "search, word in every reply and no request": ["search", "everywhere"],
    "search, word in every turn, rare group": ["search", "w00000", "--group", "nightly"],
    "search, no match": ["search", "absent"],
    "search, phrase of common words": ["search", '"w00000 w00001"'],
    "search, phrase of rarer words": ["search", '"w00100 w00101"'],
    "search, two common words": ["search", "w00000 w00001"],
    "search, two common words that never meet": ["search", "odd even"],
    "search, common words that are never a phrase": ["search", '"everywhere w00001"'],
}


def export_lines(count: int) -> Iterator[bytes]:
    """Each turn is a window on one long text, which is much cheaper than drawing its words."""
    rng = random.Random(0)
    words = [f"w{rank:05} " for rank in range(20_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    pool = "".join(rng.choices(words, cum_weights=weights, k=POOL_WORDS))
    for number in range(count):
        start = rng.randrange(POOL_WORDS - 300) * WORD_BYTES
        text, is_rare = pool[start : start + 300 * WORD_BYTES], number % 1000 == 0
        planted = f"w00000 everywhere {'odd' if number % 2 else 'even'}{' pelican' if is_rare else ''}"
        fields = {
            "id": session_id(number),
            "channel": "codex" if is_rare else "cli",
            "group": '"nightly"' if is_rare else "null",
            "project": number % 50,
            "time": FIRST_TIME + number * 30_000,
            "title": text[: 8 * WORD_BYTES - 1],
            "request": text[: 10 * WORD_BYTES - 1],
            "reply": text[10 * WORD_BYTES :] + planted,
        }
        yield (LINES % fields).encode()


def build(vis: Vis, count: int) -> Json:
    report = vis.work / "time"
    command = ["time", "--format=%U %S %M", f"--output={report}", str(vis.binary), "sessions", "import", "-"]
    lines = export_lines(count)
    first = next(lines)  # Draws the pool before the clock starts.
    start = time.perf_counter()
    with subprocess.Popen(command, env=vis.env, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as child:
        assert child.stdin
        child.stdin.writelines(itertools.chain([first], lines))
    seconds = time.perf_counter() - start
    stored = int(vis.run("sessions", "usage", "--by", "model", "--jq", "map(.turn_count) | add"))
    if child.returncode or stored != count:
        raise SystemExit(f"the import exited with {child.returncode}, and the store has {stored} turns")
    user, system, peak_kib = map(float, report.read_text().split())
    return {"seconds": seconds, "cpu_seconds": user + system, "peak_mib": peak_kib / 1024}


def prepare(binary: Path, folder: Path, count: int) -> Vis:
    folder.mkdir(parents=True, exist_ok=True)
    vis = Vis(binary, folder, {"PATH": os.environ["PATH"], "HOME": str(folder), "VIS_HOME": str(folder)})
    record = folder / "import.json"
    is_reused = record.exists()
    if not is_reused:
        if (folder / "vis.db").exists():
            raise SystemExit(f"{folder} holds a store that was not built to its end; remove it")
        record.write_text(json.dumps(build(vis, count)))
    built = json.loads(record.read_text())
    size = sum(path.stat().st_size for path in folder.glob("vis.db*") if path.is_file())
    print(
        f"{count:,} turns: {size / 2**20:,.0f} MiB; import{' (of an earlier run)' if is_reused else ''}: "
        f"{count / built['seconds']:,.0f} turns a second, {count / built['cpu_seconds']:,.0f} a CPU second, "
        f"peak {built['peak_mib']:.0f} MiB",
        flush=True,
    )
    return vis


def measure(stores: list[Vis], args: list[str], runs: int) -> list[tuple[float, int]]:
    """The median time and the rows on each store. They take turns, so that a busy spell slows them alike."""
    command = ["sessions", *args, "--json", "--limit", "20"]
    values = [json.loads(vis.run(*command)) for vis in stores]
    rows = [len(value if isinstance(value, list) else value["transcript"]["turns"]) for value in values]
    rounds = [[vis.wall_ms(*command) for vis in stores] for _ in range(runs)]
    return list(zip(map(statistics.median, zip(*rounds, strict=True)), rows, strict=True))


def measure_turn(stores: list[Vis], runs: int) -> list[tuple[float, int]]:
    answer = harness.text("Done.")
    with harness.scripted(stores[0].binary, lambda _: answer) as model:
        homes = [dataclasses.replace(model, env=model.env | vis.env) for vis in stores]
        rounds = [[vis.wall_ms("turn", "Say hello.") for vis in homes] for _ in range(runs)]
    return [(statistics.median(times), 1) for times in zip(*rounds, strict=True)]


def print_row(name: str, results: list[tuple[float, int]]) -> None:
    cells = " | ".join(f"{ms:,.1f} ({rows})" for ms, rows in results)
    print(f"| {name} | {cells} | {results[-1][0] / results[0][0]:.1f} |", flush=True)


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--turns", type=int, nargs="+", default=[10_000, 1_000_000], help="the sizes of the stores")
    parser.add_argument("--stores", type=Path, help="keep the stores here, and use those that are here already")
    parser.add_argument("--runs", type=int, default=21)
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        root = (options.stores or Path(stack.enter_context(tempfile.TemporaryDirectory()))).resolve()
        stores = [prepare(options.vis.resolve(strict=True), root / str(count), count) for count in options.turns]
        print(f"\n| ms (rows) | {' | '.join(f'{count:,} turns' for count in options.turns)} | last / first |")
        print("|---" * (len(stores) + 2) + "|")
        for name, args in COMMANDS.items():
            print_row(name, measure(stores, args, options.runs))
        print_row("a new turn", measure_turn(stores, options.runs))


if __name__ == "__main__":
    main()
