"""Finding the server, its token and the branch, and making one request."""

import http.client
import json
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

Json = dict[str, Any]
LOOPBACK = ("127.0.0.1", "localhost", "::1")


def home() -> Path:
    return Path(os.environ.get("VIS_HOME") or Path.home() / ".vis")


def detect_branch() -> str | None:
    """`AGENT_BRANCH_ID`, or else the branch whose folder holds the working folder."""
    if named := os.environ.get("AGENT_BRANCH_ID"):
        return named
    here, branches = Path.cwd(), (home() / "branches").resolve()
    return next((folder.name for folder in (here, *here.parents) if folder.parent == branches), None)


def branch_id(given: object) -> str:
    found = detect_branch() if given is None else str(given)
    if found is None:
        raise ValueError("there is no branch: pass one, or set AGENT_BRANCH_ID")
    if not re.fullmatch(r"[A-Za-z0-9_-]+", name := found.removeprefix("branch_")):
        raise ValueError(f"{found!r} cannot be the name of a branch: use letters, digits, _ and -")
    return name


def request(path: str, body: Json, base: str | None = None, method: str = "POST") -> Any:
    """It goes through no proxy and follows no redirect, so the token reaches loopback alone."""
    url = urlsplit(base or os.environ.get("VIS_URL") or "http://127.0.0.1:9090")
    headers, stored = {"Content-Type": "application/json"}, home() / "gateway.json"
    if url.hostname in LOOPBACK and stored.exists():
        headers["Authorization"] = f"Bearer {json.loads(stored.read_bytes())['token']}"
    connection = (http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection)(url.netloc)
    try:
        connection.request(method, url.path.rstrip("/") + path, json.dumps(body, allow_nan=False), headers)
        response = connection.getresponse()
        status, content = response.status, response.read()
    except OSError as error:
        raise ConnectionError(f"no vis answers at {url.netloc} ({error}): start one with `vis serve`") from None
    finally:
        connection.close()
    if status < 300:
        return json.loads(content)
    try:
        message = json.loads(content)["error"]["message"]
    except (ValueError, KeyError, TypeError):
        message = f"the server answered {status}"
    raise (ValueError if status in (400, 404, 409, 413) else RuntimeError)(message)


class Door:
    """Calls under one route, for one branch."""

    _route = ""

    def __init__(self, branch: str | int | None = None, base: str | None = None) -> None:
        self.branch, self.base = branch_id(branch), base

    def _call(self, call: str, /, **arguments: Any) -> Any:
        return request(f"/{self._route}/{call}", {**arguments, "branch": self.branch}, self.base)
