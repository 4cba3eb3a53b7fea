#!/usr/bin/env python3
"""Time `notes search` over 10,000 pages beside grep, and `ideas` over 100,000 beside an empty branch."""

import random
import sqlite3
import statistics
import subprocess
from pathlib import Path

import harness

PAGES, IDEAS, RUNS = 10_000, 100_000, 21


def main() -> None:
    draw = random.Random(1)
    words = ["".join(draw.choices("abcdefghijklmnopqrstuvwxyz", k=draw.randint(3, 9))) for _ in range(5000)]
    with harness.scripted(harness.parser(__doc__).parse_args().vis, lambda _: b"") as vis:

        def median(*args: str) -> float:
            return statistics.median(vis.wall_ms(*args) for _ in range(RUNS))

        folder = Path(vis.run("notes", "folder").decode().strip())
        for number in range(PAGES):
            (folder / f"notes/p{number}.md").write_text(
                "\n".join(" ".join(draw.choices(words, k=12)) for _ in range(25))
            )
        # The rows are those that `ideas create` and `link` write, without 300,000 processes.
        with sqlite3.connect(folder / "notebook.db") as db:
            ideas = ((f"{it:012x}", " ".join(draw.choices(words, k=12)), draw.choice(words)) for it in range(IDEAS))
            db.executemany("INSERT INTO ideas VALUES (NULL, ?, ?, NULL, 'fleeting', ?, NULL, 0, NULL)", ideas)
            links = ((f"{it // 2:012x}", f"{draw.randrange(IDEAS):012x}") for it in range(2 * IDEAS))
            db.executemany("INSERT OR IGNORE INTO edges VALUES ('e', ?, ?, 'supports', 0.6, NULL)", links)

        grep = ["grep", "-ri", "no such text", str(folder / "notes")]
        rounds = [
            (
                vis.wall_ms("notes", "search", "no such text"),
                harness.timed_ms(lambda: subprocess.run(grep, check=False)),
            )
            for _ in range(RUNS)
        ]
        own, greps = (statistics.median(times) for times in zip(*rounds, strict=True))
        print(f"notes search with no hit: {own:.0f} ms; grep -ri: {greps:.0f} ms; ratio {own / greps:.2f}")
        finds = [
            ("--text", words[0]),
            ("--text", "no such text"),
            ("--tag", words[1]),
            ("--type", "none"),
            ("--text", "q%"),
        ]
        for args in (*(("find", *filters) for filters in finds), ("neighbors", f"{7:012x}")):
            full, empty = median("ideas", *args), median("ideas", *args, "--branch", "empty")
            print(f"ideas {' '.join(args)}: {full:.1f} ms; empty: {empty:.1f} ms; ratio {full / empty:.2f}")


if __name__ == "__main__":
    main()
