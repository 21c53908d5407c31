"""Man pages and shell completions, made from the parsers and the example config."""

import argparse
import re

from padseatd import __version__
from padseatd.cli import daemon_parser
from padseatd.cli import parser as control
from padseatd.files import FileError
from padseatd.install import program

_COMPLETIONS = {
    "bash": "bash-completion/completions/{}",
    "zsh": "zsh/site-functions/_{}",
    "fish": "fish/vendor_completions.d/{}.fish",
}
_PAGES = {"padseatctl": 1, "padseatd.conf": 5, "padseatd": 8}

_CONTROL_STATUSES = {
    "0": "Success.",
    "1": "The request failed or was refused, or doctor has a warning or an error.",
    "2": "The command line is wrong.",
    "3": "The daemon or its bus cannot be reached.",
    "130": "Ctrl+C cut it short. For monitor and record that is the normal end, with 0.",
    "141": "The reader of its output has gone.",
}
_CONTROL_ENVIRONMENT = {
    "PADSEATD_BUS": "The bus to use when --bus is not given.",
    "NO_COLOR": "If it is set and not empty, nothing is coloured.",
}
_DAEMON = """Press a button on a pad to take a seat. Each seat has a virtual pad, which games
see in place of the physical one, and which stays when the physical one goes. Games can also follow
the seats on the system bus, at org.padseatd.Seats1. It is normally started by padseatd.service,
which a package or 'padseatctl install' sets up."""
_DAEMON_STATUSES = {
    "0": "It was told to stop, or the demo has ended.",
    "1": "It failed. The journal has the cause.",
    "2": "The command line is wrong.",
    "78": "The config is not valid. systemd does not restart it.",
}
_SIGNALS = {"SIGHUP": "Reload the config and the mappings.", "SIGTERM, SIGINT": "Stop."}
_EXAMPLE = {
    "/etc/padseatd/config.example.toml": "The example. A package has it in /usr/share/doc/padseatd."
}
_FILES = {
    "/etc/padseatd/config.toml": "The config. It may be absent.",
    "/etc/padseatd/gamecontrollerdb.txt, /etc/padseatd/mappings.d/*.txt": (
        "Your mappings, in SDL's format. Later files win."
    ),
    "/etc/padseatd/quirks.toml, serials.toml, layouts.toml": (
        "Your additions to the built-in tables of devices."
    ),
    "/var/lib/padseatd/mappings.txt": "What 'padseatctl map' saved. It wins over the others.",
    "/var/lib/padseatd/pad-kind": "The kind of pad that was chosen on the controllers screen.",
}


def files() -> dict[str, str]:
    """Return each file's text by its path under `share`. A text that cannot be made is empty."""
    import shtab

    texts = {
        "man/man1/padseatctl.1": _control_page(),
        "man/man5/padseatd.conf.5": _config_page(),
        "man/man8/padseatd.8": _daemon_page(),
    }
    for parser in (control.build(), daemon_parser.build()):
        for shell, path in _COMPLETIONS.items():
            known = shell in shtab.SUPPORTED_SHELLS
            texts[path.format(parser.prog)] = completion(shell, parser) if known else ""
    return texts


def completion(shell: str, parser: argparse.ArgumentParser | None = None) -> str:
    import shtab

    if shell not in shtab.SUPPORTED_SHELLS:
        raise FileError(f"completions for {shell} need a newer shtab than {shtab.__version__}")
    parser = parser or control.build()
    for command in control.commands_of(parser).values():
        command.description = (command.description or "").partition("\n")[0]
    return str(shtab.complete(parser, shell)).rstrip("\n") + "\n"


def _control_page() -> str:
    parser, commands = control.build(), []
    for name, command in control.commands_of(parser).items():
        own = [action for action in _arguments(command) if action.dest != "bus"]
        commands += [".TP", _synopsis(name, own), _text(command.description or "")]
        commands += [".RS", *_options(own), ".RE"] if own else []
    return _page(
        "padseatctl",
        "see and change who sits where",
        {
            "SYNOPSIS": [_synopsis(parser.prog, _arguments(parser)) + r" [\fICOMMAND\fR]"],
            "DESCRIPTION": [
                _text(f"{parser.description} With no command it shows the seats."),
                "Anybody may look. Only root and the active local user may change seats",
                "or read input.",
            ],
            "OPTIONS": _options(_arguments(parser)),
            "COMMANDS": commands,
            "EXIT STATUS": _list(_CONTROL_STATUSES),
            "ENVIRONMENT": _list(_CONTROL_ENVIRONMENT),
            "EXAMPLES": _examples(parser),
        },
    )


