"""A throw-away Debian 13 guest with a real kernel, udev, systemd, polkit and logind.

    python -m tests.guest.vm COMMAND...

runs a shell command in it as root, with the built wheel installed and the service running. The
checkout is /mnt/checkout (read-only) and the working folder. The guest has no network. It is
emulated in software unless PADSEATD_VM_ACCEL=kvm, since nested KVM can open and still not boot.
"""

import hashlib
import os
import platform
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import tomllib
from contextlib import ExitStack, closing
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "padseatd-guest")
PYTHON_VERSION = "3.13"
PACKAGES = """systemd systemd-sysv udev kmod dbus polkitd libpam-systemd linux-image-amd64 acl kbd
    procps passwd util-linux login python3 python3-venv libsdl2-2.0-0 libsdl3-0 interception-tools
    bubblewrap bluez bluez-test-tools rfkill upower sway swayidle grim fonts-dejavu-core"""
PROGRAMS = """wine wine64 chromium firefox-esr retroarch dolphin-emu godot3 libglfw3 libmanette-0.2-0
    xvfb xauth libgl1-mesa-dri libgles2 kodi kodi-peripheral-joystick"""  # noqa: E501
"""What a second, much larger image has as well."""
MAKE_WINE_PREFIX = """mount -t proc proc "$1/proc" && mount --rbind /dev "$1/dev" &&
chroot --userspec=alice:alice "$1" env -i HOME=/home/alice PATH=/usr/bin WINEDEBUG=-all \\
  WINEDLLOVERRIDES=mscoree,mshtml= sh -c 'wineboot --init && wineserver --wait'"""
PYTHON = "PYTHONPATH=/mnt/checkout /opt/tests/bin/python -P"
# Tests import the installed padseatd, which is compiled already. Only `tests` is the checkout's.
PYTEST = (
    "PADSEATD_GUEST=1 PYTHONPATH=/opt/only-tests /opt/tests/bin/python -P -m pytest"
    " -p no:cacheprovider -p tests.guest.rig.fixtures -p tests.guest.rig.progress"
    " -o pythonpath= -o console_output_style=times --timeout=900 --durations=15"
)
RELEASE = "8098021"
"""The last release is in /opt/released, to upgrade from and to measure against."""
TEST_TOOLS = ["bumble", "pytest", "pytest-asyncio", "pytest-timeout"]
MODULES = "uinput uhid joydev hid-playstation hid-generic 9pnet_virtio"

JOB_UNIT = """[Unit]
After=basic.target dbus.service systemd-logind.service systemd-udev-trigger.service
[Service]
Type=exec
ExecStart=/bin/sh -c 'mount -m -t 9p -o trans=virtio job /mnt/job && bash /mnt/job/run'
ExecStopPost=/bin/systemctl poweroff --force --force
[Install]
WantedBy=multi-user.target
"""
SITE = f"lib/python{PYTHON_VERSION}/site-packages"
# Under emulation pip takes longer to start than all of this takes to run.
INSTALL = f"""mkdir /opt/only-tests && ln -s /mnt/checkout/tests /opt/only-tests
cp -R /mnt/job/bin /opt/padseatd
python3 -m zipfile --extract /mnt/job/padseatd-*.whl /opt/padseatd/{SITE}
python3 -m compileall -q -j 0 /opt/padseatd/{SITE}/padseatd
udevadm settle
/opt/padseatd/bin/padseatctl install"""
UNUSED_UNITS = """udevmon.service systemd-udev-settle.service ldconfig.service e2scrub_reap.service
    systemd-journal-catalog-update.service systemd-journal-flush.service systemd-random-seed.service
    dev-hugepages.mount dev-mqueue.mount sys-kernel-tracing.mount sys-fs-fuse-connections.mount"""
KERNEL_OPTIONS = [
    "root=/dev/vda rw console=ttyS0 quiet fsck.mode=skip",
    # Hardening is slow under emulation. Without `norandmaps` QEMU translates each program anew.
    "mitigations=off norandmaps init_on_alloc=0 audit=0 cryptomgr.notests",
    # On a busy host the kernel would give up the TSC for a clock that is slow to read.
    "tsc=reliable nowatchdog",
    *(f"systemd.mask={unit}" for unit in UNUSED_UNITS.split()),
]


def why_unavailable():
    """What keeps this machine from running the guest, or nothing."""
    if platform.machine() != "x86_64":
        return "the guest's image can be built on x86_64 only"
    if os.geteuid() != 0:
        return "building the guest's image needs root"
    tools = ("qemu-system-x86_64", "mmdebstrap", "mke2fs")
    return next((f"{tool} is not installed" for tool in tools if not shutil.which(tool)), "")


