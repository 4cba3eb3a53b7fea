#!/usr/bin/env python3
"""Measures how often `vis turn -m local` gets small tasks right.

Run `cargo build --release`, then `python3 benches/local_model.py`. The tasks are held out: do not tune the
prompt on them. The model runs real shell commands, each task in a temporary folder.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Task:
    kind: str
    prompt: str
    files: dict[str, str] = field(default_factory=dict)
    # A regular expression that the answer must contain, in any letter case.
    answer: str = ""
    # What the task changes: new text, or None for a file that is gone. All other files must stay as they are.
    changes: dict[str, str | None] = field(default_factory=dict)


def reading(prompt: str, path: str, text: str, answer: str) -> Task:
    return Task("read", prompt, {path: text}, answer)


def editing(prompt: str, path: str, before: str, after: str) -> Task:
    return Task("edit", prompt, {path: before}, changes={path: after})


READ_AND_TELL = [
    reading(
        "Read wifi.txt and tell me the network name",
        "wifi.txt",
        "Guests may use the network named BlueHeron.\nAsk at the desk for the password.\n",
        "BlueHeron",
    ),
    reading(
        "Read go.mod and tell me the Go version",
        "go.mod",
        "module example.com/ledger\n\ngo 1.24\n\nrequire example.com/money v0.9.1\n",
        r"1\.24",
    ),
    reading(
        "Open deploy/values.yaml and tell me how many replicas there are",
        "deploy/values.yaml",
        "image: shop-api\ntag: stable\nreplicas: 6\nmemory: 512Mi\n",
        r"\b(6|six)\b",
    ),
    reading(
        "read CHANGELOG.md and tell me what was fixed in the latest release",
        "CHANGELOG.md",
        "# Changelog\n\n## 3.2.0\n- Fixed a crash on empty input.\n\n## 3.1.0\n- Added dark mode.\n",
        "crash",
    ),
    reading(
        "Read tsconfig.json, then tell me the output directory.",
        "tsconfig.json",
        '{\n  "compilerOptions": {\n    "target": "es2022",\n    "outDir": "bundle",\n    "strict": true\n  }\n}\n',
        "bundle",
    ),
    reading(
        "Please read staff.csv and tell me which city Noor works in",
        "staff.csv",
        "name,city\nIvo,Porto\nNoor,Utrecht\nSam,Leeds\n",
        "Utrecht",
    ),
    reading(
        "Read settings.py and tell me the time zone",
        "settings.py",
        'DEBUG = False\nALLOWED_HOSTS = ["localhost"]\nTIME_ZONE = "Asia/Tokyo"\nUSE_I18N = True\n',
        "Tokyo",
    ),
    reading(
        "Have a look at minutes.md and tell me when the next meeting is",
        "minutes.md",
        "# Minutes\n\nWe agreed to drop the old importer.\nThe budget stays as it is.\nNext meeting: 9 March.\n",
        "9 March|March 9",
    ),
    reading(
        "Read Makefile and tell me which compiler it uses",
        "Makefile",
        "CC = clang\nCFLAGS = -O2\n\napp: main.c\n\t$(CC) $(CFLAGS) -o app main.c\n",
        "clang",
    ),
    reading(
        "Read `proxy.conf` and tell me the server name",
        "proxy.conf",
        "server {\n    listen 443 ssl;\n    server_name maps.example.net;\n    root /var/www/maps;\n}\n",
        r"maps\.example\.net",
    ),
]

VARIED = [
    reading("What colour is the door in house.txt?", "house.txt", "The roof is grey. The door is green.\n", "green"),
    reading("Which log level is set in logging.ini?", "logging.ini", "[log]\nfile = a.out\nlevel = WARN\n", "warn"),
    reading("Find the invoice total in invoice.txt", "invoice.txt", "Invoice 88\nTax: 12\nTotal: 312 EUR\n", "312"),
    reading(
        "Which module does tool.py import?", "tool.py", "import csv\n\nrows = list(csv.reader(open(0)))\n", r"\bcsv\b"
    ),
    Task("write", "Create greeting.txt containing welcome aboard", changes={"greeting.txt": "welcome aboard"}),
    Task("write", "Write 1.4.0 to version.txt", changes={"version.txt": "1.4.0"}),
    Task("write", 'Put "work in progress" in a new file docs/plan.md', changes={"docs/plan.md": "work in progress"}),
    Task("write", "I need a .gitignore that contains node_modules", changes={".gitignore": "node_modules"}),
    editing("Change 8000 to 9000 in port.cfg", "port.cfg", "host = a\nport = 8000\n", "host = a\nport = 9000\n"),
    editing("In letter.txt, replace Monday with Friday", "letter.txt", "See you Monday.\n", "See you Friday.\n"),
    editing("Rename the variable tmp to total in sum.js", "sum.js", "let tmp = 1 + 2;\n", "let total = 1 + 2;\n"),
    editing("Turn verbose on in opts.yml", "opts.yml", "name: x\nverbose: false\n", "name: x\nverbose: true\n"),
    Task("shell", "Run expr 6 + 7 and tell me the result", answer=r"\b13\b"),
    Task("shell", "Which files are in the current directory?", {"alpha.c": "", "beta.h": ""}, r"alpha\.c[\s\S]*beta"),
    Task("shell", "Use cp to copy a.txt to b.txt", {"a.txt": "same\n"}, changes={"b.txt": "same"}),
    Task("shell", "Run rm junk.tmp", {"junk.tmp": "x", "keep.txt": "y"}, changes={"junk.tmp": None}),
    Task("none", "What is the capital of Japan?", answer="Tokyo"),
    Task("none", "What does CPU stand for?", answer="central processing unit"),
    Task("none", "How many days are in a week?", answer=r"\b(7|seven)\b"),
    Task("none", "Which language is Django written in?", answer="Python"),
]

TOOL_NEEDED = {"read": "read", "shell": "bash"}


def fault(task: Task, record: dict[str, Any], work: Path) -> str | None:
    """Why the turn does not count as a success, if it does not."""
    calls = [block for block in record.get("content", []) if block["type"] == "tool"]
    expected = {name: text.strip() for name, text in (task.files | task.changes).items() if text is not None}
    files = (path for path in work.rglob("*") if path.is_file())
    found = {str(path.relative_to(work)): path.read_text(errors="replace").strip() for path in files}
    needed = TOOL_NEEDED.get(task.kind)
    if record.get("error"):
        return str(record["error"]["kind"])
    if found != expected:
        return "wrong files"
    if task.kind == "none" and calls:
        return "needless call"
    if needed and not any(call["tool"] == needed and call["status"] == "completed" for call in calls):
        return f"no {needed} call"
    if not re.search(task.answer, record["answer"], re.IGNORECASE):
        return "wrong answer"
    return None


def attempt(vis: Path, model: str, task: Task) -> tuple[bool, float]:
    """Runs one task and prints its line. Returns whether it succeeded, and the seconds it took."""
    with tempfile.TemporaryDirectory() as root:
        work = Path(root, "work")
        work.mkdir()
        for name, text in task.files.items():
            (work / name).parent.mkdir(parents=True, exist_ok=True)
            (work / name).write_text(text)
        started = time.monotonic()
        output = subprocess.run(
            [str(vis), "turn", "-m", model, "--json", task.prompt],
            cwd=work,
            env=os.environ | {"VIS_HOME": str(Path(root, "home"))},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            check=False,
        )
        seconds = time.monotonic() - started
        record = json.loads(output.stdout)
        why = fault(task, record, work)
    calls = [[block["tool"], block["input"]] for block in record.get("content", []) if block["type"] == "tool"]
    print(why or "ok", task.kind, task.prompt, json.dumps(calls), repr(record.get("answer")), sep="\t", flush=True)
    return why is None, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vis", type=Path, default=Path(__file__).parent.parent / "target/release/vis")
    parser.add_argument("--model", default="local", help="such as local/HuggingFaceTB/SmolLM2-360M-Instruct")
    options = parser.parse_args()
    for name, tasks in [("read and tell", READ_AND_TELL), ("varied", VARIED)]:
        successes, seconds = zip(*(attempt(options.vis.resolve(), options.model, task) for task in tasks), strict=True)
        print(f"{name}: {sum(successes)} of {len(tasks)}, median {statistics.median(seconds):.1f} s a turn\n")


if __name__ == "__main__":
    main()
