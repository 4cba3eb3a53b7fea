#!/usr/bin/env python3
"""Measure the processor time of each kind of input at a usual size and at ten times that. Fails past tenfold."""

import json
import resource
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

import harness
from harness import Json

RUNS, FACTOR = 3, 10
# Each level takes two of the 127 that JSON may have.
MAX_SCHEMA_DEPTH = 60


class Bench:
    """Sets up the files, the store and the model's replies of one run, and gives the arguments to measure."""

    def __init__(self, vis: harness.Vis, replies: list[bytes]) -> None:
        self.vis, self.replies = vis, replies

    def file(self, name: str, text: str) -> str:
        path = self.vis.work / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return name

    def turn(self, *replies: bytes) -> list[str]:
        self.replies[:] = replies
        return ["turn", "go"]

    def pages(self, command: list[str], *texts: str) -> list[str]:
        folder = Path(self.vis.run("notes", "folder").decode().strip(), "notes")
        for number, text in enumerate(texts):
            (folder / f"p{number}.md").write_text(text)
        return ["notes", *command, "--json"]

    def transcript(self, lines: Iterable[Json]) -> list[str]:
        return ["sessions", "import", self.file("in.jsonl", "".join(f"{json.dumps(line)}\n" for line in lines))]

    def session(self, messages: Iterable[Json]) -> list[str]:
        header = {"type": "session", "id": SESSION, "cwd": str(self.vis.work)}
        return self.transcript([header, *({"type": "message", "message": message} for message in messages)])

    def after(self, first: list[str], *args: str) -> list[str]:
        self.vis.run(*first)
        return list(args)


SESSION = "0199aaaa-0000-7000-8000-000000000001"
Case = Callable[[Bench, int], list[str]]


def lines(count: int) -> str:
    return "".join(f"let value_{number} = compute({number});\n" for number in range(count))


def dialogue(turns: int, answer: str = "done") -> Iterable[Json]:
    for number in range(turns):
        yield {"role": "user", "content": f"request {number}"}
        yield {"role": "assistant", "content": answer, "stopReason": "stop"}


def one_step(calls: int) -> Iterable[Json]:
    yield {"role": "user", "content": "go"}
    yield {"role": "assistant", "content": [{"type": "toolCall", "id": f"c{n}", "name": "ls"} for n in range(calls)]}
    yield from ({"role": "toolResult", "toolCallId": f"c{n}", "content": "a"} for n in range(calls))


def claude(count: int, fields: Callable[[int], Json]) -> Iterable[Json]:
    return (
        {"type": "user", "sessionId": "s", "uuid": f"n{n}", "message": {"content": "go"}} | fields(n)
        for n in range(count)
    )


