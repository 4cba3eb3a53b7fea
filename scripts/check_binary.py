"""Checks a vis binary as a new user and as a container would run it. scripts/check-installs runs this."""

import argparse
import contextlib
import fcntl
import json
import os
import re
import shutil
import signal
import socket
import ssl
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import harness
from harness import Json, Vis

PATIENCE_SECONDS = 120
STRANGER = 54321
# How pip finds its index, and trusts it.
INSTALLER_VARIABLES = re.compile(r"PIP_.*|UV_.*|SSL_CERT_.*|.*_CA_BUNDLE|.*_PROXY", re.IGNORECASE)


def expect(is_so: object, fault: object) -> None:
    if not is_so:
        raise SystemExit(f"failed: {fault}")


def wait_until(is_so: Callable[[], object], fault: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS / 4
    while not is_so():
        expect(time.monotonic() < deadline, fault)
        time.sleep(0.02)


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def model(request: Json) -> bytes:
    """Makes the call that the prompt spells out, and answers with its result."""
    if results := harness.tool_results(request):
        return harness.text(results[-1])
    tool, arguments = request["messages"][-1]["content"].split(" ", 1)
    offered = [it["function"]["name"] for it in request["tools"]]
    return harness.call(next((name for name in offered if name.endswith(tool)), tool), json.loads(arguments))


def asking(tool: str, **arguments: str) -> str:
    return f"{tool} {json.dumps(arguments)}"


READ_NOTE = asking("read", path="note.txt")
NOTE = "one\ntwo\nthree\n"


def turn(vis: Vis) -> None:
    """runs a turn with a tool call, and finds it in the store"""
    answer = vis.run("turn", "--name", "first", READ_NOTE).decode()
    expect("three" in answer, answer)
    stored = json.loads(vis.run("sessions", "turns", "first", "--json"))
    expect([(it["status"], it["answer"].strip()) for it in stored] == [("completed", answer.strip())], stored)


def extension(vis: Vis) -> None:
    """installs the SDK in an empty cache, and runs a Python extension's tool in a turn"""
    vis.env.update({name: value for name, value in os.environ.items() if INSTALLER_VARIABLES.fullmatch(name)})
    # A version manager's shim may need the real home.
    vis.env["VIS_PYTHON_PROGRAM"] = sys.executable
    path = vis.run("ext", "new", "counter").decode().strip()
    answer = vis.run("turn", "-e", path, asking("count_lines", path="note.txt")).decode()
    expect(re.search(r"lines\W+3\b", answer), answer)


def libraries(program: Path) -> list[Path]:
    listing = subprocess.run(["ldd", program], capture_output=True, text=True).stdout
    return [Path(path) for path in re.findall(r"(/\S+) \(0x", listing)]


def static(vis: Vis) -> None:
    """needs no loader and no library"""
    headers = output("readelf", "--program-headers", "--dynamic", vis.binary)
    expect("LOAD" in headers and not re.search("INTERP|NEEDED", headers), f"it needs {libraries(vis.binary)}")


def position_independent(vis: Vis) -> None:
    """can be loaded at a random address"""
    header = output("readelf", "--file-header", vis.binary)
    expect(re.search(r"Type:\s+DYN", header), f"its ELF type is not DYN:\n{header}")


class Container:
    """A read-only root with vis and a workspace. vis is PID 1 there, with a uid that has no name and no home."""

    def __init__(self, vis: Vis) -> None:
        self.root = vis.work.parent
        self.env = {name: value for name, value in vis.env.items() if name.startswith("VIS_")}
        Path(vis.env["HOME"]).rmdir()
        self.add(vis.binary, "vis")
        self.root.chmod(0o555)

    def place(self, path: str | Path) -> Path:
        inside = self.root / str(path).lstrip("/")
        inside.parent.mkdir(parents=True, exist_ok=True)
        return inside

    def add(self, program: Path, path: str) -> None:
        shutil.copy(program, self.place(path))
        for library in libraries(program):
            shutil.copy(library, self.place(library))

    def add_shell(self) -> None:
        for name in ["sh", "sleep"]:
            self.add(Path("/bin", name), f"bin/{name}")
        # Nothing here reads back what it wrote to this.
        self.place("dev/null").touch()
        self.place("tmp").mkdir()
        self.env["PATH"] = "/bin"

    @contextlib.contextmanager
    def started(self, *command: str, **env: str) -> Iterator["subprocess.Popen[str]"]:
        unshare = [shutil.which("unshare") or "unshare", f"--map-user={STRANGER}", f"--map-group={STRANGER}"]
        unshare += ["--pid", "--kill-child", f"--root={self.root}", "--wd=/work", *command]
        pipe = subprocess.PIPE
        with subprocess.Popen(
            unshare, env=self.env | env, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, text=True
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def vis(self, *args: str, exits: int = 0, says: str = "", **env: str) -> None:
        with self.started("/vis", *args, **env) as process:
            said = "".join(process.communicate(timeout=PATIENCE_SECONDS))
        expect(process.returncode == exits and says in said, f"vis {args} exited with {process.returncode}: {said}")


def no_home(vis: Vis) -> None:
    """in a bare root: runs an ephemeral turn, asks for VIS_HOME, and stores a turn there"""
    container = Container(vis)
    container.vis("turn", "--ephemeral", READ_NOTE, says="three")
    container.vis("turn", "--ephemeral", READ_NOTE, says="three", HOME="/nonexistent")
    container.vis("turn", READ_NOTE, exits=1, says="set VIS_HOME")
    container.vis("turn", READ_NOTE, says="three", VIS_HOME="/work/state")
    container.vis("sessions", "search", "three", says="note.txt", VIS_HOME="/work/state")


def localhost(vis: Vis) -> None:
    """in a bare root: reaches localhost with no /etc/hosts"""
    url = vis.env["VIS_BASE_URL"].replace("127.0.0.1", "localhost")
    Container(vis).vis("turn", "--ephemeral", READ_NOTE, says="three", VIS_BASE_URL=url, VIS_RETRY_DELAY="1ms")


def no_bundle(vis: Vis) -> None:
    """in a bare root: judges a certificate by its own roots, or by SSL_CERT_FILE"""
    key, certificate = vis.work / "key.pem", vis.work / "certificate.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=model -addext subjectAltName=IP:127.0.0.1 -config"
    subprocess.run([*make.split(), os.devnull, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    listener = socket.create_server(("127.0.0.1", 0))

    def serve() -> None:
        while True:
            with contextlib.suppress(OSError), context.wrap_socket(listener.accept()[0], server_side=True) as peer:
                peer.recv(1)
                peer.sendall(harness.text("over TLS"))
                while peer.recv(65536):
                    pass

    threading.Thread(target=serve, daemon=True).start()
    container = Container(vis)
    container.env |= {"VIS_BASE_URL": f"https://127.0.0.1:{listener.getsockname()[1]}/v1", "VIS_RETRY_DELAY": "1ms"}
    container.vis("turn", "--ephemeral", "hello", exits=1, says="UnknownIssuer")
    container.vis("turn", "--ephemeral", "hello", says="over TLS", SSL_CERT_FILE="/work/certificate.pem")


def descendants(ancestor: int) -> dict[int, str]:
    """The state of each, with a parent before its children."""
    rows = [line.split() for line in output("ps", "-e", "-o", "pid=,ppid=,state=").splitlines()]

    def below(parent: int) -> Iterator[tuple[int, str]]:
        for pid, _, state in (row for row in rows if int(row[1]) == parent):
            yield int(pid), state
            yield from below(int(pid))

    return dict(below(ancestor))


def pid_1(vis: Vis) -> None:
    """as PID 1: collects orphans, and on SIGTERM records the turn and exits with 143"""
    container = Container(vis)
    container.add_shell()
    container.env["VIS_HOME"] = "/tmp/state"
    # One orphan comes from the command, and one from an entry point that hands over to vis.
    prompt = asking("bash", command="(sleep 0 &); echo > started; sleep 600")
    entry = '(until [ -e started ]; do sleep 0.02; done; echo > orphaned) & exec /vis turn --allow all "$0"'
    with container.started("/bin/sh", "-c", entry, prompt) as process:
        wait_until((vis.work / "orphaned").exists, "the command did not start")
        time.sleep(0.2)
        wait_until(lambda: "Z" not in descendants(process.pid).values(), "a zombie stays")
        os.kill(next(iter(descendants(process.pid))), signal.SIGTERM)
        said = process.communicate(timeout=PATIENCE_SECONDS)
    expect(process.returncode == 143, f"it exited with {process.returncode}: {said}")
    container.vis("sessions", "turns", "--jq", ".[].status", says="cancelled")


def name_services(vis: Vis) -> None:
    """loads none of the system's NSS modules, which would crash a static binary"""
    container = Container(vis)
    container.place("etc/nsswitch.conf").write_text("passwd: trap files\nhosts: trap files\n")
    container.place("etc/hosts").write_text("127.0.0.1 model.test\n")
    module = container.place("lib/libnss_trap.so.2")
    trap = b"__attribute__((constructor)) void trap(void) { __builtin_trap(); }"
    subprocess.run(["cc", "-shared", "-nostdlib", "-xc", "-", "-o", module], input=trap, check=True)
    url = vis.env["VIS_BASE_URL"].replace("127.0.0.1", "model.test")
    container.vis("turn", "--ephemeral", READ_NOTE, says="three", VIS_BASE_URL=url)


IN_CONTAINER = [no_home, localhost, no_bundle, pid_1, name_services]
CHECKS = {check.__name__: check for check in [turn, extension, static, position_independent, *IN_CONTAINER]}


def raise_loopback() -> None:
    set_flags, up = 0x8914, 1
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("checks", nargs="*", help=f"by default all: {', '.join(CHECKS)}")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if unknown := set(args.checks) - set(CHECKS):
        parser.error(f"no such check: {', '.join(unknown)}")
    if args.isolated:
        raise_loopback()
    for name in args.checks or CHECKS:
        check = CHECKS[name]
        if check in IN_CONTAINER and not args.isolated:
            # In a network of its own, no resolver of this machine can answer for the container.
            again = [sys.executable, "-B", __file__, "--isolated", args.binary, name]
            expect(subprocess.run(["unshare", "--map-root-user", "--net", *again]).returncode == 0, name)
            continue
        with harness.scripted(args.binary, model) as vis:
            (vis.work / "note.txt").write_text(NOTE)
            check(vis)
        print(f"ok: {name}: {check.__doc__}", flush=True)


if __name__ == "__main__":
    main()
