"""Keeps the file tools off some paths, and commands from pushing or from reaching unknown hosts."""

import re
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import blockether.vis.extension as vis

PRIVATE = (".env", ".env.*", "*.pem")
READ_ONLY = (".github/workflows/*", "*.lock")

hosts = vis.Setting(
    id="allowed_hosts",
    label="Allowed hosts",
    description="The hosts that commands may reach at --allow network, as patterns with commas between them",
    type="string",
    default="localhost",
    scopes=["global", "project"],
)


def files(event: dict[str, str]) -> Any:
    """Hides key files, and keeps workflows and lock files as they are."""
    path, root = Path(event["path"]), vis.workspace_root()
    if any(fnmatch(path.name, pattern) for pattern in PRIVATE):
        return vis.block(f"{path.name} may hold secrets", hint="Go on without it.")
    if event["operation"] == "file-write" and any(fnmatch(str(path), f"{root}/{it}") for it in READ_ONLY):
        return vis.block(f"{path.name} is changed by people only", hint="Say in your answer what it needs.")
    return None


def commands(event: dict[str, Any]) -> Any:
    """Stops a plain `git push`. It is advice: a script can still do what a command may not."""
    if re.search(r"\bgit\b[^;&|\n]*\spush\b", event["args"][0]["command"]):
        return vis.block("pushing is left to the job", hint="Commit, and finish.")
    return None


def network(event: dict[str, Any]) -> Any:
    """Allows only the hosts in the setting `allowed_hosts`."""
    if any(fnmatch(event["host"], pattern.strip()) for pattern in hosts.value().split(",")):
        return None
    return vis.block(f"{event['host']} is not in the setting `allowed_hosts`", hint="Go on without it.")


vis.register_extension(
    vis.Extension(
        name="guard",
        description="Protects files, and filters commands and the network.",
        op_hooks=[vis.OpHook(["fs_access"], files), vis.OpHook(["shell"], commands)],
        network_filters=[vis.NetworkFilter(network)],
        settings=[hosts],
    )
)
