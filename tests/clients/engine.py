"""Drives vis with the Vis SDK's own client. The scripted model calls the tool that a request names."""

import json
import sys
import time

import blockether.vis.extension as vis
from blockether.vis import _contracts
from blockether.vis.engine import Agent, GatewayClient, GatewayError, LocalEngine
from pydantic import BaseModel

given = json.load(sys.stdin)
root = given["root"]
layer = GatewayClient(given["url"], token=given["token"]) if given["url"] else LocalEngine(executable=given["vis"])


class Verdict(BaseModel):
    ok: bool


def double(number: int) -> int:
    """Double a number."""
    return 2 * number


def prose(turn):
    for block in turn["content"]:
        _contracts.validate("content", "block", block)
    return [block["markdown"] for block in turn["content"] if block["type"] == "prose"][-1]


def until(found):
    for _ in range(1200):
        if value := found():
            return value
        time.sleep(0.05)
    raise TimeoutError


with layer:
    _contracts.validate("gateway", "handshake", layer.get_capabilities()["protocol"])
    with Agent(root, execution_layer=layer) as agent:
        session = agent.session
        assert prose(agent.run("say zebra")) == "zebra"
        assert agent.run('say {"ok": true}\n', response_model=Verdict) == Verdict(ok=True)

        turn, text = agent.send("say a 😀 b"), ""
        for event in session.events(cursor=turn.cursor):
            text += event.data["text"] if event.type == "content.block.delta" else ""
            if event.type == "subscription.ready":
                ready = {"type": event.type, "session_id": event.session_id, "cursor": event.cursor, **event.data}
                _contracts.validate("gateway", "subscription_ready", ready)
            if event.type == "turn.completed":
                break
        assert text == "a 😀 b", text

        upload = session.upload(b"the file's words", filename="a.txt", media_type="text/plain")
        assert "the file's words" in prose(agent.run("echo", attachments=[{"upload_id": upload["upload_id"]}]))
        artifact = session.artifacts()["artifacts"][0]
        assert session.download_attachment(artifact["iteration_id"], 0).content == b"the file's words"

        turn = agent.send("stall")
        assert turn.cancel()["status"] == "cancelling" and turn.wait()["status"] == "cancelled"
        failed = agent.run("fail")
        assert (failed["status"], failed["content"][-1]["code"]) == ("failed", "request_rejected")

        turn = agent.send("call ask {}")
        [form] = until(session.input_views)
        assert session.read()["is_awaiting_input"]
        assert session.answer(form.id, {"name": "bob"})["errors"] == {"name": "is unknown"}
        session.answer(form.id, {"name": "ada"})
        [view] = until(session.live_views)
        session.view_action(view.id, "interrupt", note="enough")
        assert prose(turn.wait()) == "ada"

        newest, oldest = session.transcript(limit=2).json(), session.transcript(limit=2, offset=0).json()
        assert (newest["offset"], newest["total"], oldest["turns"][0]["request"]) == (5, 7, "say zebra")
        assert b"zebra" in session.transcript(format="markdown").content
        found = layer.get_sessions_search(query={"q": "zebra"})
        assert [(row["id"], row["match"]["is_in_reply"]) for row in found["sessions"]] == [(session.id, True)]
        fork = session.fork(oldest["turns"][0]["id"])
        assert len(fork.turns()) == 1 and fork.update(title="T")["title"] == "T"
        assert fork.set_model("openai-compatible", "other").model == "other"
        assert fork.run("say x")["model"] == "other"
        _contracts.validate("gateway", "session_list", listed := layer.get_sessions(query={"limit": 1}))
        assert (listed["total"], listed["next_cursor"]) == (2, fork.id)
        for event in layer.get_session_events_since(session.id, query={"cursor": 0})["events"]:
            _contracts.validate("gateway", "session_event", event)
        assert layer.model_limits("anthropic")["status"] == "unsupported"
        assert layer.model_limits("nobody")["status"] == "unknown-provider"
        assert [it.provider for it in layer.models() if it.is_default] == ["openai-compatible"]
        assert len(layer.restore_session(fork.export()).turns()) == 2
        fork.delete()
        try:
            fork.read()
            raise AssertionError("a deleted session was read")
        except GatewayError as error:
            assert (error.status, error.code) == (404, "session-not-found")

    symbol = vis.Symbol(double, activity=vis.Activity(presenter="generic", label="Doubling"))
    own = vis.Extension(name="app", description="The app's.", alias="app", symbols=[symbol])
    with Agent(root, execution_layer=layer, extensions=[own], tools=[]) as agent:
        assert prose(agent.run('call double {"number": 21}')) == "42"
print("passed")
