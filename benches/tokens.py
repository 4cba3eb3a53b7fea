#!/usr/bin/env python3
"""Count the bytes that vis and pi send in one session of 30 calls. It needs scripts/install-peers and install-projects.

The session adds a limit on chunk size lines to waitress. It is also run with no agent, which gives the failure messages
that each agent's model must be sent.
"""

import json
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import harness
from harness import Json
from pi import PACKAGE, PEERS

PROJECT = PEERS.parent / "projects/waitress/work"
PROMPT = "A chunk's size line can grow without bound. Add a setting that limits it, with a test."
RECEIVER, PARSER, ADJUSTMENTS = (f"src/waitress/{name}.py" for name in ("receiver", "parser", "adjustments"))
TESTS = "tests/test_receiver.py"
NEW_TEST = """    def test_received_control_line_too_long(self):
        inst = self._makeOne(DummyBuffer())
        inst.received(b"1" * 2000)
        self.assertEqual(inst.error.body, "Chunk line too long")

"""
NEXT_TEST = "    def test_received_chunk_not_properly_terminated(self):\n"
UNFINISHED = "                    # Control line not finished.\n"
LIMIT = """                    if len(s) > self.max_control_line:
                        self.error = BadRequest("Chunk size line too long")
                        self.all_chunks_received = True

                        break

"""
FAILURE = re.compile(r"^(?:E {3,}\S|FAILED |ERROR ).*", re.MULTILINE)

Call = tuple[str, Json]


def bash(command: str) -> Call:
    return "bash", {"command": command}


def read(path: str, **lines: int) -> Call:
    return "read", {"path": path, **lines}


def edit(path: str, old: str, new: str) -> Call:
    return "edit", {"path": path, "edits": [{"oldText": old, "newText": new}]}


def insert_before(path: str, old: str, added: str) -> Call:
    return edit(path, old, added + old)


SESSION = [
    bash("git log --oneline -3 && ls . src/waitress tests"),
    bash("grep -rni chunk src/waitress --include=*.py"),
    read(RECEIVER),
    read(PARSER),
    bash("python -m pytest"),
    read(TESTS),
    read("src/waitress/utilities.py"),
    edit(
        RECEIVER, "(self, buf):\n", "(self, buf, max_control_line):\n        self.max_control_line = max_control_line\n"
    ),
    insert_before(RECEIVER, UNFINISHED, LIMIT),
    bash(f"python -m pytest {TESTS}"),
    read(RECEIVER),
    edit(RECEIVER, "buf, max_control_line):", "buf, max_control_line=1024):"),
    read(ADJUSTMENTS),
    insert_before(ADJUSTMENTS, '        ("max_request_body_size", int),\n', '        ("max_chunk_line", int),\n'),
    edit(PARSER, "ChunkedReceiver(buf)", "ChunkedReceiver(buf, self.adj.max_chunk_line)"),
    bash(f"python -m pytest -v {TESTS} tests/test_parser.py tests/test_adjustments.py"),
    read("tests/test_parser.py", offset=1, limit=260),
    insert_before(ADJUSTMENTS, "    max_request_body_size = ", "    max_chunk_line = 1024\n"),
    read(TESTS),
    insert_before(TESTS, NEXT_TEST, NEW_TEST),
    bash(f"python -m pytest --color=yes {TESTS} tests/test_parser.py"),
    edit(TESTS, "Chunk line too long", "Chunk size line too long"),
    bash("python setup.py build"),
    read("CHANGES.txt", limit=40),
    insert_before("CHANGES.txt", "3.0.2 (2024-11-16)\n", "Unreleased\n----------\n\n- Add ``max_chunk_line``.\n\n"),
    bash("python -m pytest -v"),
    read(PARSER),
    bash("python setup.py sdist"),
    bash("git status --short"),
    bash("git diff"),
]


def check_out(vis: harness.Vis) -> None:
    shutil.rmtree(vis.work)
    shutil.copytree(PROJECT, vis.work, ignore=shutil.ignore_patterns(".venv", "build", "__pycache__"))
    (vis.work / ".gitignore").write_text("__pycache__\n.coverage\n.coverage.*\n*.egg-info\nbuild\ndist\n")
    commit = "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm 'Release 3.0.2'"
    subprocess.run(commit, shell=True, cwd=vis.work, env=vis.env, check=True)


def failures_in(output: str) -> set[str]:
    """Without colours, or the addresses that differ from run to run."""
    return set(FAILURE.findall(re.sub(r"\x1b\[[0-9;]*m|0x[0-9a-f.]+", "", output)))


def failures_without_agent(vis: harness.Vis, call: Call) -> set[str]:
    tool, arguments = call
    if tool == "edit":
        file, [change] = vis.work / arguments["path"], arguments["edits"]
        file.write_text(file.read_text().replace(change["oldText"], change["newText"]))
    if tool != "bash":
        return set()
    command = ["bash", "-c", arguments["command"]]
    return failures_in(subprocess.run(command, cwd=vis.work, env=vis.env, capture_output=True, text=True).stdout)


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--earlier", type=Path, help="another build of vis, to measure too")
    options = parser.parse_args()
    results: list[str] = []

    def reply(request: Json) -> bytes:
        results[:] = harness.tool_results(request)
        return harness.call(*SESSION[len(results)]) if len(results) < len(SESSION) else harness.text("Done.")

    with harness.scripted(options.vis, reply) as vis:
        vis.env.update(PATH=f"{PROJECT}/.venv/bin:{PEERS}/node/bin:{vis.env['PATH']}", PYTHONPATH=f"{vis.work}/src")
        vis.env.update(PI_TELEMETRY="0")
        provider = {"baseUrl": vis.env["VIS_BASE_URL"], "apiKey": "k", "api": "openai-completions"}
        models = Path(vis.env["HOME"], ".pi/agent/models.json")
        models.parent.mkdir(parents=True)
        # The window is so large that pi does not compact. vis knows of no window for this model.
        models.write_text(
            json.dumps({"providers": {"m": provider | {"models": [{"id": "m", "contextWindow": 10**6}]}}})
        )

        def runner(*command: str | Path) -> Callable[[], object]:
            quiet = subprocess.DEVNULL
            return lambda: subprocess.run(command, env=vis.env, cwd=vis.work, stdin=quiet, stdout=quiet, check=True)

        agents = {"pi": runner("node", f"{PACKAGE}/dist/bundle/cli.js", "--offline", "-p", "--model", "m/m", PROMPT)}
        if options.earlier:
            agents["earlier vis"] = runner(options.earlier.resolve(), "turn", PROMPT)
        agents["vis"] = runner(vis.binary, "turn", PROMPT)

        check_out(vis)
        expected = [failures_without_agent(vis, call) for call in SESSION]
        count = sum(map(len, expected))
        sent, lost = {}, {}
        for name, run in agents.items():
            check_out(vis)
            vis.request_sizes.clear()
            run()
            sent[name] = sum(vis.request_sizes)
            lost[name] = [it for all, got in zip(expected, results, strict=True) for it in all - failures_in(got)]
            print(
                f"{name}: {sent[name]:,} bytes in {len(vis.request_sizes)} requests, {sent[name] / sent['pi']:.1%} of "
                f"pi's; the last has {vis.request_sizes[-1]:,}; {count - len(lost[name])} of {count} failure messages"
            )
            print("  bytes of each result:", *(len(result.encode()) for result in results))
        if not count or lost["vis"]:
            raise SystemExit(f"of {count} failure messages, vis's model was not sent: {lost['vis']}")


if __name__ == "__main__":
    main()
