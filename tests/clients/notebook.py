"""Makes every call of `agent_sdk`. The scripted model calls the tool that a task names, and else echoes."""

import asyncio
import json
import os
import sys
import warnings
from pathlib import Path

from agent_sdk import (
    EDGE_TYPES,
    AgentOptions,
    Ideas,
    Notes,
    add_requirements,
    create_subagent,
    detect_branch,
    discover_tools,
    query,
    subagents,
    tool,
)

PAGE = """# Title
- [x] done
  * [ ] open
prose !books::#1::title= and `!code::a::b`
more

| a | b |
|---|---|
| x\\|y |

```db books
```
```sql
select 1
```
```plugin clock 200 zone=a
zone: b
```
```python hello.py
# action: greet
open("ran", "w")
```"""


def raises(kind, call, *args, **kwargs):
    try:
        call(*args, **kwargs)
    except kind as error:
        return str(error)
    raise AssertionError(f"{call} did not raise")


def column(rows, key):
    return [row[key] for row in rows]


assert detect_branch() is None and raises(ValueError, Notes)
assert "vis serve" in raises(ConnectionError, Notes("b", "http://127.0.0.1:1").pages)
os.environ["AGENT_BRANCH_ID"] = "branch_42"
notes, ideas, folder = Notes(), Ideas(42), Path.home() / ".vis/branches/42"

assert [(page["id"], page["active"], page["parent_id"]) for page in notes.pages()] == [("home", True, None)]
made = [notes.create("My Page", source=PAGE), notes.create("my page", title="T", parent="my-page")]
assert made == ["my-page", "my-page-2"]
assert notes.read("none") == "" and notes.write("active", "Start") and notes.append("active", "ed", sep="")
assert notes.search("STARTED") == [{"id": "home", "title": "home", "snippet": "Started"}]
assert column(notes.tree()[""], "id") == ["home"] and column(notes.children("my-page"), "title") == ["T"]
assert notes.assembled() == f"# home\n\nStarted\n\n# My Page\n\n{PAGE}\n\n# T"
assert column(notes.parsed("my-page"), "type") == ["heading", "task", "task", "text", "table", *["fence"] * 4]
assert notes.headings("my-page") == [{"level": 1, "text": "Title"}]
assert notes.tasks("my-page") == [{"done": True, "text": "done"}, {"done": False, "text": "open"}]
assert notes.tables("my-page") == [{"headers": ["a", "b"], "rows": [{"a": "x|y", "b": ""}]}]
assert notes.databases("my-page")[0]["rows"] is None
assert notes.create_table("books", ["title"]) and notes.insert("books", [{"title": "A", "n": 1}]) == ["1"]
assert notes.set_ref("!books::#1::title=", "B") and raises(ValueError, notes.set_ref, "!books::#1::title", "C")
assert notes.rows("books") == [{"_id": "1", "title": "B", "n": 1}]
assert notes.databases("my-page") == [
    {"kind": "db", "db": "books", "rows": notes.rows("books"), "spec": None},
    {"kind": "sql", "arg": "", "code": "select 1"},
]
token = "!books::#1::title="
assert notes.refs("my-page") == [dict(db="books", row="#1", field="title", two_way=True, token=token, value="B")]
assert notes.plugins("my-page") == [{"id": "clock", "params": {"height": "200", "zone": "b"}}]
[handler] = notes.handlers("my-page")
assert (handler["name"], handler["trigger"]) == ("hello.py", {"kind": "action", "value": "greet"})
assert not (folder / "ran").exists()
assert notes.save_file("../a b.bin", b"\0\xff") == "files/a_b.bin"
assert (folder / "files/a_b.bin").read_bytes() == b"\0\xff"
assert notes.download_to_files(sys.argv[1] + "/got%20it.txt") == "files/got_it.txt"
assert (folder / "files/got_it.txt").read_text() == "fetched"
assert notes.add_block("m", "k", "a") and notes.add_image("m", "b") and notes.add_youtube("m", "c")
assert notes.add_pdf("m", "d") and column(notes.parsed("m"), "kind") == ["k", "image", "youtube", "pdf"]
assert notes.delete("my-page") and notes.delete("my-page") and column(notes.children("home"), "title") == ["T"]

text = "Buy low #investing in C# #leçon #investing"
assert Ideas.parse_tags(text) == ("Buy low in C#", ["investing", "leçon"]) and len(EDGE_TYPES) == 7
one = ideas.ingest(text, "inbox", extra_tags=["x"])
assert (one["content"], one["tags"], one["seq"]) == ("Buy low in C#", ["investing", "leçon", "x"], 1)
two, three = ideas.create("100% Été", tags="a, b", note="inbox"), ideas.create("third", type="permanent")
placed = ideas.insert_into_note(three["id"], "inbox", after=one["id"])
assert placed == {"ok": True, "where": "after", "after": one["id"]}
assert column(notes.ideas("inbox"), "seq") == [1, 3, 2] and column(ideas.all(), "seq") == [1, 2, 3]
assert (ideas.get(two["id"])["tags"], ideas.get(two["id"])["parent"], ideas.get("none")) == ("a, b", "inbox", None)
filters = [{"text": "éTÉ"}, {"text": "%"}, {"text": "_"}, {"tag": "LEÇ"}, {"type": "permanent"}, {"parent": "inbox"}]
assert [column(ideas.find(**given), "seq") for given in filters] == [[2], [2], [], [1], [3], [1, 2]]
edge = ideas.link(one["id"], two["id"], "unknown")
assert edge["type"] == "references" and ideas.link(one["id"], two["id"], weight=1) == {
    "id": edge["id"],
    "existed": True,
}
ideas.link(three["id"], one["id"], "supports", context="c")
assert column(ideas.edges(two["id"]), "weight") == [0.6] and len(ideas.edges()) == 2
assert column(ideas.neighbors(one["id"]), "seq") == [2, 3]
assert raises(ValueError, ideas.create, " ") and raises(ValueError, ideas.ingest, "#only", "inbox")
assert raises(ValueError, ideas.link, one["id"], one["id"]) and raises(ValueError, ideas.link, one["id"], "none")

