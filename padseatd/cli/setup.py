"""The commands that need no daemon: checking the config, and installing."""

import sys
from argparse import Namespace

from padseatd.cli import manuals
from padseatd.files import DEFAULT_CONFIG
from padseatd.install import service as installer
from padseatd.text import escape_controls


def check_config(arguments: Namespace) -> int:
    from padseatd.config.load import load
    from padseatd.devices.mappings import user_mappings

    path = arguments.file or DEFAULT_CONFIG
    load(path, required=arguments.file is not None)
    mappings = user_mappings(path.parent)
    for problem in mappings.problems:
        print(f"padseatctl: warning: {escape_controls(problem)}", file=sys.stderr)
    verdict = "is valid" if path.exists() else "is absent, so the defaults apply"
    beside = f"; {len(mappings)} mappings are beside it" if len(mappings) else ""
    print(f"{path} {verdict}{beside}")
    return 0


def install(arguments: Namespace) -> int:
    installer.install(arguments.root, manuals.files(), print)
    return 0


def uninstall(arguments: Namespace) -> int:
    installer.uninstall(arguments.root, list(manuals.files()), arguments.purge, print)
    return 0


def completion(arguments: Namespace) -> int:
    print(manuals.completion(arguments.shell), end="")
    return 0
