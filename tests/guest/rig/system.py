"""The guest's own programs and state, seen without padseatd's help."""

import ctypes
import json
import os
import pwd
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.waiting import eventually

BUS_ROOT = ("org.padseatd.Seats1", "/org/padseatd/Seats1")
CURRENT, RELEASED = (Path(f"/opt/{venv}/bin/padseatctl") for venv in ("padseatd", "released"))

# The commands that tests run are the installed ones, not the checkout's.
os.environ.pop("PYTHONPATH", None)

_session_cgroups = {}
_libc = ctypes.CDLL(None)
_SETGROUPS = 116
"""The number of that system call on x86_64."""


def as_user(user):
    """Arguments for subprocess: the user's groups, a bare environment, and their session."""
    if user is None:
        return {}
    entry, cgroup = pwd.getpwnam(user), _session_cgroups.get(user)
    return {
        "user": user,
        "group": entry.pw_gid,
        "extra_groups": os.getgrouplist(user, entry.pw_gid),
        "env": {"PATH": os.environ["PATH"], "LANG": "C.UTF-8"},
        "cwd": "/",
        "preexec_fn": (lambda: os.write(cgroup, b"0")) if cgroup else None,
    }


def run(command, user=None, check=True):
    result = subprocess.run(command, shell=True, capture_output=True, text=True, **as_user(user))
    assert not (check and result.returncode), f"{command}\n{result.stdout}{result.stderr}"
    return result


def output(command, user=None):
    return run(command, user).stdout.strip()


def unit(name, unit="padseatd"):
    return output(f"systemctl show --value -p {name} {unit}")


def start_afresh():
    """A start that overtakes the helper's stop inherits what is left of the fail-safe's time."""
    run("systemctl stop padseatd padseatd-hide padseatd-restore")
    run("systemctl reset-failed padseatd; systemctl start padseatd")


def daemon_pids():
    """The daemon's, then the relay's."""
    by_name = _pids_by_name("padseatd")
    return [by_name[name] for name in ("padseatd", "padseatd-relay") if name in by_name]


def _pids_by_name(service):
    procs = Path(f"/sys/fs/cgroup/system.slice/{service}.service/cgroup.procs")
    by_name = {}
    with suppress(FileNotFoundError, ProcessLookupError):
        for pid in procs.read_text().split():
            by_name[Path(f"/proc/{pid}/comm").read_text().strip()] = int(pid)
    return by_name


@contextmanager
def overridden(text, unit="padseatd"):
    folder = Path(f"/run/systemd/system/{unit}.service.d")
    folder.mkdir(exist_ok=True)
    (folder / "test.conf").write_text(text)
    run("systemctl daemon-reload")
    try:
        yield
    finally:
        (folder / "test.conf").unlink()
        run("systemctl daemon-reload")


def helper_pid():
    """Zero if there is no helper."""
    return _pids_by_name("padseatd-hide").get("padseatd-hide", 0)


def forgive_failures():
    """A restart takes seconds here, so tests' crashes would soon reach the fail-safe's limit."""
    set_fail_safe(30)


def set_fail_safe(seconds):
    """The helper gives up on a daemon that is absent for this long, from now."""
    with suppress(FileNotFoundError):
        os.utime("/run/padseatd-hide/deadline", (time.monotonic() + seconds,) * 2)


def open_nodes():
    """The device nodes that the service has open."""
    nodes = set()
    for fd in (fd for pid in daemon_pids() for fd in Path(f"/proc/{pid}/fd").iterdir()):
        with suppress(OSError):
            nodes.add(os.readlink(fd))
    return {node for node in nodes if node.startswith("/dev/input/")}


def journal_cursor():
    return json.loads(output("journalctl -n 1 -o json"))["__CURSOR"]


def journal(cursor):
    lines = output(f"journalctl -u padseatd -a -o json --after-cursor='{cursor}'")
    return [json.loads(line) for line in lines.splitlines()]


def access(nodes):
    """Owner, group, mode and ACL of each, without its name."""
    return output(f"getfacl -p {' '.join(nodes)} | grep -v '^# file'")


def can_open(user, nodes):
    """Tests poll this, so it is tried by a thread that takes on the user's ids, not a process."""
    entry = pwd.getpwnam(user)
    groups = os.getgrouplist(user, entry.pw_gid)

    def try_as_user():
        # The C library's setgroups would change every thread, and the system call changes one.
        assert _libc.syscall(_SETGROUPS, len(groups), (ctypes.c_uint * len(groups))(*groups)) == 0
        _libc.setfsgid(entry.pw_gid)
        _libc.setfsuid(entry.pw_uid)
        return list(filter(_opens, nodes))

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(try_as_user).result()


