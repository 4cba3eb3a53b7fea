"""Compares a draft's first turn, with one command, to `git worktree add`, beside a large ignored folder."""

import functools
import os
import statistics
import time

import harness
import workspace
from harness import Json

EDITED = "package-0/module-0/part-0/source_0.rs"


def reply(request: Json) -> bytes:
    return harness.text("Done.") if harness.tool_results(request) else harness.bash(f"echo changed > {EDITED}")


def build(vis: harness.Vis, tracked: int, ignored: int) -> None:
    workspace.build(vis, tracked)
    for number, path in enumerate(vis.work.glob("package-*/*/*/*.rs")):
        path.write_text("".join(f"pub fn item_{number}_{line}() -> u32 {{ {line} }}\n" for line in range(50)))
    for number in range(ignored // workspace.FILES_PER_FOLDER):
        folder = workspace.folder(vis.work / "node_modules", number)
        folder.mkdir(parents=True)
        for name in range(workspace.FILES_PER_FOLDER):
            (folder / f"{name}.js").write_text("module.exports = {};\n")
    workspace.git(vis, "add", "-A")
    workspace.git(
        vis, "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", "commit", "-qm", "all"
    )
    workspace.git(vis, "gc", "-q")
    time.sleep(2)
    workspace.git(vis, "status")


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--files", type=int, default=50_000, help="how many files are tracked")
    parser.add_argument("--ignored", type=int, default=100_000, help="how many files are in node_modules")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    with harness.scripted(args.vis, reply) as vis:
        build(vis, args.files, args.ignored)
        first_ms: list[float] = []
        later_ms: list[float] = []
        git_ms: list[float] = []
        for run in range(args.runs):
            # Neither may pay for writing out the other's files.
            os.sync()
            first_ms.append(vis.wall_ms("turn", "--draft", "go"))
            later_ms.append(vis.wall_ms("turn", "-c", "go"))
            os.sync()
            add = functools.partial(workspace.git, vis, "worktree", "add", "-q", f"../tree-{run}")
            git_ms.append(harness.timed_ms(add))
    first, later, git = (statistics.median(times) for times in (first_ms, later_ms, git_ms))
    print(f"{args.files} tracked and {args.ignored} ignored files; medians of {args.runs} alternating runs")
    print(f"first turn {first:.0f} ms, git worktree add {git:.0f} ms: {first / git:.2f} times git's")
    print(f"a later turn {later:.0f} ms")
    if first > git:
        raise SystemExit("a draft takes longer than `git worktree add`")


if __name__ == "__main__":
    main()
