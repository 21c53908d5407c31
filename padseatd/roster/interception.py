"""Commands of the one client that keeps input from games, as a launcher's overlay does."""

from padseatd import errors
from padseatd.bounds import UserId
from padseatd.roster import events
from padseatd.roster.ledger import Ledger, require_text
from padseatd.roster.model import Interception
from padseatd.text import escape_controls


def intercept(
    ledger: Ledger, caller: str, user: UserId, name: str, guide: bool, all_input: bool
) -> None:
    """Replace what the caller keeps from games. With nothing kept, another client may."""
    present = ledger.state.interception
    if not (guide or all_input):
        if present and present.holder == caller:
            end(ledger, "it asked for that")
        return
    require_text("name", name)
    if present and present.holder != caller:
        raise errors.InterceptionBusy(f"'{escape_controls(present.name)}' intercepts input")
    if (wanted := Interception(name, caller, user, guide, all_input)) != present:
        ledger.state.interception = wanted
        reason = f"'{escape_controls(name)}' takes {'all input' if all_input else 'Guide'}"
        ledger.emit(events.InterceptionChanged(), None, reason)


def end(ledger: Ledger, reason: str) -> None:
    if present := ledger.state.interception:
        ledger.state.interception = None
        reason = f"'{escape_controls(present.name)}' intercepts no more: {reason}"
        ledger.emit(events.InterceptionChanged(), None, reason)