def run(command, job, timeout, programs=False):
    """Boot, run a command and return its status. `job` is the guest's /mnt/job."""
    return run_side_by_side({job: command}, timeout, programs)


def run_side_by_side(commands, timeout, programs=False):
    """Boot a guest for each job folder and its command, and return the worst status.

    Output is printed as it comes, so a run that is cut off still shows how far it got.
    """
    image = _image(programs)
    first, *others = commands
    _quietly(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", first, CHECKOUT)
    for job in others:
        shutil.copy(next(first.glob("padseatd-*.whl")), job)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("the run was cut off"))
    with ExitStack() as stack:
        guests = [
            stack.enter_context(closing(Guest(_prepare(command, job, image, programs), job)))
            for job, command in commands.items()
        ]
        end = time.monotonic() + timeout
        while any(guest.is_running() for guest in guests):
            if time.monotonic() > end:
                print(f"the guest did not finish in {timeout} s", file=sys.stderr)
                break
            for guest in guests:
                guest.print_new_lines()
            time.sleep(0.5)
    return max(guest.status() for guest in guests)


class Guest:
    """A running QEMU, and the files that it writes in its job's folder."""

    def __init__(self, qemu_command, job):
        self._job, self._unfinished_line = job, b""
        self._output = (job / "output").open("w+b")
        self._qemu = subprocess.Popen(qemu_command, stdin=subprocess.DEVNULL)

    def is_running(self):
        return self._qemu.poll() is None

    def print_new_lines(self):
        """Only whole lines are printed, so that those of several guests do not mix."""
        text = self._unfinished_line + self._output.read()
        lines, newline, self._unfinished_line = text.rpartition(b"\n")
        print((lines + newline).decode(errors="replace"), end="", flush=True)

    def status(self):
        return int(_text(self._job / "status") or 125)

    def close(self):
        self._qemu.kill()
        self._qemu.wait()
        self.print_new_lines()
        self._output.close()
        if self._unfinished_line:
            print(self._unfinished_line.decode(errors="replace"))
        if not _text(self._job / "status"):
            print(f"The guest's console ended with:\n{_text(self._job / 'console')[-3000:]}")


def _prepare(command, job, image, programs):
    """Fill the job's folder, and return QEMU's command line."""
    shares = {"checkout": CHECKOUT}
    if (shared := CHECKOUT.parent / "shared").is_dir():
        shares["shared"] = shared
    options = "trans=virtio,msize=512000,ro,cache=loose"
    script = [f"export LANG=C.UTF-8 CI={shlex.quote(os.environ.get('CI', ''))}"]
    script += ["exec >/mnt/job/output 2>&1"]
    script += [f"mount -m -t 9p -o {options} {name} /mnt/{name}" for name in shares]
    script += ["cd /mnt/checkout", f"(set -e\n{INSTALL}\n{command})", "echo $? >/mnt/job/status"]
    (job / "run").write_text("\n".join(script))
    _write_commands(job / "bin")
    exports = [f"local,path={job},mount_tag=job,security_model=none"]
    exports += [
        f"local,path={path},mount_tag={name},security_model=none,readonly=on,multidevs=remap"
        for name, path in shares.items()
    ]
    return [
        *("qemu-system-x86_64", "-accel", os.environ.get("PADSEATD_VM_ACCEL", "tcg")),
        *("-cpu", "Nehalem", "-smp", "2", "-m", "6G" if programs else "2G", "-no-reboot"),
        *("-display", "none", "-nic", "none", "-monitor", "none", "-serial", f"file:{job}/console"),
        *("-kernel", image / "kernel", "-initrd", image / "initrd"),
        *("-append", " ".join(KERNEL_OPTIONS)),
        *("-drive", f"file={image}/disk,format=raw,if=virtio,snapshot=on"),
        *(argument for export in exports for argument in ("-virtfs", export)),
    ]


def _write_commands(folder):
    """These are the launchers that pip would make of the wheel's entry points."""
    folder.mkdir()
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    for name, entry_point in project["scripts"].items():
        module, _, function = entry_point.partition(":")
        program = f"from {module} import {function}\n\n{function}()\n"
        (folder / name).write_text(f"#!/opt/padseatd/bin/python\n{program}")
        (folder / name).chmod(0o755)


