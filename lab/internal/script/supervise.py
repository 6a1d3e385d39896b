"""Run one approved script, and end it and all its children when standard input closes.

qlab closes that pipe to stop a run, and the system closes it if qlab is killed.
The script's result goes to standard output as JSON. All that it prints goes to standard error.
"""

from __future__ import annotations

import contextlib
import importlib
import importlib.machinery
import importlib.util
import inspect
import json
import math
import os
import select
import shutil
import signal
import sys
import time
import traceback
from pathlib import Path
from types import CodeType
from typing import Any

# How long a script's finally blocks get, to put the instrument in a safe state.
GRACE_SECONDS = 2.0
# On Linux: get a signal when the parent dies, and adopt descendants whose own parent has ended.
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36


def use_approved_text(folder: Path, files: dict[str, str]) -> None:
    """Make imports load the text that was approved, whatever is on the disk by now."""
    approved = {os.path.realpath(folder / name): text for name, text in files.items()}
    original = importlib.machinery.SourceFileLoader.get_code

    def get_code(self: importlib.machinery.SourceFileLoader, fullname: str) -> CodeType | None:
        text = approved.get(os.path.realpath(self.path))
        if text is None:
            return original(self, fullname)
        if not text and os.path.getsize(self.path) > 0:
            raise ImportError(f"{self.path} could not be read when the run was requested: qca_list_experiments says why")
        return compile(text, self.path, "exec", dont_inherit=True)

    importlib.machinery.SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]


def import_script(folder: Path, file: str) -> Any:
    """Import a script as a module of its folder, so that relative imports work."""
    package = folder.name
    taken = not package.isidentifier() or package in sys.modules or importlib.util.find_spec(package)
    if taken:
        package = "qlab_experiments"
    sys.path += [str(folder), str(folder.parent)]
    spec = importlib.machinery.ModuleSpec(package, None, is_package=True)
    if (folder / "__init__.py").is_file():
        spec = importlib.util.spec_from_file_location(package, folder / "__init__.py") or spec
    spec.submodule_search_locations = [str(folder)]
    sys.modules[package] = importlib.util.module_from_spec(spec)
    if spec.origin and spec.loader:
        spec.loader.exec_module(sys.modules[package])
    return importlib.import_module(f"{package}.{Path(file).stem}")


def plain(value: Any) -> Any:
    """Convert a result to what JSON can hold. A number that is not finite becomes null."""
    if hasattr(value, "tolist"):  # NumPy
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, range)):
        return [plain(item) for item in value]
    if isinstance(value, complex):
        return [plain(value.real), plain(value.imag)]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value if value is None or isinstance(value, (str, int, float)) else str(value)


def run_script(request: dict[str, Any]) -> int:
    with os.fdopen(os.dup(1), "w") as result_pipe:
        os.dup2(2, 1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        params = {name: float(value) if name in request["floats"] else value for name, value in request["params"].items()}
        folder = Path(request["folder"])
        use_approved_text(folder, request["files"])
        try:
            result = getattr(import_script(folder, request["file"]), request["name"])(**params)
            if inspect.iscoroutine(result):
                result = importlib.import_module("asyncio").run(result)
        except Exception as error:  # noqa: BLE001 - whatever it raises goes to the log
            own = error.__traceback__.tb_next if error.__traceback__ else None
            traceback.print_exception(type(error), error, own)
            return 1
        json.dump(plain(result), result_pipe)
    return 0


def stop_requested(seconds: float) -> bool:
    return bool(select.select([0], [], [], seconds)[0])


def lock_folder(folder: str) -> int | None:
    """Wait until no other script of the folder is alive. Return None if asked to stop first."""
    import fcntl

    lock = os.open(folder, os.O_RDONLY)
    waiting = False
    while not stop_requested(0.05 if waiting else 0):
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if not waiting:
                print("qlab: waiting for another script of this folder to end", file=sys.stderr)
            waiting = True
            continue
        except OSError:
            pass  # a network folder may have no locks; the lab still starts one script at a time
        return lock
    return None


def prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        with contextlib.suppress(ImportError, OSError, AttributeError):
            importlib.import_module("ctypes").CDLL(None).prctl(option, int(value), 0, 0, 0)


def children() -> list[int]:
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError, IndexError):
            if int(stat.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(stat.parent.name))
    return found


def kill_descendants(group: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    while alive := children():  # those that left the group
        for pid in alive:
            with contextlib.suppress(OSError):
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)


def wait_for(child: int) -> int:
    """Return the script's exit status, having stopped it if that was requested."""
    deadline = math.inf
    while time.monotonic() < deadline:
        ended, status = os.waitpid(child, os.WNOHANG)
        if ended:
            return os.waitstatus_to_exitcode(status)
        if deadline < math.inf:
            time.sleep(0.02)
        elif stop_requested(0.02):
            os.kill(child, signal.SIGTERM)
            deadline = time.monotonic() + GRACE_SECONDS
    return -signal.SIGKILL


def supervise(request: dict[str, Any]) -> int:
    lock = lock_folder(request["folder"])
    if lock is None:
        return 1
    prctl(PR_SET_CHILD_SUBREAPER, 1)
    child = os.fork()
    if child == 0:
        os.close(lock)
        os.setpgid(0, 0)
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        status = run_script(request)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, GRACE_SECONDS)  # or a driver's thread could keep it alive
        sys.exit(status)
    status = wait_for(child)
    kill_descendants(child)
    shutil.rmtree(Path(__file__).parent, ignore_errors=True)  # qlab may no longer be there to do it
    if status < 0:
        print(f"qlab: the script was ended by signal {-status}", file=sys.stderr)
    return 128 - status if status < 0 else status


if __name__ == "__main__":
    given = json.loads(sys.stdin.buffer.readline())
    # On Windows, qlab puts this process in a job object that ends with it.
    sys.exit(run_script(given) if sys.platform == "win32" else supervise(given))
