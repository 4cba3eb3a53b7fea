"""An environment for Harbor that needs no Docker: a folder as the root, with this machine's programs mounted in it."""

import asyncio
import json
import os
import shutil
from pathlib import Path

from harbor.environments.base import BaseEnvironment, ExecResult

ROOT = Path(os.environ["TRIAL_ROOT"])
# The mounts exist only in the namespace of one command.
ENTER = """set -e
for name in bin dev etc lib lib64 proc sbin usr; do
    if [ -d /$name ]; then mkdir -p "$0/$name"; mount --rbind /$name "$0/$name"; fi
done
exec unshare --root "$0" --wd "$1" bash -c "$2"
"""


def outside(path):
    return ROOT / str(path).lstrip("/")


class Local(BaseEnvironment):
    @staticmethod
    def type():
        return "local"

    def _validate_definition(self):
        """There is no image to define."""

    async def start(self, force_build):
        for folder in ("app", "tmp", "logs/agent", "logs/verifier", "logs/artifacts"):
            outside(folder).mkdir(parents=True, exist_ok=True)

    async def stop(self, delete):
        """The test looks at the files afterwards."""

    async def upload_file(self, source_path, target_path):
        shutil.copy(source_path, outside(target_path))

    async def upload_dir(self, source_dir, target_dir):
        shutil.copytree(source_dir, outside(target_dir), dirs_exist_ok=True)

    async def download_file(self, source_path, target_path):
        shutil.copy(outside(source_path), target_path)

    async def download_dir(self, source_dir, target_dir):
        shutil.copytree(outside(source_dir), target_dir, dirs_exist_ok=True)

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        """As with Docker, a command goes on when its caller stops waiting."""
        env = {"PATH": "/usr/bin:/bin:/usr/sbin:/sbin", "HOME": "/tmp"} | (self._merge_env(env) or {})
        with open(ROOT.parent / "commands.jsonl", "a") as log:
            print(json.dumps([command, env]), file=log)
        enter = ["unshare", "--map-root-user", "--mount", "sh", "-c", ENTER, ROOT, cwd or "/app", command]
        pipe, none = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
        process = await asyncio.create_subprocess_exec(*enter, env=env, stdin=none, stdout=pipe, stderr=pipe)
        stdout, stderr = await asyncio.wait_for(process.communicate(), timeout_sec)
        return ExecResult(stdout=stdout.decode(), stderr=stderr.decode(), return_code=process.returncode)
