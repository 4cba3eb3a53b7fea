"""Makes changes.tar.gz with a release's binary: `unshare -rm python3 make_changes.py VIS > changes.tar.gz`.

The archive holds a checkout and a home, with a draft (`drafted`) and a turn that can be undone (`edited`).
"""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

ROOT = Path("/srv/promise")
SCRIPT = r"""
mkdir -p $HOME shop/src shop/deps && cd shop
printf 'one\ntwo\nthree\n' > src/changed.txt
echo deleted > deleted.txt
echo committed > unsaved.txt
echo committed > notes.txt
echo old > old.txt
echo deps/ > .gitignore
echo library > deps/library.txt
git init -q -b main --template= && git add -A && git commit -qm 'Add the files'
echo uncommitted >> unsaved.txt
echo untracked > untracked.txt
echo mine >> notes.txt

VIS_DRAFT_SHARE=deps "$0" turn --draft --name drafted "sed -i s/two/2/ src/changed.txt; rm deleted.txt
    echo drafted >> unsaved.txt; cat deps/library.txt > added.sh; chmod +x added.sh; printf 'a\\0b' > src/added.bin"
"$0" turn --name edited "echo edited > notes.txt; echo new > new.txt; rm old.txt"
"""


class Model(BaseHTTPRequestHandler):
    """Runs the prompt as a command."""

    def do_POST(self) -> None:
        last = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]
        call = {"name": "bash", "arguments": json.dumps({"command": last["content"]})}
        choice = {"delta": {"tool_calls": [{"index": 0, "id": "a", "function": call}]}, "finish_reason": "tool_calls"}
        if last["role"] == "tool":
            choice = {"delta": {"content": "Done."}, "finish_reason": "stop"}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\ndata: [DONE]\n\n".encode())


def main() -> None:
    vis = Path(sys.argv[1]).resolve()
    subprocess.run(["mount", "-t", "tmpfs", "none", ROOT.parent], check=True)
    ROOT.mkdir()
    server = HTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    variables = {
        "PATH": "/usr/bin:/bin",
        "HOME": f"{ROOT}/home",
        "VIS_MODEL": "openai-compatible/mock",
        "VIS_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1",
    }
    for role in ("AUTHOR", "COMMITTER"):
        variables |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.com"}
    subprocess.run(["sh", "-ec", SCRIPT, vis], cwd=ROOT, env=variables, stdout=sys.stderr, check=True)
    subprocess.run(["tar", "-cz", "--numeric-owner", "--sort=name", "home/.vis", "shop"], cwd=ROOT, check=True)


if __name__ == "__main__":
    main()
