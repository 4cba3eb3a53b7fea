"""Runs one extension, and answers what vis asks of it."""

import importlib.util
import inspect
import os
import shlex
import site
import sys
from collections.abc import Callable
from typing import Any

from . import channel, declarations, sdk, values
from .channel import Json
from .operations import Operations

MODULE = "vis_extension"


def _run(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    result = function(*args, **kwargs)
    if not inspect.isawaitable(result):
        return result
    import asyncio

    async def wait() -> Any:
        return await result

    return asyncio.run(wait())


class Host:
    vis: Any
    spec: Json
    operations: Operations

    def load(
        self, entry: str, cwd: str, sdk_folder: str, roots: list[str], packages: str | None, vis_home: str
    ) -> Json | None:
        """None if the file registers nothing."""
        os.chdir(cwd)
        os.environ["PWD"] = cwd
        folders = [os.path.dirname(entry)]
        while folders[-1] != "/":
            folders.append(os.path.dirname(folders[-1]))
        self.operations = Operations(next((it for it in folders if os.path.isdir(os.path.join(it, ".vis"))), None))
        self.vis = sdk.load(sdk_folder, self.operations)
        sdk.install_support_on_need()
        # Bytecode beside the sources would cost a project its trust, and can outlive a quick edit.
        sys.dont_write_bytecode = True
        # An extension named like a module of Python's own must not hide that.
        installed = [place for place, folder in enumerate(sys.path) if folder.endswith("-packages")]
        sys.path.insert(min(installed, default=len(sys.path)), folders[0])
        sys.path[:0] = [*roots, *filter(None, [packages])]
        if packages:
            site.addsitedir(packages)
        self._execute(entry)
        self.spec = self.vis._registration["spec"]
        if self.spec is None:
            return None
        self.tools = {symbol["contract"]["name"]: symbol["fn"] for symbol in declarations.symbols(self.spec)}
        files = declarations.source_files([sdk_folder, *filter(None, [packages])])
        facts = {"files": files, "has_read_setting": self.operations.has_read_setting}
        return declarations.describe(self.spec, vis_home) | facts

    def _execute(self, entry: str) -> None:
        spec = importlib.util.spec_from_loader(MODULE, importlib.machinery.SourceFileLoader(MODULE, entry))
        assert spec and spec.loader
        sys.modules[MODULE] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[MODULE])

    def _place(self) -> Json:
        request = channel.current()
        return (request.place if request else {}) | {"project_root": self.operations.project_root()}

    def call_tool(self, name: str, args: list[Any], kwargs: Json) -> Any:
        args, kwargs = self.vis._call_arguments(self.tools[name], args, kwargs)
        return values.typed(_run(self.tools[name], *args, **kwargs))

    def run_command(self, name: str, text: str) -> Any:
        command = next(one for one in self.spec["slash_commands"] if one["name"].lstrip("/") == name)
        try:
            words = shlex.split(text)
        except ValueError:
            words = text.split()
        return values.plain(_run(command["run"], self._place() | {"args": words, "raw": f"/{name} {text}".strip()}))

    def run_keybinding(self, index: int) -> Any:
        binding = self.spec["keybindings"][index]
        return values.plain(_run(binding.run, self._place() | {"key": binding.key, "group": binding.group}))

    def run_callback(self, name: str) -> Any:
        result = _run(self.spec[name], self._place())
        return bool(result) if name == "activation" else values.plain(result)

    def run_hook(self, index: int, event: Json) -> Any:
        return values.plain(_run(self.spec["op_hooks"][index]["fn"], event))

    def run_filter(self, index: int, event: Json) -> Any:
        return values.plain(_run(self.spec["network_filters"][index]["fn"], event))

    def setting_changed(self, id: str, old: Any, new: Any, scope: str) -> None:
        setting = next(one for one in self.spec["settings"] if one["id"] == id)
        _run(setting["on_change"], *(setting["default"] if value is None else value for value in (old, new)), scope)

    def run_provider(self, id: str, function: str, args: list[Any]) -> Any:
        provider = next(one for one in self.spec["providers"] if one["id"] == id)
        if function == "auth_fn":
            args = [lambda line: self.operations.notify(str(line), "info")]
        return provider[function](*args)

    def prefetch(self) -> None:
        for name in sorted(sdk.SUPPORT):
            importlib.import_module(name)


def main() -> None:
    host = Host()
    channel.serve({name: getattr(host, name) for name in vars(Host) if not name.startswith("_")})