def _daemon_page() -> str:
    parser = daemon_parser.build()
    return _page(
        "padseatd",
        "a console's controller handling for a couch PC",
        {
            "SYNOPSIS": [_synopsis(parser.prog, _arguments(parser))],
            "DESCRIPTION": [_text(parser.description or ""), ".PP", _text(_DAEMON)],
            "OPTIONS": _options(_arguments(parser)),
            "SIGNALS": _list(_SIGNALS),
            "EXIT STATUS": _list(_DAEMON_STATUSES),
            "FILES": _list(_FILES),
            "EXAMPLES": _examples(parser),
        },
    )


def _config_page() -> str:
    example = (program.shipped("config") / "config.example.toml").read_text()
    introduction, _, settings = example.partition("\n\n")
    introduction = re.sub(r"(?m)^# ", "", introduction).replace("this file", "the example")
    body = []
    # A comment is about the lines below it, so each run of comments starts an entry.
    for comments, lines in re.findall(r"((?:#.*\n)*)((?:[^#\n].*\n)*)\n*", settings):
        if table := re.match(r"\[.*\]\n", lines):
            body.append(f".SS {table[0].strip()}")
            lines = lines[table.end() :]
        elif array := re.search(r"(?m)^# (\[\[.*\]\])$", comments):
            body.append(f".SS {array[1]}")
        if comments or lines:
            body += [".PP", *_comment(comments), ".RS 4", ".nf"]
            body += [*map(_bold, lines.splitlines()), ".fi", ".RE"]
    return _page(
        "padseatd.conf",
        "the config file of padseatd",
        {
            "SYNOPSIS": ["/etc/padseatd/config.toml"],
            "DESCRIPTION": [_text(introduction.replace("`", "'"))],
            "SETTINGS": body,
            "FILES": _list(_EXAMPLE | _FILES),
        },
    )


def _comment(comments: str) -> list[str]:
    """Prose is filled. A choice and its meaning, or a line of TOML, keeps a line to itself."""
    lines = []
    for line in (line[2:].replace("`", "'") for line in comments.splitlines()):
        apart = re.match(r"[a-z-]+: |\[\[|\w+ = ", line)
        lines += [".br"] * bool(apart) + [_text(line) or ".sp"]
    return lines


def _page(name: str, summary: str, sections: dict[str, list[str]]) -> str:
    others = ", ".join(f"{_bold(page)}({n})" for page, n in _PAGES.items() if page != name)
    lines = [f'.TH {name.upper()} {_PAGES[name]} "" "padseatd {__version__}"', ".nh", ".ad l"]
    whole = {"NAME": [rf"{name} \- {_text(summary)}"], **sections, "SEE ALSO": [others]}
    for title, body in whole.items():
        lines += [f".SH {title}", *body]
    return "\n".join(lines) + "\n"


def _arguments(parser: argparse.ArgumentParser) -> list[argparse.Action]:
    return [a for a in parser._actions if a.dest != "help" and a.nargs != argparse.PARSER]


def _form(action: argparse.Action) -> str:
    value = "|".join(action.choices or ()) or str(action.metavar or action.dest.upper())
    values = [] if action.nargs == 0 else [rf"\fI{_text(value)}\fR"]
    return r"\ ".join([*map(_bold, action.option_strings[-1:]), *values])


def _synopsis(name: str, actions: list[argparse.Action]) -> str:
    forms = (_form(action) if action.required else f"[{_form(action)}]" for action in actions)
    return " ".join([_bold(name), *forms])


def _options(actions: list[argparse.Action]) -> list[str]:
    return [line for a in actions for line in (".TP", _form(a), _text(a.help or ""))]


def _examples(parser: argparse.ArgumentParser) -> list[str]:
    return _list(dict(re.findall(r"(?m)^  (.+?)  +(.+)$", parser.epilog or "")))


def _list(entries: dict[str, str]) -> list[str]:
    return [line for term, text in entries.items() for line in (".TP", _bold(term), _text(text))]


def _bold(text: str) -> str:
    return rf"\fB{_text(text)}\fR"


def _text(text: str) -> str:
    """One line of roff that prints as it is written, so that it can be pasted into a shell."""
    line = " ".join(text.split()).replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return rf"\&{line}" if line.startswith(".") else line
