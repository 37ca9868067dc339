"""Python's layer of confinement. The first effect of a call is written down, and ends the process.

Where the kernel's layer holds, that judges what is done to files and to other processes.
"""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any

from .errors import listen_for_errors

REPORT = os.environ.get("MUMT_EFFECT", "")
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
HARMLESS = ("/dev/null", "/dev/stdout", "/dev/stderr")
HARMLESS_DATABASES = ("file::memory:", "mode=memory", "mode=ro")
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
SIGNALS = {"os.kill", "os.killpg"}
FILES_USED = {*CHANGES, "open", "sqlite3.connect"}
LOOKUPS = {f"socket.{name}" for name in ("getaddrinfo", "gethostbyname", "gethostbyaddr", "getnameinfo")}
NETWORK = {*LOOKUPS, "socket.connect", "socket.bind", "socket.sendto", "socket.sendmsg", "syslog.syslog"}
WATCHED = {*FILES_USED, *PROGRAMS, *PROCESSES, *NETWORK, *SIGNALS}
USE_NETWORK = "use the network"
# What Hugging Face's client raises when it is offline and its cache lacks a file.
NOT_DOWNLOADED = {"LocalEntryNotFoundError", "OfflineModeIsEnabled"}

# The id of the process that answers mumt.
WORKER = [os.getpid()]


def become_worker() -> None:
    WORKER[0] = os.getpid()


class EffectRefused(PermissionError):
    """What an import gets for an effect."""

    effect = ""


def is_outside(path: Any) -> bool:
    # A descriptor was judged when it was opened.
    if not isinstance(path, (str, bytes, os.PathLike)) or (name := os.fsdecode(path)) in HARMLESS:
        return False
    return "\0" in name or not (os.path.realpath(name) + os.sep).startswith(os.path.dirname(REPORT) + os.sep)


def module_being_imported() -> str | None:
    """The innermost module whose top level is under way, other than the worker's own."""
    frame: Any = sys._getframe()
    while frame and (frame.f_code.co_name != "<module>" or frame.f_code.co_filename.startswith(("<string>", "<mumt "))):
        frame = frame.f_back
    return frame and str(frame.f_globals.get("__name__"))


def announce_import(module: str) -> None:
    """Has the kernel's layer judge as in a load until this import ends, for the programs that it starts."""
    import weakref

    # Python holds a lock for the module just as long.
    lock, mark = sys.modules["_frozen_importlib"]._module_locks.get(module, lambda: None)(), f"{REPORT}.importing"
    if lock and not os.path.exists(mark):
        write_report(mark, module)
        weakref.finalize(lock, os.remove, mark)


def is_running(code: CodeType) -> bool:
    frame: Any = sys._getframe()
    while frame and frame.f_code is not code:
        frame = frame.f_back
    return frame is not None


def changes_nothing(event: str, args: tuple[Any, ...], has_kernel: bool) -> bool:
    """Whether a use of a file outside the private folder is harmless, or is left for the kernel's layer to judge."""
    if event == "os.mkdir":
        return os.path.lexists(args[0])
    if event == "open":
        return has_kernel and args[2] & (os.O_RDWR | os.O_TRUNC) == os.O_RDWR and os.path.isfile(args[0])
    return event == "sqlite3.connect" and has_kernel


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
        is_harmless = name in ("", ":memory:") or any(option in name for option in HARMLESS_DATABASES)
        return f"open the database `{name}`" if not is_harmless and is_outside(name) else None
    if event in PROGRAMS:
        return f"run `{os.fsdecode(args[0]) if isinstance(args[0], (str, bytes)) else args[0]}`"
    if event in PROCESSES:
        return "start a process"
    if event in NETWORK:
        return USE_NETWORK
    return None if args[1] == 0 else "signal another process"


def causes_of(error: BaseException | None) -> Iterator[BaseException]:
    """The error, and those that led to it."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def write_report(path: str, effect: str) -> None:
    with open(path, "w", encoding="utf-8", errors="replace") as report:
        report.write(effect)


def confine(request: dict[str, Any], loading_code: CodeType) -> dict[str, Any]:
    """`loading_code` is that of the function that runs while code is being loaded."""
    has_kernel = request["kernel"]
    # The kernel confines a fork of this process, and what an import starts, such as `uname`.
    allowed = PROCESSES | SIGNALS if has_kernel else set()
    allowed_in_imports = LOOKUPS | (PROGRAMS if has_kernel else set())
    # The last file that was to be deleted, moved or changed, and that effect.
    last_change: list[Any] = [None, ""]
    # Otherwise its client asks the network whether a cached model is the newest.
    os.environ.setdefault("HF_HUB_OFFLINE", "1")

    def end_with(effect: str) -> None:
        write_report(REPORT, effect)
        # This may be a fork, for which the worker waits.
        os.kill(WORKER[0], 9)
        os._exit(1)

    def audit(event: str, args: tuple[Any, ...]) -> None:
        if event not in WATCHED or (event == "os.kill" and args[0] == WORKER[0]):
            return
        if event in allowed:
            if event in PROCESSES:
                # What it starts may outlive it, so mumt must see that it has left something behind.
                with open(f"{REPORT}.forks", "a", encoding="utf-8") as forks:
                    forks.write(".")
            return
        if (effect := effect_of(event, args)) is None:
            return
        is_left_to_kernel = has_kernel and is_running(loading_code)
        if event in FILES_USED and (is_left_to_kernel or changes_nothing(event, args, has_kernel)):
            return
        if not (module := module_being_imported()):
            if not (has_kernel and event in FILES_USED):
                end_with(effect)
            if event in CHANGES and isinstance(args[0], (str, bytes, os.PathLike)):
                last_change[:] = os.fspath(args[0]), effect
        elif event not in allowed_in_imports:
            # An import often tries for a cache or a log, and does without, also in the middle of a call.
            write_report(f"{REPORT}.refused", effect)
            refusal = EffectRefused(errno.EACCES, f"it tried to {effect}")
            refusal.effect = effect
            raise refusal
        elif event in PROGRAMS:
            announce_import(module)

    def effect_behind(error: BaseException) -> str | None:
        if isinstance(error, EffectRefused):
            return error.effect
        if any(kind.__name__ in NOT_DOWNLOADED for kind in type(error).__mro__):
            return USE_NETWORK
        if isinstance(error, FileNotFoundError) and isinstance(error.filename, (str, bytes, os.PathLike)):
            # Code that fails because it has nothing to delete is there for its effect.
            return last_change[1] if os.fspath(error.filename) == last_change[0] else None
        may_be_refusal = isinstance(error, PermissionError) and not has_kernel
        return f"do what the system refused ({error})" if may_be_refusal else None

    def on_error(error: BaseException, stage: str) -> None:
        effect = next(filter(None, map(effect_behind, causes_of(error))), None)
        if effect and stage == "call":
            end_with(effect)
        elif effect:
            write_report(f"{REPORT}.refused", effect)

    sys.addaudithook(audit)
    listen_for_errors(on_error)
    return {}
