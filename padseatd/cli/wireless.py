"""`power-off` and `pair`: the commands for Bluetooth pads."""

import sys
from argparse import Namespace

from padseatd import errors
from padseatd.cli.main import with_client
from padseatd.cli.output import EXIT_FAILED, table
from padseatd.client import PAIRING_BUTTONS, Client, PairedPad, PairingProgress
from padseatd.text import escape_controls, excerpt


@with_client
async def power_off(client: Client, arguments: Namespace) -> None:
    await (client.power_off_all() if arguments.all else client.power_off(arguments.seat))


@with_client
async def pair(client: Client, arguments: Namespace) -> int:
    if arguments.forget is not None:
        return await _forget(client, arguments.forget.strip())
    outcome = await client.pair(arguments.seconds, _say)
    _say(outcome)
    if outcome.stage == "paired":
        return 0
    print("Put the pad into pairing mode, and run this again:\n")
    print(table(("PAD", "HOW"), list(PAIRING_BUTTONS.items())))
    return EXIT_FAILED


def _say(progress: PairingProgress) -> None:
    sentence = progress.reason if progress.name else progress.reason.capitalize()
    print(f"{escape_controls(sentence)}.", flush=True)


async def _forget(client: Client, wanted: str) -> int:
    pads = await client.paired_pads()
    if not pads:
        raise errors.Failed("no pad is paired")
    by_seat = wanted.isascii() and wanted.isdecimal()
    chosen = [pad for pad in pads if (str(pad.seat) == wanted if by_seat else _fits(pad, wanted))]
    names = {pad.address: pad.name for pad in chosen}
    # A seat with a pair of Joy-Cons has two pairings, and both are meant.
    if not names or (len(names) > 1 and not by_seat):
        count = "several paired pads fit" if chosen else "no paired pad fits"
        problem = f"{count} {excerpt(wanted)}" if wanted else "several pads are paired"
        print(f"padseatctl: {problem}; give one of these addresses", file=sys.stderr)
        rows = [(pad.address, "yes" if pad.connected else "no", pad.name) for pad in chosen or pads]
        print(table(("ADDRESS", "CONNECTED", "NAME"), rows))
        return EXIT_FAILED
    for address, name in names.items():
        await client.forget_pad(address)
        print(f"{escape_controls(name)} is no longer paired.")
    return 0


def _fits(pad: PairedPad, wanted: str) -> bool:
    """`wanted` is an address, or part of a name. Every name fits an empty one."""
    return _digits(pad.address) == _digits(wanted) or wanted.casefold() in pad.name.casefold()


def _digits(address: str) -> str:
    return address.lower().replace(":", "").replace("-", "")