def edits(bench: Bench, count: int, size: int) -> list[str]:
    wanted = [{"oldText": f"value_{n} ", "newText": f"item_{n} "} for n in range(0, size, size // count)]
    return bench.turn(harness.call("edit", {"path": bench.file("a.rs", lines(size)), "edits": wanted}))


def rewrite(bench: Bench, size: int) -> list[str]:
    content = "".join(reversed(lines(size).splitlines(keepends=True)))
    path = bench.file("a.rs", lines(size))
    return bench.turn(harness.call("read", {"path": path}), harness.call("write", {"path": path, "content": content}))


def grep(bench: Bench, files: int) -> list[str]:
    for number in range(files):
        bench.file(f"{number % 10}/{number}.rs", lines(20))
    return [*bench.turn(harness.call("grep", {"pattern": "absent"})), "--tools", "grep"]


def typed(bench: Bench, schema: Json, answer: object) -> list[str]:
    return [*bench.turn(harness.text(json.dumps(answer))), "--schema", bench.file("schema.json", json.dumps(schema))]


def nested_schema(bench: Bench, depth: int) -> list[str]:
    schema: Json = {"type": "string"}
    answer: object = "a"
    for _ in range(min(depth, MAX_SCHEMA_DEPTH)):
        schema, answer = {"type": "object", "properties": {"a": schema}}, {"a": answer}
    return typed(bench, schema, answer)


def rows(bench: Bench, count: int) -> list[str]:
    bench.vis.run("notes", "create-table", "t", "name")
    return ["notes", "insert", "t", "name\n" + "".join(f"r{n}\n" for n in range(count))]


def refs(bench: Bench, count: int, mark: str) -> list[str]:
    bench.vis.run(*rows(bench, count))
    return bench.pages(["refs", "p0"], "".join(f"!t::{mark}{n}::name\n\n" for n in range(count)))


def page(command: str, text: Callable[[int], str]) -> Case:
    return lambda bench, size: bench.pages([command, "p0"], text(size))


def stored(messages: Callable[[int], Iterable[Json]], *args: str) -> Case:
    return lambda bench, size: bench.after(bench.session(messages(size)), "sessions", *args)


BLOCKS = "# Title\n\ntext with `code`\n\n- [ ] task\n\n```python\npass\n```\n\n|a|b|\n|-|-|\n|1|2|\n\n"
HTML = ("export", SESSION, "--format", "html")

# What is counted, its usual number, and the run.
CASES: list[tuple[str, int, Case]] = [
    ("turn: lines of an attached file", 2000, lambda b, n: [*b.turn(), "-f", b.file("a.rs", lines(n))]),
    ("turn: deltas of a reply", 2000, lambda b, n: b.turn(harness.text(*["word "] * n))),
    ("turn: words of one delta", 20_000, lambda b, n: b.turn(harness.text("word " * n))),
    ("turn: calls of one reply", 10, lambda b, n: b.turn(harness.calls([("read", {"path": b.file("a", "a")})] * n))),
    ("turn: steps", 10, lambda b, n: b.turn(*(harness.call("read", {"path": b.file(f"{i}", "a")}) for i in range(n)))),
    ("turn: earlier turns", 50, lambda b, n: b.after(b.session(dialogue(n)), *b.turn(), "-s", SESSION)),
    ("schema: items of an answer", 1000, lambda b, n: typed(b, {"uniqueItems": True}, list(range(n)))),
    ("schema: properties", 100, lambda b, n: typed(b, {"properties": {f"p{i}": {} for i in range(n)}}, {})),
    ("schema: depth", 5, nested_schema),
    ("read: bytes of a line", 100_000, lambda b, n: b.turn(harness.call("read", {"path": b.file("a", "a" * n)}))),
    ("edit: lines of the file", 2000, lambda b, n: edits(b, 5, n)),
    ("edit: edits, and lines of the file", 20, lambda b, n: edits(b, n, 50 * n)),
    ("write: lines that move", 500, rewrite),
    ("bash: lines of output", 10_000, lambda b, n: b.turn(harness.bash(f"seq {n}"))),
    ("grep: files", 100, grep),
    ("batch: jobs", 10, lambda b, n: ["batch", b.file("jobs", "go\n" * n)]),
    ("import: turns", 100, lambda b, n: b.session(dialogue(n))),
    ("import: calls of one reply", 100, lambda b, n: b.session(one_step(n))),
    ("import: words of an answer", 10_000, lambda b, n: b.session(dialogue(1, "word " * n))),
    ("import: sessions", 50, lambda b, n: b.transcript(claude(n, lambda i: {"sessionId": f"s{i}"}))),
    ("import: titles", 100, lambda b, n: b.transcript(claude(n, lambda i: {"type": "ai-title", "aiTitle": f"{i}"}))),
    ("export: turns", 100, stored(dialogue, "export", SESSION)),
    ("export: calls, as HTML", 100, stored(one_step, *HTML)),
    ("export: blocks of an answer, as HTML", 100, stored(lambda n: dialogue(1, BLOCKS * n), *HTML)),
    ("export: depth of quotes, as HTML", 100, stored(lambda n: dialogue(1, "> " * n + "a"), *HTML)),
    ("read: calls", 100, stored(one_step, "read", SESSION)),
    ("search: words of a hit", 10_000, stored(lambda n: dialogue(1, "a " * n + "b"), "search", '"a a a b"')),
    ("page: blocks", 100, page("parsed", lambda n: BLOCKS * n)),
    ("page: marks on a line", 1000, page("parsed", lambda n: "*a [b `` <c " * n)),
    ("page: depth of quotes and lists", 100, page("parsed", lambda n: "> - " * n + "a")),
    ("page: rows of a table", 200, page("tables", lambda n: "|a|b|\n|-|-|\n" + "|1|2|\n" * n)),
    ("page: refs by id, and rows", 100, lambda b, n: refs(b, n, "#")),
    ("page: refs by name, and rows", 100, lambda b, n: refs(b, n, "r")),
    ("notes: pages", 100, lambda b, n: b.pages(["assembled"], *[BLOCKS] * n)),
    ("notes: rows to insert", 100, rows),
]


def processor_ms(vis: harness.Vis, args: list[str]) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return (usage.ru_utime + usage.ru_stime) * 1000

    before = spent()
    vis.run(*args, under=["sh", "-c", '"$@" 2>../log || ! cat ../log >&2', "sh"])
    return spent() - before


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--scale", type=int, default=1, help="multiply the usual sizes by this")
    parser.add_argument("--only", default="", help="run the cases whose names hold this text")
    options = parser.parse_args()
    replies: list[bytes] = []
    with harness.scripted(options.vis, lambda _: replies.pop(0) if replies else harness.text("done")) as vis:
        vis.env.update(VIS_CONTEXT_WINDOW="100000000")

        def cost(case: Case, size: int) -> float:
            for folder in (vis.work, Path(vis.env["HOME"])):
                shutil.rmtree(folder)
                folder.mkdir()
            return processor_ms(vis, case(Bench(vis, replies), size))

        failed = []
        for name, usual, case in (case for case in CASES if options.only in case[0]):
            size = usual * options.scale
            small, large = (min(cost(case, count) for _ in range(RUNS)) for count in (size, FACTOR * size))
            print(
                f"{name}: {small:.1f} ms for {size:,}; {large:.1f} ms for {FACTOR * size:,}; ratio {large / small:.1f}"
            )
            failed += [name] * (large > FACTOR * small)
    if failed:
        raise SystemExit(f"more than {FACTOR} times the cost: {'; '.join(failed)}")


if __name__ == "__main__":
    main()
