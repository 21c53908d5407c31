"""Puts the service in place, and takes it away. Both can be repeated."""

import errno
import os
import shutil
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from padseatd.files import FileError
from padseatd.install import host, manifest, program
from padseatd.install.changes import Changes, Tree

Say = Callable[[str], None]

ROOT = Path("/")
POLKIT_READS_ETC = 126
_ONLY_ROOT = "only root can change seats or read input over D-Bus"


def install(
    root: Path | None,
    manuals: dict[str, str],
    say: Say,
    prefix: Path | None = None,
    python: Path | None = None,
) -> None:
    """With `root`, only write files under it. A failure leaves everything as it was."""
    os.umask(0o022)
    _check("install", root, manuals)
    if root is None:
        _install_here(manuals, say)
        return
    python = python or Path(sys.executable)
    tree = manifest.packaged(prefix, python, manuals) if prefix else manifest.local(python, manuals)
    with Changes() as changes:
        changes.apply(root, tree)
    say(f"The files are under {root}. The units run {python}.")


def uninstall(
    root: Path | None, manuals: dict[str, str], say: Say, prefix: Path | None, purge: bool
) -> None:
    """The user's config and mappings always stay."""
    _check("uninstall", root, manuals)
    paths = manifest.packaged(prefix, Path(), manuals) if prefix else manifest.local_paths(manuals)
    if root:
        _remove(root, paths, say)
        return
    if host.has_systemd():
        host.stop()
    _remove(ROOT, [*paths, *_ways_to_commands()] if purge else paths, say)
    if host.has_systemd():
        host.reload()
    if purge:
        shutil.rmtree(program.HOME, ignore_errors=True)
    say("The service is removed, and the pads are as they were. Your config and mappings stay.")
    if program.HOME.exists():
        say(f"So does the program in {program.HOME}; 'padseatctl uninstall --purge' removes it.")


def make_way(manuals: dict[str, str], say: Say) -> None:
    """Remove what would shadow a package's files. Its scripts then restart the service."""
    if not (ROOT / manifest.PACKAGED_UNIT).exists():
        raise FileError("no package of padseatd is installed; leave out --replaced")
    also_packaged = (manifest.POLICY_IN_USR, manifest.KODI_MAP_IN_USR)
    paths = [path for path in manifest.local_paths(manuals) if path not in also_packaged]
    with Changes() as changes:
        changes.apply(ROOT, dict.fromkeys([*paths, *_ways_to_commands()]))
    if program.HOME.exists():
        say(f"padseatd no longer needs {program.HOME}, so you can delete it.")


def _check(command: str, root: Path | None, manuals: dict[str, str]) -> None:
    if root is None and os.geteuid() != 0:
        raise FileError(f"only root can {command} the service; run 'sudo {sys.argv[0]} {command}'")
    if root is None and not host.has_systemd() and os.environ.get("SYSTEMD_OFFLINE") != "1":
        raise FileError("systemd is not running here; to handle the files alone, use --root DIR")
    if root is None or root.resolve() == ROOT:
        paths = [manifest.PACKAGED_UNIT, *manifest.local_paths(manuals)]
        if owner := host.package_of(ROOT / path for path in paths):
            raise FileError(
                f"a package owns padseatd's files ({owner}); "
                "upgrade or remove it with your package manager"
            )


def _install_here(manuals: dict[str, str], say: Say) -> None:
    # polkit watches only the folders that it found at its start.
    polkit_watches = (ROOT / manifest.POLICY_IN_ETC).parent.exists()
    with Changes() as afterwards, Changes() as changes:
        python = program.serving_python(changes)
        host.check_loads(python)
        changes.apply(ROOT, _tree_for_this_machine(python, manuals, say))
        host.add_user(changes)
        if not host.has_systemd():
            say("padseatd is installed, and starts at the next boot.")
            return
        if host.is_serving():
            afterwards.on_failure(host.start)
        else:
            afterwards.on_failure(host.reload)
            changes.on_failure(host.stop)
        host.start()
    if not polkit_watches:
        host.restart_polkit()
    say("padseatd is running. Press a button on a pad, then try 'padseatctl status'.")


def _tree_for_this_machine(python: Path, manuals: dict[str, str], say: Say) -> Tree:
    tree: Tree = dict.fromkeys(manifest.local_paths(manuals))
    tree |= manifest.local(python, manuals) | manifest.ENABLING

    polkit = host.polkit_version()
    if polkit is None:
        say(f"polkit is not installed, so {_ONLY_ROOT}.")
    if polkit is None or polkit >= POLKIT_READS_ETC:
        tree[manifest.POLICY_IN_ETC] = tree[manifest.POLICY_IN_USR]
        tree[manifest.POLICY_IN_USR] = None
    elif not host.is_writable(ROOT / manifest.POLICY_IN_USR):
        say(f"polkit {polkit} reads actions only from /usr/share, which is read-only.")
        say(f"Until you install again under polkit {POLKIT_READS_ETC}, {_ONLY_ROOT}.")

    if not (ROOT / manifest.KODI_MAP_IN_USR).parent.exists():
        tree[manifest.KODI_MAP_IN_USR] = None

    folder = python.parent
    if (folder / "padseatctl").exists() and folder not in map(Path, ["/usr/bin", "/usr/local/bin"]):
        if host.is_writable(ROOT / manifest.COMMAND_DIR / "padseatctl"):
            tree |= manifest.command_links(folder)
        else:
            tree |= manifest.command_profile(folder)
            say("/usr/local is read-only, so there are no man pages, completions or menu entry.")
            say(f"The commands are in {folder}, which is on your PATH from the next login.")

    if (ROOT / manifest.KEEP_LIST).parent.exists():
        tree |= manifest.keep_list([path for path, entry in tree.items() if entry])
    # The service works without anything in /usr.
    return {
        path: entry
        for path, entry in tree.items()
        if not path.startswith("usr/") or host.is_writable(ROOT / path)
    }


def _ways_to_commands() -> list[str]:
    """A command that is no link is pip's, and not ours."""
    links = [path for path in manifest.command_links(Path()) if (ROOT / path).is_symlink()]
    return [*links, manifest.PROFILE]


def _remove(root: Path, paths: Iterable[str], say: Say) -> None:
    for path in filter(os.path.lexists, (root / path for path in paths)):
        try:
            path.unlink()
        except OSError as error:
            if error.errno != errno.EROFS:
                raise
            say(f"{path} stays, since it is read-only.")
    with suppress(OSError):
        (root / "etc/padseatd").rmdir()
