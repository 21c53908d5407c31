"""The commands that need no daemon: checking the config, and installing."""

import os
import re
import sys
from argparse import Namespace

from padseatd.cli import manuals
from padseatd.files import DEFAULT_CONFIG, FileError
from padseatd.install import service as installer
from padseatd.text import escape_controls


def check_config(arguments: Namespace) -> int:
    from padseatd.config.load import load
    from padseatd.devices.layouts.mappings import user_mappings
    from padseatd.devices.recognition.quirk_files import read_tables

    path = arguments.file or DEFAULT_CONFIG
    load(path, required=arguments.file is not None)
    mappings = user_mappings(path.parent)
    for problem in mappings.problems + read_tables(path.parent)[1]:
        print(f"padseatctl: warning: {escape_controls(problem)}", file=sys.stderr)
    verdict = "is valid" if path.exists() else "is absent, so the defaults apply"
    beside = f"; {len(mappings)} mappings are beside it" if len(mappings) else ""
    print(f"{path} {verdict}{beside}")
    return 0


def install(arguments: Namespace) -> int:
    from padseatd.config.load import load

    _check_paths(arguments, "prefix", "python")
    if arguments.root is None and os.geteuid() == 0:
        # No version could start with a bad config, so the one that runs must be left running.
        load(DEFAULT_CONFIG, required=False)
    installer.install(arguments.root, manuals.files(), print, arguments.prefix, arguments.python)
    return 0


def uninstall(arguments: Namespace) -> int:
    _check_paths(arguments, "prefix")
    if not arguments.replaced:
        root, prefix = arguments.root, arguments.prefix
        installer.uninstall(root, manuals.files(), print, prefix, arguments.purge)
    elif arguments.root or arguments.purge:
        raise FileError("--replaced goes with no other option")
    else:
        installer.make_way(manuals.files(), print)
    return 0


def completion(arguments: Namespace) -> int:
    print(manuals.completion(arguments.shell), end="")
    return 0


def _check_paths(arguments: Namespace, *options: str) -> None:
    for option in options:
        if path := getattr(arguments, option):
            if arguments.root is None:
                raise FileError(f"--{option} needs --root DIR")
            if not re.fullmatch(r"/[\w./+-]*", str(path)) or ".." in path.parts:
                raise FileError(f"--{option} must be a plain absolute path, and '{path}' is not")
