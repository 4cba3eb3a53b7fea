#!/usr/bin/env python3
"""Measure the rate and the memory of `vis batch -j 64` against an instant model."""

import time

import harness


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--jobs", type=int, default=10_000)
    options = parser.parse_args()
    answer = harness.text("Done.")
    with harness.scripted(options.vis, lambda _: answer) as vis:
        (vis.work / "jobs").write_text("".join(f"Label item {number}.\n" for number in range(options.jobs)))
        start = time.perf_counter()
        peak = vis.peak_mib("batch", "jobs", "-j", "64", "--run-id", "bench")
        rate = options.jobs / (time.perf_counter() - start)
        stored = int(vis.run("sessions", "turns", "--all", "--status", "completed", "--jq", "length"))
        print(f"{stored:,} stored turns, {rate:,.0f} a second, {peak:.1f} MiB")


if __name__ == "__main__":
    main()
