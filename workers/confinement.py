"""Python's layer of confinement. The first effect of a call is written down, and ends the process."""

from __future__ import annotations

import errno
import os
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from errors import ON_ERROR
    from worker import HANDLERS

REPORT = os.environ.get("MUMT_EFFECT", "")
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
HARMLESS = ("/dev/null", "/dev/stdout", "/dev/stderr")
# For each audit event, its verb and the positions of the paths that it changes.
CHANGES = {
    "os.remove": ("delete", [0]),
    "os.rmdir": ("delete", [0]),
    "shutil.rmtree": ("delete", [0]),
    "os.rename": ("move", [0, 1]),
    "os.mkdir": ("make", [0]),
    "os.link": ("make", [1]),
    "os.symlink": ("make", [1]),
    "os.truncate": ("write", [0]),
    **{f"os.{name}": ("change", [0]) for name in ("chmod", "chown", "chflags", "utime", "setxattr", "removexattr")},
}
PROGRAMS = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "pty.spawn"}
PROCESSES = {"os.fork", "os.forkpty", "os.spawn", "_posixsubprocess.fork_exec"}
LOOKUPS = {f"socket.{name}" for name in ("getaddrinfo", "gethostbyname", "gethostbyaddr", "getnameinfo")}
NETWORK = {*LOOKUPS, "socket.connect", "socket.bind", "socket.sendto", "socket.sendmsg", "syslog.syslog"}
WATCHED = {*CHANGES, *PROGRAMS, *PROCESSES, *NETWORK, "open", "sqlite3.connect", "os.kill", "os.killpg"}


def is_outside(path: Any) -> bool:
    # A descriptor was judged when it was opened.
    if not isinstance(path, (str, bytes, os.PathLike)) or (name := os.fsdecode(path)) in HARMLESS:
        return False
    return "\0" in name or not (os.path.realpath(name) + os.sep).startswith(os.path.dirname(REPORT) + os.sep)


def is_importing() -> bool:
    """Whether a module's top level is under way, other than the worker's own."""
    frame: Any = sys._getframe()
    while frame and (frame.f_code.co_name != "<module>" or frame.f_code.co_filename == "<string>"):
        frame = frame.f_back
    return frame is not None


def effect_of(event: str, args: tuple[Any, ...]) -> str | None:
    """What the event would do outside the process, as the end of "it tried to"."""
    if event == "open":
        return f"write `{os.fsdecode(args[0])}`" if args[2] & WRITING and is_outside(args[0]) else None
    if event in CHANGES:
        verb, places = CHANGES[event]
        # Within a tree that is being removed, names start from an open folder, and the tree was judged as a whole.
        if event in ("os.remove", "os.rmdir") and args[1] not in (None, -1):
            return None
        return next((f"{verb} `{os.fsdecode(args[at])}`" for at in places if is_outside(args[at])), None)
    if event == "sqlite3.connect":
        name = os.fsdecode(args[0])
        is_harmless = name in ("", ":memory:") or any(it in name for it in ("file::memory:", "mode=memory", "mode=ro"))
        return f"open the database `{name}`" if not is_harmless and is_outside(name) else None
    if event in PROGRAMS:
        return f"run `{os.fsdecode(args[0]) if isinstance(args[0], (str, bytes)) else args[0]}`"
    if event in PROCESSES:
        return "start a process"
    if event in NETWORK:
        return "use the network"
    is_harmless = args[1] == 0 or (event == "os.kill" and args[0] == os.getpid())
    return None if is_harmless else "signal another process"


def end_with(effect: str) -> None:
    with open(REPORT, "w", encoding="utf-8", errors="replace") as report:
        report.write(effect)
    os._exit(1)


def confine(request: dict[str, Any]) -> dict[str, Any]:
    # The kernel confines what an import starts, such as `uname`.
    allowed_in_imports = LOOKUPS | (PROGRAMS | PROCESSES if request["kernel"] else set())

    def audit(event: str, args: tuple[Any, ...]) -> None:
        if event not in WATCHED or (effect := effect_of(event, args)) is None:
            return
        if not is_importing():
            end_with(effect)
        elif event not in allowed_in_imports:
            # An import often tries for a cache or a log, and does without.
            raise PermissionError(errno.EACCES, f"it tried to {effect}")

    def on_error(error: BaseException, reply: dict[str, Any] | None) -> None:
        """A refusal that no event announced came from the kernel, to compiled code."""
        is_refusal = isinstance(error, OSError) and error.errno in (errno.EACCES, errno.EPERM, errno.EROFS)
        if reply is not None:
            reply["was_blocked"] = is_refusal
        elif is_refusal:
            end_with(f"do what the system refused ({error})")

    sys.addaudithook(audit)
    ON_ERROR.append(on_error)
    return {}


HANDLERS["confine"] = confine