(folder / "scripts").mkdir()
(folder / "scripts/_private.py").write_text("@tool('p', 'P.', {})\ndef p(args): pass")
(folder / "scripts/half.py").write_text("""from agent_sdk import tool
import local_package
ABOUT = "Halve."
@tool("half", ABOUT, {"number": float})
async def half(args):
    print("noise")
    return {"content": [{"type": "text", "text": f"{args['number'] / local_package.TWO} {GG.secret('WORD')}"}]}
""")
skipped = {
    "computed": ("@tool('c', str(1), {})\ndef c(args): pass", "its description must be"),
    "helper": ("ONE = 1", "it has no @tool"),
    "other_half": ("@tool('half', 'H.', {})\ndef half(args): pass", "half.py has a tool of the same name"),
    "rebound": ("D = 'a'\nif D: D = 'b'\n@tool('r', D, {})\ndef r(args): pass", "its description must be"),
    "schema_grows": ("S = {}\nS['n'] = int\n@tool('s', 'S.', S)\ndef s(args): pass", "its schema must be"),
    "two": ("@tool('a', 'A.', {})\ndef a(args): pass\n" * 2, "it has 2 tools"),
}
for name, (code, _) in skipped.items():
    (folder / f"scripts/{name}.py").write_text(code)
with warnings.catch_warnings(record=True) as caught:
    assert discover_tools(42) == ["tool.half"]
for warning, (name, (_, why)) in zip(caught, skipped.items(), strict=True):
    assert f"{name}.py" in str(warning.message) and why in str(warning.message), warning.message
    (folder / f"scripts/{name}.py").unlink()
assert not add_requirements(42, ["./no-such-package"])["ok"]
assert add_requirements(42, [sys.argv[2]]) == {"ok": True, "installed": [sys.argv[2]], "error": None}


@tool("shout", "Shout.", {"text": str})
def shout(args):
    return args["text"].upper()


own = dict(description="D.", allowed_tools=[], system_prompt="Mine.", arg_key="q", prompt_template="{q} ")
agent = create_subagent("mine", tools=[str(folder / "scripts/half.py"), shout], **own)
assert agent.scenes(42) == create_subagent("mine", tools=["scripts/half.py", shout], **own).scenes(42)
assert raises(ValueError, create_subagent("mine", tools=[__file__], **own).scenes, 42)
assert (shout({"text": "a"}), agent.capability) == ("A", "subagent.mine")
assert column(agent.scenes(42), "id") == ["subagent_mine", "tool_half", "tool_shout"] and len(agent.save(42)) == 3
listed = subagents.list_subagents()
assert column(listed["agents"], "kind") == ["system"] * 8 + ["user"]
assert column(listed["chains"], "name") == ["scout-plan-build"]
assert subagents.run("mine", 'call tool.half {"number": 3}')["response"] == "1.5 word"
assert subagents.run("mine", 'call tool.shout {"text": "a"}')["response"] == "A"
assert "not a tool" in subagents.run("mine", 'call bash {"command": "true"}')["response"]

both = subagents.parallel([("scout", "a"), {"agent": "nobody", "task": "b"}], synthesize=("oracle", "merge"))
assert (both["ok"], column(both["results"], "ok")) == (False, [True, False])
assert both["final"].startswith("<## scout\n<a>\n\n## nobody") and both["final"].endswith("merge>")
group = {"parallel": [("scout", "{previous}!"), ("planner", "")], "as": "g"}
chained = subagents.chain([("worker", "{x}"), group, ("worker", "{g}?")])
assert chained["final"] == "<## scout\n<<{x}>!>\n\n## planner\n<<{x}>>?>", chained
assert len(subagents.chain([("nobody", "a"), ("scout", "b")])["results"]) == 1
assert subagents.run_chain("scout-plan-build", "{previous}")["final"].count("{previous}") == 3


async def ask(prompt, **options):
    [message] = [message async for message in query(prompt, AgentOptions(**options))]
    return message


called = asyncio.run(ask('call subagent.mine {"q": "hi"}', allowed_tools=["subagent.mine"], thread="t"))
assert called["tool_calls"] == [{"name": "subagent.mine", "args": {"q": "hi"}, "result": "<hi >", "is_error": False}]
nested = "call subagent.mine " + json.dumps({"q": 'call tool.shout {"text": "a"}'})
assert asyncio.run(ask(nested, allowed_tools=["subagent.mine"]))["response"] == "A"
assert "not a tool" in asyncio.run(ask('call bash {"command": "true"}', allowed_tools=[]))["response"]
again = asyncio.run(ask("x", thread="t"))
assert (again["finish_reason"], again["session_id"]) == ("stop", called["session_id"])
assert asyncio.run(ask("call read {}", max_iterations=1, agent_name="scout"))["finish_reason"] == "max_iterations"
print("passed")
