"""`doctor`: runs the checks, and prints what they found."""

import asyncio
import shutil
import sys
import textwrap
from argparse import Namespace
from dataclasses import asdict, dataclass

from padseatd.cli.doctor import (
    bluetooth,
    installation,
    messages,
    order,
    pads,
    programs,
    settings,
    spares,
)
from padseatd.cli.doctor.daemon import DaemonView, ask
from padseatd.cli.doctor.finding import Finding
from padseatd.cli.doctor.machine import Input, Machine
from padseatd.cli.output import EXIT_FAILED, paint, print_json, table
from padseatd.devices.recognition.classify import Classifier
from padseatd.text import escape_controls

_COLOURS = {"ok": "green", "note": "bold", "warning": "yellow", "error": "red"}
_INDENT = " " * 19


@dataclass(frozen=True)
class Report:
    findings: list[Finding]
    orders: dict[str, list[Input]]


def examine(machine: Machine, daemon: DaemonView) -> Report:
    config, config_findings = settings.read_config(machine)
    mappings, mapping_findings = settings.read_mappings(machine)
    tables, table_findings = settings.read_quirk_files(machine)
    devices = config.devices
    classifier = Classifier(mappings, config.gestures.join, devices.exempt, devices.adopt, tables)
    found, listed = pads.find(machine, daemon, classifier), order.orders(machine)

    mode = config.virtual_pads
    hiding = daemon.is_service and mode != "off"
    expects_seats = hiding and {
        "always": True,
        "on-join": any(device.seat for device in daemon.devices),
    }.get(mode, any(pad.managed for pad in found))

    findings = [*installation.check(machine, daemon, mode != "off")]
    findings += [*config_findings, *mapping_findings, *table_findings, *pads.check(found)]
    if hiding:
        findings += pads.check_hiding(machine, found)
        findings += pads.check_left_hidden(machine, [pad for pad in found if pad.managed])
    elif daemon.bus == "system" and not any(device.seat for device in machine.inputs):
        findings += pads.check_left_hidden(machine, [])
    findings += programs.check_holders(machine, found, hiding)
    findings += programs.check_rivals(machine, tables)
    findings += pads.check_libusb(machine, tables)
    findings += pads.check_decoys(machine, classifier)
    findings += order.check(machine, listed, expects_seats, config.virtual_pad_kind or "")
    if hiding:
        findings += order.check_virtual_pads(machine, daemon, mode)
        findings += spares.check(machine, daemon)
    return Report(findings, listed)


def doctor(arguments: Namespace) -> int:
    machine = Machine()
    daemon = asyncio.run(ask(arguments.bus))
    report = examine(machine, daemon)
    report.findings.extend(asyncio.run(bluetooth.check(daemon.bus)))
    config, _ = settings.read_config(machine)
    report.findings.append(asyncio.run(messages.check(config.feedback.on_screen)))
    return show(report, arguments.json)


def show(report: Report, as_json: bool) -> int:
    orders = {
        family: [
            {
                "name": escape_controls(d.node.description.name.strip()),
                "node": d.node.path,
                "seat": d.seat,
            }
            for d in devices
        ]
        for family, devices in report.orders.items()
    }
    listed = orders[order.SDL]
    faults = sum(finding.is_fault for finding in report.findings)
    if as_json:
        findings = list(map(asdict, report.findings))
        print_json({"findings": findings, "sdl_order": listed, "orders": orders})
    else:
        for finding in report.findings:
            level = paint(f"{finding.level:<7}", _COLOURS[finding.level])
            print(f"{level}  {finding.check:<8}  {_wrapped(finding.message)}")
            if finding.remedy:
                print(_INDENT + _wrapped(f"-> {finding.remedy}"))
        print("\nSDL games will see:" if listed else "\nSDL games will see no pad.")
        if listed:
            rows = [(n, d["seat"], d["node"], d["name"]) for n, d in enumerate(listed, 1)]
            print(table(("ORDER", "SEAT", "NODE", "NAME"), rows))
        print(f"\nTo mend: {faults}." if faults else "\nNothing is wrong.")
    return EXIT_FAILED if faults else 0


def _wrapped(text: str) -> str:
    """A udev rule stays on one line, to be copied. So does everything that goes to a pipe."""
    text = escape_controls(text)
    if not sys.stdout.isatty():
        return text
    prose, start, rule = text.partition("SUBSYSTEM==")
    width = max(30, shutil.get_terminal_size().columns - len(_INDENT))
    lines = textwrap.wrap(prose, width, break_long_words=False, break_on_hyphens=False)
    return f"\n{_INDENT}".join([*lines, start + rule] if start else lines)
