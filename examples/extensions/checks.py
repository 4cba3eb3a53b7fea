"""Runs the project's tests in the sandbox, and gives the turn a verdict."""

from dataclasses import dataclass
from typing import Annotated, Any

import blockether.vis.extension as vis

COMMANDS = {"Cargo.toml": "cargo test", "package.json": "npm test --", "pyproject.toml": "python3 -m pytest"}
SHOWN_LINES = 40

command = vis.Setting(
    id="test_command",
    label="Test command",
    description="What runs the tests, if the project's files do not tell",
    type="string",
    default="",
    scopes=["global", "project"],
)


@dataclass(frozen=True)
class Run:
    command: str
    passed: bool
    output: Annotated[str, "The last lines"]


def present(*, phase: str, result: Run | None, **_: Any) -> vis.ActivityPresentation:
    if result is None:
        return vis.ActivityPresentation("Tests", "running" if phase == "start" else "could not run")
    return vis.ActivityPresentation(
        "Tests",
        "",
        () if result.passed else (vis.ActivityCode(result.output),),
        verdict="passed" if result.passed else "failed",
        handle_id="tests",
    )


class Checks:
    @vis.method(tag="verification", activity=vis.Activity(presenter="tests", render=present))
    def test(self, only: Annotated[str, "A name or a path to pass to the test command"] = "") -> Run:
        """Run the project's tests."""
        found = (line for marker, line in COMMANDS.items() if (vis.workspace_root() / marker).exists())
        line = command.value() or next(found, "")
        if not line:
            raise LookupError("no test command is known: use `vis settings set test_command`")
        words = ["sh", "-c", f'{line} "$@"', "sh", *filter(None, [only])]
        run = vis.jailed_shell({"command": words, "timeout_secs": 1800}).logs(-SHOWN_LINES)
        return Run(f"{line} {only}".strip(), run["exit"] == 0, run["out"])


vis.register_extension(
    vis.Extension(
        name="checks",
        description="Runs the project's tests.",
        alias="checks",
        prompt="Run checks.test after you change code, and do not finish while it fails.",
        symbols=[vis.Symbol(Checks(), name="checks")],
        settings=[command],
    )
)
