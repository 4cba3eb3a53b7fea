"""The SDK's host operations. Most are passed on to vis."""

import json
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from . import channel, values
from .channel import Json

SCOPES = ("global", "project", "group", "session")


class SessionOperations:
    """Those that the model's interpreter has too."""

    def call_tool(self, tool: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        return channel.ask("call_tool", name=tool, args=values.plain(args), kwargs=values.plain(kwargs))

    def read_session(self, target: str | None) -> str:
        return json.dumps(channel.ask("read_session", target=target))

    def list_sessions(self, search: str | None) -> str:
        return json.dumps(channel.ask("list_sessions", search=search))

    def attach(self, options: Mapping[str, Any]) -> str:
        media_type = options.get("media_type") or options.get("media_type_hint")
        return json.dumps(channel.ask("attach", **{**options, "media_type": media_type}))

    def list_attachments(self) -> str:
        return json.dumps(channel.ask("list_attachments"))

    def get_attachment(self, target: str, version: int | None) -> str:
        return json.dumps(channel.ask("get_attachment", target=target, version=version))

    def read_attachment(self, target: str, version: int | None) -> Any:
        return channel.ask("read_attachment", target=target, version=version)

    def show_attachment(self, target: str, version: int | None) -> list[Any]:
        row = channel.ask("show_attachment", target=target, version=version)
        return [row[key] for key in ("id", "filename", "media_type", "size")]


class Operations(SessionOperations):
    """Forms, views and shells are imported on first use, since a start must be quick."""

    def __init__(self, project_root: str | None) -> None:
        self._project_root = project_root
        self.variables: Json = {}
        self.has_read_setting = False

    def _place(self, key: str) -> Any:
        request = channel.current()
        return (request.place if request and request.place else channel.ask("place"))[key]

    def workspace_root(self) -> Any:
        return self._place("workspace_root")

    def project_root(self) -> Any:
        return self._project_root or self.workspace_root()

    def bound_session(self) -> Any:
        return self._place("session_id")

    def workspace_files(self) -> Any:
        return channel.ask("workspace_files")

    def python_environment(self) -> Any:
        self.has_read_setting = True
        return channel.ask("python_environment")

    def setting_declaration(self, spec: Mapping[str, Any]) -> Json:
        spec = {"scopes": ["global"], **spec}
        scopes, is_secret = spec["scopes"], spec.get("is_secret")
        rules = {
            "its id must be in snake case": re.fullmatch("[a-z][a-z0-9]*(_[a-z0-9]+)*", str(spec["id"])),
            "it needs a label": str(spec["label"]).strip(),
            "its type must be boolean, enum or string": spec["type"] in ("boolean", "enum", "string"),
            f"its scopes must be some of {', '.join(SCOPES)}": scopes and all(scope in SCOPES for scope in scopes),
            "its description must be one line of at most 300 characters": re.fullmatch(
                r"[^\r\n]{1,300}", spec.get("description", "none")
            ),
            "its default must be one line": not re.search(r"[\0-\x1f\x7f]", str(spec["default"])),
            'a secret is a string with the default "", in the global scope alone': not is_secret
            or (spec["type"], spec["default"], scopes) == ("string", "", ["global"]),
        }
        for rule, holds in rules.items():
            if not holds:
                raise ValueError(f"Invalid setting {spec['id']}: {rule}")
        return spec

    def setting(self, id: str, default: Any) -> Any:
        self.has_read_setting = True
        value = channel.ask("setting", id=id)
        return value if type(value) is type(default) else default

    def state_get(self, key: str) -> Any:
        return channel.ask("state_get", key=key)

    def state_put(self, key: str, value: Any) -> None:
        channel.ask("state_put", key=key, value=values.plain(value))

    def state_del(self, key: str) -> None:
        self.state_put(key, None)

    def state_keys(self) -> Any:
        return channel.ask("state_keys")

    def log(self, level: str, message: str) -> None:
        if level not in ("trace", "debug"):
            channel.tell("log", level=level, text=message)

    def notify(self, text: str, level: str) -> None:
        channel.tell("notify", level=level, text=text)

    def activity(self, presentation: Json) -> bool:
        request = channel.current()
        if not request or request.frame["method"] != "call_tool":
            return False
        channel.tell("activity", **presentation)
        return True

    def declare_env(self, declarations_json: str) -> str:
        self.variables = channel.ask("declare_env", names=json.loads(declarations_json))
        return json.dumps(self.variables)

    def request(self, frame: str) -> str:
        return json.dumps(channel.ask("request", frame=json.loads(frame)))

    def shell(self, options: Mapping[str, Any]) -> Json:
        from . import shells

        return shells.perform(options, None)

    def jailed_shell(self, options: Mapping[str, Any]) -> Json:
        from . import shells

        return shells.perform(options, self.variables)

    def request_input(self, request_json: str, counts_json: str, run: Callable[[str, int, str, str], str]) -> str:
        from . import forms

        return json.dumps(forms.ask(json.loads(request_json), forms.Validators(json.loads(counts_json), run)))

    def live(self, envelope_json: str, listener: Callable[[Json], None] | None = None) -> str:
        from . import views

        return views.perform(json.loads(envelope_json), listener)

    def _vault(self) -> Any:
        return getattr(sys.modules.get(f"{__package__}.forms"), "vault", {})

    def reveal_secret(self, handle: str) -> Any:
        return self._vault().get(handle)

    def forget_secret(self, handle: str) -> bool:
        return self._vault().pop(handle, None) is not None
