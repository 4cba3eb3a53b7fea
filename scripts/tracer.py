"""Finds which functions a program runs, by a trap at the start of each that is taken out once it is hit."""

import ctypes
import os
import signal
import struct
import subprocess
import tempfile
from pathlib import Path

TRACEME, PEEKTEXT, PEEKUSER, POKETEXT, POKEUSER, CONT, SETOPTIONS = 0, 1, 3, 4, 6, 7, 0x4200
FOLLOW_ALL = 0x2 | 0x4 | 0x8 | 0x10  # Forks, vforks, clones and execs.
WAIT_FOR_THREADS = 0x40000000
RIP = 16 * 8
TRAP = 0xCC
LOADED_SEGMENT, EXECUTABLE = 1, 1

ptrace = ctypes.CDLL(None).ptrace
ptrace.argtypes, ptrace.restype = [ctypes.c_ulong] * 4, ctypes.c_ulong


def set_traps(image: bytearray, addresses: set[int]) -> dict[int, int]:
    """Gives the byte that was at each address."""
    (table,), (size, count) = struct.unpack_from("<Q", image, 32), struct.unpack_from("<HH", image, 54)
    replaced = {}
    for entry in range(table, table + size * count, size):
        kind, flags, offset, start, _, length = struct.unpack_from("<IIQQQQ", image, entry)
        if kind == LOADED_SEGMENT and flags & EXECUTABLE:
            for address in addresses.intersection(range(start, start + length)):
                replaced[address], image[offset + address - start] = image[offset + address - start], TRAP
    return replaced


def follow(child: int, replaced: dict[int, int]) -> set[int]:
    hit: set[int] = set()
    os.waitpid(child, 0)
    ptrace(SETOPTIONS, child, 0, FOLLOW_ALL)
    ptrace(CONT, child, 0, 0)
    while True:
        task, status = os.waitpid(-1, WAIT_FOR_THREADS)
        if not os.WIFSTOPPED(status):
            if task != child:
                continue
            if status:
                raise SystemExit(f"the program ended with status {status}")
            return hit
        if status >> 8 == signal.SIGTRAP and (address := ptrace(PEEKUSER, task, RIP, 0) - 1) in replaced:
            hit.add(address)
            ptrace(POKETEXT, task, address, ptrace(PEEKTEXT, task, address, 0) & ~0xFF | replaced[address])
            ptrace(POKEUSER, task, RIP, address)
        is_ours = os.WSTOPSIG(status) in (signal.SIGTRAP, signal.SIGSTOP)
        ptrace(CONT, task, 0, 0 if is_ours else os.WSTOPSIG(status))


def functions_run(
    binary: Path, addresses: set[int], commands: list[list[str]], cwd: Path, env: dict[str, str]
) -> set[int]:
    """`binary` is linked at a fixed address."""
    image = bytearray(binary.read_bytes())
    replaced = set_traps(image, addresses)
    hit: set[int] = set()
    with tempfile.TemporaryDirectory() as folder:
        trapped = Path(folder, binary.name)
        trapped.write_bytes(image)
        trapped.chmod(0o700)
        for arguments in commands:
            child = subprocess.Popen(
                [trapped, *arguments],
                cwd=cwd,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                preexec_fn=lambda: ptrace(TRACEME, 0, 0, 0),
            )
            hit |= follow(child.pid, replaced)
            child.returncode = 0
    return hit
