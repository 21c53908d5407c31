"""Commands of the one client that keeps input from games, as a launcher's overlay does."""

from padseatd import errors
from padseatd.bounds import Seconds, UserId
from padseatd.roster import events
from padseatd.roster.ledger import Ledger, require_text
from padseatd.roster.model import Interception
from padseatd.text import escape_controls

LONGEST_TIMEOUT = 3600


def intercept(
    ledger: Ledger,
    caller: str,
    user: UserId,
    name: str,
    guide: bool,
    all_input: bool,
    unseated_pads: bool = False,
    timeout: Seconds = 0.0,
) -> None:
    """Replace what the caller keeps from games. With nothing kept, another client may."""
    present = ledger.state.interception
    if not (guide or all_input):
        if present and present.holder == caller:
            end(ledger, "it asked for that")
        return
    require_text("name", name)
    if not 0 <= timeout <= LONGEST_TIMEOUT:
        raise errors.InvalidArgument(f"the timeout must be 0 to {LONGEST_TIMEOUT} seconds")
    if present and present.holder != caller:
        raise errors.InterceptionBusy(f"'{escape_controls(present.name)}' intercepts input")
    ledger.interceptor_heard_at = ledger.now.awake
    wanted = Interception(name, caller, user, guide, all_input, unseated_pads, timeout)
    if wanted != present:
        ledger.state.interception = wanted
        reason = f"'{escape_controls(name)}' takes {'all input' if all_input else 'Guide'}"
        ledger.emit(events.InterceptionChanged(), None, reason)


def hears_unseated_pads(ledger: Ledger) -> bool:
    return ledger.state.interception is not None and ledger.state.interception.unseated_pads


def deadline(ledger: Ledger) -> float | None:
    held = ledger.state.interception
    return ledger.interceptor_heard_at + held.timeout if held and held.timeout else None


def end_if_overdue(ledger: Ledger) -> None:
    if (due := deadline(ledger)) is not None and due <= ledger.now.awake:
        end(ledger, "it did not answer in time")


def end(ledger: Ledger, reason: str) -> None:
    if present := ledger.state.interception:
        ledger.state.interception = None
        reason = f"'{escape_controls(present.name)}' intercepts no more: {reason}"
        ledger.emit(events.InterceptionChanged(), None, reason)
