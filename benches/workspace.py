"""Compares `vis workspace files` with `git ls-files -co --exclude-standard`: the same bytes, and the time."""

import statistics
import subprocess
import time
from pathlib import Path

import harness

FILES_PER_FOLDER = 10
RULES = "target/\nnode_modules/\n*.log\n*.py[cod]\n!keep.log\n/dist\n**/cache/*.bin\n.env*\n"


def git(vis: harness.Vis, *args: str) -> bytes:
    return subprocess.run(["git", *args], cwd=vis.work, env=vis.env, check=True, stdout=subprocess.PIPE).stdout


def folder(root: Path, number: int) -> Path:
    return root / f"package-{number // 100}" / f"module-{number // 10 % 10}" / f"part-{number % 10}"


def build(vis: harness.Vis, tracked: int) -> None:
    """Beside the tracked files: an ignore file in each package, and 2% each of untracked and ignored files."""
    git(vis, "init", "-q")
    (vis.work / ".gitignore").write_text(RULES)
    folders = [folder(vis.work, number) for number in range(tracked // FILES_PER_FOLDER)]
    for path in folders:
        path.mkdir(parents=True)
        for number in range(FILES_PER_FOLDER):
            (path / f"source_{number}.rs").touch()
    for package in vis.work.glob("package-*"):
        (package / ".gitignore").write_text("*.tmp\n/generated/\n")
    git(vis, "add", "-A")
    for path in folders[::5]:
        (path / "new.rs").touch()
        (path / "build.log").touch()


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--files", type=int, default=50_000, help="how many files are tracked")
    parser.add_argument("--runs", type=int, default=21)
    args = parser.parse_args()
    with harness.scripted(args.vis, lambda _: harness.text("unused")) as vis:
        build(vis, args.files)
        vis_ms, git_ms = [], []
        for _ in range(args.runs):
            start = time.perf_counter()
            ours = vis.run("workspace", "files")
            middle = time.perf_counter()
            theirs = git(vis, "ls-files", "-co", "--exclude-standard")
            vis_ms.append((middle - start) * 1000)
            git_ms.append((time.perf_counter() - middle) * 1000)
            if ours != theirs:
                raise SystemExit("the lists differ")
    ratio = statistics.median(vis_ms) / statistics.median(git_ms)
    print(f"{len(ours.splitlines())} paths, the same bytes; medians of {args.runs} alternating runs")
    print(f"vis {statistics.median(vis_ms):.0f} ms, git {statistics.median(git_ms):.0f} ms: {ratio:.2f} times git's")
    if ratio > 2:
        raise SystemExit("vis takes more than twice git's time")


if __name__ == "__main__":
    main()
