"""Has Codex's app server name a session, revert it twice and fork it. Prints the ids of the two sessions."""

import json
import subprocess
import sys

server = subprocess.Popen([sys.argv[1], "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def call(method, until=None, **params):
    print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
    result = None
    for message in map(json.loads, server.stdout):
        if message.get("id") == method:
            assert "result" in message, message
            result = message["result"]
        if result is not None and until in (None, message.get("method")):
            return result
    raise EOFError(method)


def turn(thread, text):
    started = call("turn/start", "turn/completed", threadId=thread, input=[{"type": "text", "text": text}])
    return started["turn"]["id"]


call("initialize", clientInfo={"name": "test", "version": "1"}, capabilities={"experimentalApi": True})
thread = call("thread/start")["thread"]["id"]
_, wrong, _ = (turn(thread, text) for text in ("one", "wrong", "worse"))
call("thread/name/set", threadId=thread, name="Named")
call("thread/revert", threadId=thread, beforeTurnId=wrong)
turn(thread, "two")
call("thread/revert", threadId=thread, beforeTurnId=turn(thread, "wrong again"))
turn(thread, "three")
fork = call("thread/fork", threadId=thread)["thread"]["id"]
turn(fork, "four")
server.stdin.close()
server.wait()
print(json.dumps([thread, fork]))
