"""Checks of the config, and of the user's mappings and tables."""

import os

from padseatd.cli.doctor.finding import Finding
from padseatd.cli.doctor.machine import Machine
from padseatd.config.load import load
from padseatd.config.schema import Config
from padseatd.devices.layouts.mappings import Mappings, user_mappings
from padseatd.devices.recognition.quirk_files import read_tables
from padseatd.devices.tables import Tables
from padseatd.files import DEFAULT_CONFIG, FileError

SAVED_MAPPINGS = "/var/lib/padseatd/mappings.txt"
MAX_PROBLEMS = 10


def read_config(machine: Machine) -> tuple[Config, list[Finding]]:
    """The defaults stand in for a config that cannot be used."""
    path = machine.path(str(DEFAULT_CONFIG))
    try:
        config = load(path, required=False)
    except (FileError, OSError) as error:
        if isinstance(error, PermissionError) or not os.access(path, os.R_OK):
            message = f"{path} was not checked, because you may not read it"
            return Config(), [Finding("config", "note", message, "run 'sudo padseatctl doctor'")]
        remedy = "mend it, then run 'sudo systemctl reload-or-restart padseatd'"
        return Config(), [Finding("config", "error", f, remedy) for f in str(error).splitlines()]
    message = f"{path} is valid" if path.exists() else "there is no config, so the defaults apply"
    return config, [Finding("config", "ok", message)]


def read_mappings(machine: Machine) -> tuple[Mappings, list[Finding]]:
    directory = machine.path(str(DEFAULT_CONFIG.parent))
    try:
        mappings = user_mappings(directory, machine.path(SAVED_MAPPINGS))
    except PermissionError:
        message = f"{directory} was not checked, because you may not read it"
        return Mappings("user"), [
            Finding("mappings", "note", message, "run 'sudo padseatctl doctor'")
        ]
    remedy = "mend or remove it, then run 'padseatctl reload'"
    findings = [Finding("mappings", "warning", p, remedy) for p in mappings.problems[:MAX_PROBLEMS]]
    if more := len(mappings.problems[MAX_PROBLEMS:]):
        remedy = "'padseatctl check-config' lists them"
        findings.append(Finding("mappings", "warning", f"{more} more lines are skipped", remedy))
    if len(mappings) and not findings:
        findings.append(Finding("mappings", "ok", f"your mappings are valid: {len(mappings)}"))
    return mappings, findings


def read_quirk_files(machine: Machine) -> tuple[Tables, list[Finding]]:
    directory = machine.path(str(DEFAULT_CONFIG.parent))
    if not os.access(directory, os.X_OK):  # It is absent, or the config's check has said so.
        return Tables(), []
    tables, problems = read_tables(directory)
    remedy = "mend or remove it, then run 'padseatctl reload'"
    return tables, [Finding("tables", "warning", problem, remedy) for problem in problems]
