"""Runs vis as an agent of Harbor: `harbor run --agent vis_harbor:Vis -m PROVIDER/MODEL`."""

import json
import re
import shlex
import shutil
import tempfile
import uuid
from pathlib import Path
from typing import Any

from harbor.agents.capabilities import AgentCapabilities
from harbor.agents.installed import base
from harbor.agents.options import InstalledAgentOptions
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext
from pydantic import Field

INSTALLED = "/installed-agent/vis"
# Besides NAME_API_KEY and NAME_BASE_URL.
MORE_VARIABLES = {"anthropic": ["ANTHROPIC_AUTH_TOKEN"], "gemini": ["GOOGLE_API_KEY"]}
# By these classes Harbor decides what to retry.
ERRORS: dict[str, type[base.NonZeroAgentExitCodeError]] = {
    "rate_limited": base.ApiRateLimitError,
    "quota_exhausted": base.ApiUsageLimitError,
    "provider_unavailable": base.ApiInternalServerError,
    "provider_timeout": base.ApiResponseStalledError,
    "stream_cut": base.ApiConnectionClosedError,
    "context_overflow": base.ContextWindowExceededError,
    "reply_truncated": base.OutputTokenExceededError,
    "refusal": base.AgentSafetyRefusalError,
    "(missing|rejected)_credentials": base.AgentAuthenticationError,
}


class Options(InstalledAgentOptions):
    binary: str | None = Field(None, description="A static Linux build of vis. By default, the vis on PATH.")
    flags: str = Field("", description="More flags for `vis turn`, quoted as in a shell.")


class Vis(base.BaseInstalledAgent):
    capabilities = AgentCapabilities(atif=True, reasoning_effort=True)
    options_model = Options
    options: Options
    ERROR_PATTERNS = [base.ErrorPattern(f'"kind": ?"{kind}"', error) for kind, error in ERRORS.items()]

    @staticmethod
    def name() -> str:
        return "vis"

    @property
    def program(self) -> str:
        return "vis" if self.options.skip_install else INSTALLED

    def get_version_command(self) -> str:
        return f"{self.program} --version"

    def parse_version(self, stdout: str) -> str:
        return stdout.strip().removeprefix("vis ")

    async def install(self, environment: BaseEnvironment) -> None:
        binary = Path(self.options.binary or shutil.which("vis") or "vis").expanduser()
        hint = "name a static Linux build for the container's processor with --ak binary=PATH"
        if not binary.is_file():
            raise RuntimeError(f"{binary} was not found: {hint}")
        await environment.upload_file(binary.resolve(), INSTALLED)
        await self.exec_as_root(environment, f"chmod 755 {INSTALLED}")
        started = await environment.exec(self.get_version_command())
        if started.return_code != 0:
            raise RuntimeError(f"{binary} does not run in the container: {hint}\n{started.stderr or started.stdout}")

    async def run(self, instruction: str, environment: BaseEnvironment, context: AgentContext) -> None:
        flags = self.turn_flags()
        private = f"/tmp/vis-harbor-{uuid.uuid4().hex}"
        await self.exec_as_agent(environment, f"mkdir -m 700 {private}")
        # Harbor puts a command and its variables on the command line of `docker`, so both of these go as files.
        await upload_text(environment, self.render_instruction(instruction), f"{private}/instruction")
        await upload_text(environment, self.exports(flags), f"{private}/variables")

        vis, logs = f"VIS_HOME={private}/home {self.program}", shlex.quote(str(self.environment_logs_dir))
        # Exits 5 and 6 are a limit and a failed check: the agent has had its try, and the task's tests judge it.
        turn = f"""
            . {private}/variables; rm -f {private}/variables; mkdir -p {logs}
            {vis} turn - {shlex.join(flags)} <{private}/instruction >{logs}/turn.json 2>{logs}/vis.log
            status=$?
            case $status in 0 | 5 | 6) exit 0 ;; esac
            tail -n 5 {logs}/vis.log; grep -o '"kind": *"[a-z_]*"' {logs}/turn.json | tail -n 1
            exit $status"""
        try:
            await self.exec_as_agent(environment, turn)
        finally:
            # At its time limit Harbor only stops waiting, and vis would go on changing files under the tests.
            export = f"{vis} sessions export harbor --format atif >{private}/trajectory.json"
            finish = f"{vis} cancel harbor; {export} && cp {private}/trajectory.json {logs}"
            finished = await environment.exec(finish, timeout_sec=120)
            if finished.return_code != 0:
                self.logger.warning("vis left no trajectory: %s", finished.stderr or finished.stdout)

    def turn_flags(self) -> list[str]:
        if not self.model_name:
            raise ValueError("vis needs a model: pass -m PROVIDER/MODEL")
        given = shlex.split(self.options.flags)
        flags = ["--name=harbor", "--literal", "--json", "--progress", f"--model={self.model_name}"]
        if self.options.reasoning_effort:
            flags.append(f"--reasoning={self.options.reasoning_effort}")
        # The container is the sandbox, and tasks install packages and change the system.
        if not any(flag.split("=")[0] == "--allow" for flag in given):
            flags.append("--allow=all")
        return flags + given

    def exports(self, flags: list[str]) -> str:
        """A script that sets the variables of the providers that the flags name, and those of no other."""
        names = ["VIS_API_KEY", "VIS_BASE_URL"]
        for provider in re.findall(r"(?:^| )(?:-m|--model|--fallback-model|--escalate)[= ](\w+)", " ".join(flags)):
            names += [f"{provider.upper()}_API_KEY", f"{provider.upper()}_BASE_URL", *MORE_VARIABLES.get(provider, [])]
        return "".join(f"export {name}={shlex.quote(value)}\n" for name in names if (value := self._get_env(name)))

    def populate_context_post_run(self, context: AgentContext) -> None:
        totals = self.read_log("trajectory.json").get("final_metrics", {})
        context.n_input_tokens = totals.get("total_prompt_tokens")
        context.n_cache_tokens = totals.get("total_cached_tokens")
        context.n_output_tokens = totals.get("total_completion_tokens")
        context.cost_usd = totals.get("total_cost_usd")
        if turn := self.read_log("turn.json"):
            context.metadata = {"exit_code": turn.get("exit_code"), "error": turn.get("error")}

    def read_log(self, name: str) -> dict[str, Any]:
        """Empty if vis did not get as far as to write it."""
        try:
            return dict(json.loads((self.logs_dir / name).read_bytes()))
        except (OSError, ValueError):
            return {}


async def upload_text(environment: BaseEnvironment, text: str, target: str) -> None:
    """The upload may belong to root, so it is readable by all, and its folder keeps it private at both ends."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "text")
        file.write_bytes(text.encode())
        file.chmod(0o644)
        await environment.upload_file(file, target)