def _image(programs):
    """Built once for each recipe. Dependencies go in here, at the host's speed."""
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    needs = project["project"]["dependencies"]
    needs += project["project"]["optional-dependencies"]["screen"]
    packages = f"{PACKAGES} {PROGRAMS}" if programs else PACKAGES
    cache = CACHE.with_name(f"{CACHE.name}-programs") if programs else CACHE
    recipe = repr((packages, TEST_TOOLS, MODULES, JOB_UNIT, needs, _has_release())).encode()
    image = cache / hashlib.sha256(recipe).hexdigest()[:12]
    if not (image / "disk").exists():
        print("Building the guest's image, which takes a few minutes", file=sys.stderr)
        shutil.rmtree(cache, ignore_errors=True)
        os.umask(0o022)
        image.mkdir(parents=True)
        root = image / "root"
        _quietly(
            "mmdebstrap", "--variant=apt", f"--include={','.join(packages.split())}", "trixie", root
        )
        _furnish(root, needs, project["build-system"]["requires"])
        if programs:  # In the guest this would take minutes.
            _quietly(
                "unshare", "--mount", "--pid", "--fork", "sh", "-c", MAKE_WINE_PREFIX, "sh", root
            )
        for name, pattern in {"kernel": "vmlinuz-*", "initrd": "initrd.img-*"}.items():
            shutil.copy(next((root / "boot").glob(pattern)), image / name)
        _quietly(
            "mke2fs",
            "-q",
            "-F",
            "-t",
            "ext4",
            "-d",
            root,
            image / "draft",
            "8G" if programs else "3G",
        )
        (image / "draft").rename(image / "disk")
        shutil.rmtree(root)
    return image


def _furnish(root, needs, build_needs):
    download = [sys.executable, "-m", "pip", "download", "--only-binary=:all:"]
    download += ["--python-version", PYTHON_VERSION, "--dest", root / "opt/wheels"]
    _quietly(*download, *needs, *build_needs, *TEST_TOOLS)
    venvs = {"/opt/padseatd": needs, "/opt/tests": TEST_TOOLS}
    if _has_release():
        with tempfile.TemporaryDirectory() as folder:
            _quietly("git", "-C", CHECKOUT, "archive", "-o", f"{folder}/source.tar", RELEASE)
            _quietly(
                sys.executable,
                "-m",
                "pip",
                "wheel",
                "--no-deps",
                "-w",
                folder,
                f"{folder}/source.tar",
            )
            (wheel,) = Path(folder).glob("*.whl")
            _quietly(*download, wheel)
        venvs["/opt/released"] = [f"/opt/wheels/{wheel.name}"]
    inside = ("chroot", root, "env", "-i", "PATH=/usr/sbin:/usr/bin")
    for venv, packages in venvs.items():
        _quietly(*inside, "python3", "-m", "venv", venv)
        _quietly(
            *inside, f"{venv}/bin/pip", "install", "--no-index", "-f", "/opt/wheels", *packages
        )
    (root / "opt/tests" / SITE / "padseatd.pth").write_text(f"/opt/padseatd/{SITE}\n")
    _quietly(*inside, "useradd", "--create-home", "--groups", "input", "alice")
    _quietly(*inside, "useradd", "--create-home", "bob")
    (root / "etc/modules-load.d/guest.conf").write_text("\n".join(MODULES.split()))
    (root / "etc/systemd/system/job.service").write_text(JOB_UNIT)
    _quietly(*inside, "systemctl", "enable", "job.service")
    _quietly(
        *inside, "systemctl", "mask", "serial-getty@ttyS0", "autovt@", "getty@tty1", "timers.target"
    )


def _has_release():
    """The release's commit, if the checkout has its history."""
    command = ["git", "-C", CHECKOUT, "rev-parse", "--quiet", "--verify", f"{RELEASE}^{{commit}}"]
    return shutil.which("git") and subprocess.run(command, capture_output=True).stdout


def _quietly(*command):
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))}\n{result.stdout}{result.stderr}")


def _text(path):
    return path.read_text(errors="replace") if path.exists() else ""


def main(command, fill=lambda job: None):
    """Run a command for a person, and exit as it does. `fill` puts files in the job's folder."""
    if reason := why_unavailable():
        sys.exit(reason)
    with tempfile.TemporaryDirectory(prefix="padseatd-guest-") as folder:
        fill(Path(folder))
        sys.exit(run(command, Path(folder), timeout=3 * 3600))


if __name__ == "__main__":
    main(" ".join(sys.argv[1:]))
