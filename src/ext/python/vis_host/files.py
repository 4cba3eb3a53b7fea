"""What `vis.fs` and `write_private_file` do. A relative path is in the working folder of the call."""

import os
import shutil
from pathlib import Path

from . import channel


def resolve(path: "str | os.PathLike[str]") -> Path:
    request = channel.current()
    return Path(request.place.get("cwd", "") if request else "", os.path.expanduser(path))


def _with_folder(path: str) -> Path:
    resolved = resolve(path)
    resolved.parent.mkdir(parents=True, exist_ok=True)
    return resolved


def read(path: str) -> bytes:
    return resolve(path).read_bytes()


def write(path: str, data: str | bytes, append: bool) -> int:
    content = data.encode() if isinstance(data, str) else bytes(data)
    with _with_folder(path).open("ab" if append else "wb") as file:
        return file.write(content)


def copy(source: str, target: str) -> str:
    if resolve(source).is_dir():
        return str(shutil.copytree(resolve(source), resolve(target), dirs_exist_ok=True))
    return str(shutil.copy2(resolve(source), _with_folder(target)))


def move(source: str, target: str) -> str:
    return str(shutil.move(resolve(source), _with_folder(target)))


def remove(path: str) -> bool:
    resolved = resolve(path)
    if not os.path.lexists(resolved):
        return False
    if resolved.is_dir() and not resolved.is_symlink():
        shutil.rmtree(resolved)
    else:
        resolved.unlink()
    return True


def mkdir(path: str) -> bool:
    is_new = not resolve(path).is_dir()
    resolve(path).mkdir(parents=True, exist_ok=True)
    return is_new


def stat(path: str) -> channel.Json | None:
    resolved = resolve(path)
    if not resolved.exists():
        return None
    found = resolved.stat()
    return {"size": found.st_size, "mtime": found.st_mtime, "is_dir": resolved.is_dir(), "is_file": resolved.is_file()}


def write_private_file(path: "str | os.PathLike[str]", text: str) -> None:
    import tempfile

    target, content = Path(os.path.realpath(resolve(path))), text.encode()
    for folder in reversed(target.parents):
        folder.mkdir(mode=0o700, exist_ok=True)
    descriptor, staged = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        os.replace(staged, target)
    except BaseException:
        os.unlink(staged)
        raise


def list(path: str) -> "list[str]":  # type: ignore[valid-type]
    return sorted(os.listdir(resolve(path)))
