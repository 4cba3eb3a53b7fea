#!/usr/bin/env python3
"""Stream many sessions at once through `vis serve`, each with a subscriber, and then beside one that never reads."""

import http.client
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import harness
from harness import Json

SESSIONS = 200
WORDS = [f"word{number} " for number in range(500)]
HUGE = ["x" * 1000] * 900


def main() -> None:
    together = threading.Barrier(SESSIONS)

    def reply(request: Json) -> bytes:
        if request["messages"][-1]["content"] == "huge":
            return harness.text(*HUGE)
        together.wait(120)
        return harness.text(*WORDS)

    with harness.scripted(harness.parser(__doc__).parse_args().vis, reply) as vis:
        server = vis.start("serve", "--port", "0", "--json")
        assert server.stdout
        said = json.loads(server.stdout.readline())

        def send(method: str, path: str, body: Json | None = None) -> http.client.HTTPResponse:
            connection = http.client.HTTPConnection(said["url"].removeprefix("http://"))
            connection.request(method, path, json.dumps(body or {}), {"Authorization": f"Bearer {said['token']}"})
            return connection.getresponse()

        def new_session() -> str:
            return str(json.load(send("POST", "/v1/sessions"))["id"])

        def run(session: str, prompt: str, wanted: list[str]) -> None:
            stream, events = send("GET", f"/v1/events?sids={session}"), []
            send("POST", f"/v1/sessions/{session}/turns", {"request": prompt}).read()
            for line in stream:
                events += [json.loads(line[6:])] if line.startswith(b"data: ") else []
                if events and "turn" in events[-1]:
                    break
            kinds = [event["type"] for event in events if "text" not in event][1:]
            text = "".join(event.get("text", "") for event in events)
            whole = ["turn.started", "content.block.started", "content.block.completed", "turn.completed"]
            if kinds[:3] + kinds[-1:] != whole or text != "".join(wanted):
                raise SystemExit(f"a subscriber lost events: {kinds}")

        def everyone() -> None:
            with ThreadPoolExecutor(SESSIONS) as pool:
                list(pool.map(lambda _: run(new_session(), "go", WORDS), range(SESSIONS)))

        try:
            alone = harness.timed_ms(everyone)
            status = Path(f"/proc/{server.pid}/status").read_text()
            peak = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024
            print(f"{SESSIONS} sessions at once: {alone:.0f} ms, no event lost, peak {peak:.0f} MiB")
            # More than the socket's buffers hold.
            stalled = [send("GET", f"/v1/events?sids={(session := new_session())}")]
            for _ in range(12):
                send("POST", f"/v1/sessions/{session}/turns", {"request": "huge"}).read()
            vis.run(
                "attach", session, "--turn", json.load(send("GET", f"/v1/sessions/{session}/turns"))["turns"][-1]["id"]
            )
            print(f"the same beside {len(stalled)} subscriber that never reads: {harness.timed_ms(everyone):.0f} ms")
        finally:
            server.terminate()
            server.wait()


if __name__ == "__main__":
    main()
