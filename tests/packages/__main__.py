"""Runs inside/ in the guest, with the .deb that is in dist/. Arguments go to pytest."""

import re
import shlex
import shutil
import subprocess
import sys

from padseatd import __version__
from tests.guest import vm

DEB = vm.CHECKOUT / f"dist/padseatd_{__version__}_all.deb"


def make_repository(job):
    """The guest has no network, so apt gets the package and all that it needs from a folder."""
    depends = subprocess.check_output(["dpkg-deb", "--field", DEB, "Depends"], text=True)
    names = ["dbus-user-session", *re.findall(r"python3-[\w-]+", depends)]
    (debs := job / "debs").mkdir()
    download = ["mmdebstrap", "--quiet", "--variant=extract", f"--include={','.join(names)}"]
    keep = ["--skip=essential/unlink", f"--extract-hook=sync-out /var/cache/apt/archives {debs}"]
    subprocess.run([*download, *keep, "trixie", "/dev/null"], check=True)
    shutil.copy(DEB, debs)
    index = subprocess.check_output(["apt-ftparchive", "packages", "."], cwd=debs)
    (debs / "Packages").write_bytes(index)


if __name__ == "__main__":
    vm.main(f"{vm.PYTEST} -v tests/packages/inside {shlex.join(sys.argv[1:])}", make_repository)
