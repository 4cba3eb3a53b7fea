"""A branch's `@tool` files. They are found by parsing, and run only when they are called."""

import ast
import json
import os
import re
import sys
import types
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import channel
from .channel import Json

TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean"}


@dataclass
class Script:
    path: Path
    code: bytes
    declared: Json


def _resolved(node: ast.expr, constants: dict[str, ast.expr]) -> ast.expr:
    return constants.get(node.id, node) if isinstance(node, ast.Name) else node


def _constants(module: ast.Module, before_line: int) -> dict[str, ast.expr]:
    """What the top-level names stand for at that line, unless code above it may have changed them."""
    constants: dict[str, ast.expr] = {}
    for statement in module.body:
        if (statement.end_lineno or statement.lineno) >= before_line:
            break
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                constants[name] = _resolved(value, constants)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                pass
            case _:
                names = [it for it in ast.walk(statement) if isinstance(it, ast.Name)]
                stored = {it.id for it in names if not isinstance(it.ctx, ast.Load)}
                dicts = [found for it in names if isinstance(found := constants.get(it.id), ast.Dict)]
                constants = {key: it for key, it in constants.items() if key not in stored and it not in dicts}
    return constants


def _declaration(code: bytes) -> Json | None:
    """None if there is no tool."""
    module = ast.parse(code)
    functions = (it for it in ast.walk(module) if isinstance(it, ast.FunctionDef | ast.AsyncFunctionDef))
    calls = [it for function in functions for it in function.decorator_list if isinstance(it, ast.Call)]
    calls = [call for call in calls if ast.unparse(call.func).rpartition(".")[2] == "tool"]
    if not calls:
        return None
    if len(calls) > 1:
        raise ValueError(f"it has {len(calls)} tools; give each a file of its own")
    given = dict(zip(("name", "description", "schema"), calls[0].args, strict=False))
    given |= {keyword.arg: keyword.value for keyword in calls[0].keywords if keyword.arg}
    if missing := {"name", "description", "schema"} - set(given):
        raise ValueError(f"its @tool has no {min(missing)}")
    constants = _constants(module, calls[0].lineno)
    name, description, schema = given["name"], *(_resolved(given[key], constants) for key in ("description", "schema"))
    if not isinstance(name, ast.Constant) or not re.fullmatch(r"[\w-]+", str(name.value)):
        raise ValueError("its name must be a word that is written out")
    if not isinstance(description, ast.Constant) or not isinstance(description.value, str):
        raise ValueError("its description must be a string, or a constant above it that holds one")
    if not isinstance(schema, ast.Dict) or not all(ast.unparse(kind) in TYPES for kind in schema.values):
        raise ValueError(f"its schema must be a dict that is written out, with the types {', '.join(TYPES)}")
    pairs = zip(schema.keys, schema.values, strict=True)
    properties = {ast.literal_eval(key): {"type": TYPES[ast.unparse(kind)]} for key, kind in pairs if key}
    return {
        "name": f"tool.{ast.literal_eval(name)}",
        "description": str(ast.literal_eval(description)),
        "input_schema": {"type": "object", "properties": properties, "required": list(properties)},
    }


def _inside(branch: Path, relative: str) -> Path:
    if os.path.isabs(relative) or ".." in Path(relative).parts:
        raise ValueError(f"{relative} is outside the branch")
    return branch / relative


def _scripts_in(folder: Path) -> list[Path]:
    return sorted(it for it in folder.glob("*") if it.suffix.lower() == ".py" and not it.name.startswith(("_", ".")))


def _read(
    branch: Path, paths: list[Path], watched: list[Path], warnings: list[str], expects_tools: bool = False
) -> dict[str, Script]:
    """Each of `paths` is a Python file, or a scene that has or names one."""
    scripts: dict[str, Script] = {}
    seen: set[Path] = set()
    for path in paths:
        try:
            scene = json.loads(path.read_bytes()) if path.suffix == ".json" else {}
            watched += [path, source := _inside(branch, scene["code_file"]) if "code_file" in scene else path]
            if source in seen:
                continue
            seen.add(source)
            code = scene["code"].encode() if "code" in scene else source.read_bytes()
            if declared := _declaration(code):
                first = scripts.setdefault(declared["name"], Script(source, code, declared))
                if first.path != source:
                    warnings.append(f"ignores {path}: {first.path.name} has a tool of the same name")
            elif expects_tools:
                warnings.append(f"ignores {path}: it has no @tool; start the name of a helper with _")
        except FileNotFoundError:
            continue
        except (OSError, SyntaxError, ValueError, KeyError, TypeError) as error:
            warnings.append(f"ignores {path}: {channel.describe(error)}")
    return scripts


def _all(branch: Path, watched: list[Path], warnings: list[str]) -> dict[str, Script]:
    paths = [*_scripts_in(branch / "scripts"), *sorted(branch.glob("scenes/tool_*.json"))]
    return _read(branch, paths, watched, warnings)


def describe(branch: str) -> Json:
    watched, warnings = [Path(branch, "scripts"), Path(branch, "scenes")], list[str]()
    tools = [script.declared for script in _all(Path(branch), watched, warnings).values()]
    about = {"name": "tool", "description": "The @tool files of the notebook's branch."}
    return {**about, "tools": tools, "warnings": warnings, "files": [str(path) for path in watched]}


def discover(branch: str, folder: str) -> Json:
    path, warnings = _inside(Path(branch), folder), list[str]()
    if not path.is_dir():
        warnings.append(f"there is no folder {path}")
    scripts = _read(Path(branch), _scripts_in(path), [], warnings, expects_tools=True)
    for name, script in scripts.items():
        scene = Path(branch, "scenes", f"{name.replace('.', '_')}.json")
        scene.parent.mkdir(exist_ok=True)
        scene.write_text(json.dumps({"id": scene.stem, "code_file": str(script.path.relative_to(branch))}))
    return {"tools": list(scripts), "warnings": warnings}


def call(branch: str, name: str, inputs: Json, sdk: str, cwd: str) -> Any:
    def secret(key: str) -> str | None:
        stored = Path(branch, "secrets.json")
        return os.environ.get(key) or (json.loads(stored.read_bytes()).get(key) if stored.exists() else None)

    def fetch_json(url: str) -> Any:
        if not url.lower().startswith(("http://", "https://")):
            raise ValueError("only http and https URLs can be fetched")
        with urllib.request.urlopen(url, timeout=30) as response:
            return json.load(response)

    script = _all(Path(branch), [], [])[name]
    os.chdir(cwd)
    os.environ["AGENT_BRANCH_ID"] = Path(branch).name
    sys.path[:0] = [sdk, str(script.path.parent), str(Path(branch, ".python_deps"))]
    sys.dont_write_bytecode = True
    sys.modules["vis_tool"] = module = types.ModuleType("vis_tool")
    vars(module).update(
        __file__=str(script.path),
        tool=__import__("agent_sdk").tool,
        GG=types.SimpleNamespace(inputs=inputs, secret=secret),
        Web=types.SimpleNamespace(fetch_json=fetch_json),
    )
    exec(compile(script.code, str(script.path), "exec"), vars(module))
    return vars(module).get("_result")


def main() -> None:
    channel.serve({"describe": describe, "discover": discover, "call": call})