def _opens(node):
    try:
        os.close(os.open(node, os.O_RDONLY))
    except OSError:
        return False
    return True


def virtual_pads(what="seat"):
    """Each seat's input device in sysfs: its pad, or with "motion" its sensors."""
    pads = {}
    for link in sorted(Path("/sys/class/input").glob("input*"), key=lambda p: -int(p.name[5:])):
        with suppress(OSError):
            phys = (link / "phys").read_text().strip() or (link / "device/uevent").read_text()
            if found := re.search(rf"padseatd/{what}(\d)", phys):
                pads[int(found[1])] = link.resolve()
    return dict(sorted(pads.items()))


def event_node(device):
    return f"/dev/input/{next(device.glob('event*')).name}"


class Login:
    """A real PAM and logind session on a virtual terminal."""

    def __init__(self, user, terminal):
        self.user, self.terminal = user, terminal
        self._unit = f"login-{user}"
        properties = f"-p PAMName=login -p TTYPath=/dev/tty{terminal} -p StandardInput=tty"
        run(f"systemd-run --collect --unit={self._unit} --uid={user} {properties} sleep infinity")
        leader = Path(f"/proc/{unit('MainPID', self._unit)}")
        eventually(lambda: (leader / "comm").read_text() == "sleep\n", f"{user} logs in", 120)
        self.id = self._session()
        cgroup = (leader / "cgroup").read_text().strip().removeprefix("0::")
        _session_cgroups[user] = os.open(f"/sys/fs/cgroup{cgroup}/cgroup.procs", os.O_WRONLY)
        self.activate()

    def activate(self):
        run(f"chvt {self.terminal}")
        seat = Path("/run/systemd/seats/seat0")
        eventually(lambda: f"ACTIVE={self.id}" in seat.read_text().splitlines())

    def set_locked(self, locked):
        path = output(f"busctl call {_LOGIND} {_MANAGER} GetSession s {self.id}").split('"')[1]
        run(f"busctl call {_LOGIND} {path} {_LOGIND}.Session SetLockedHint b {int(locked)}")

    def log_out(self):
        """The session's leader ends. Programs that it started linger on."""
        os.close(_session_cgroups.pop(self.user))
        run(f"systemctl stop {self._unit}")

    def _session(self):
        sessions = json.loads(output("loginctl list-sessions --json=short"))
        leader = int(unit("MainPID", self._unit))
        return next(session["session"] for session in sessions if session["leader"] == leader)


_LOGIND = "org.freedesktop.login1"
_MANAGER = f"/org/freedesktop/login1 {_LOGIND}.Manager"


SNOOP = """
import glob, os, sys
def opens(path):
    try:
        os.close(os.open(path, os.O_RDONLY))
        return os.stat(path).st_ino
    except OSError:
        return None
def nodes():
    return glob.glob("/dev/input/[ej]*") + glob.glob("/dev/hidraw*")
known = set(map(opens, nodes())) | {None}
print(flush=True)
while True:
    for path in nodes():
        if opens(path) not in known:
            sys.exit(path)
"""


class Snoop:
    """A user's program that tries, without a pause, every node that it could not open at first."""

    def __init__(self):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self._process = subprocess.Popen(["python3", "-c", SNOOP], **pipes, **as_user("alice"))
        self._process.stdout.readline()

    @property
    def found(self):
        return self._process.poll() and self._process.stderr.read()

    def destroy(self):
        self._process.kill()
        self._process.communicate()


class Game:
    """sdl_game.py, run by an ordinary user."""

    def __init__(self, version, user="alice", wrapper=(), **environment):
        options = as_user(user)
        options["env"] |= environment
        self.process = subprocess.Popen(
            [
                *wrapper,
                "/usr/bin/python3",
                "-I",
                "-c",
                Path(__file__).with_name("sdl_game.py").read_text(),
                str(version),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            **options,
        )
        self.look()

    def look(self, command="look"):
        print(command, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    @property
    def nodes(self):
        return [pad["node"] for pad in self.look()["pads"]]

    def destroy(self):
        self.process.kill()
        self.process.stdin.close()
        self.process.stdout.close()
        self.process.wait()
