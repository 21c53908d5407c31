"""Who leads: the first to join, until they cannot."""

from padseatd.roster import events
from padseatd.roster.ledger import Ledger


def settle(ledger: Ledger) -> None:
    state, now = ledger.state, ledger.now.awake
    lead = next((player for player in state.players if player.id == state.lead), None)
    if lead and ledger.is_playing(lead):
        state.lead_deadline = None
        return
    if lead and not lead.dropped_out:
        if state.lead_deadline is None:
            state.lead_deadline = now + ledger.settings.lead_grace
        if now < state.lead_deadline:
            return
    heir = next((player for player in ledger.players if ledger.is_playing(player)), None)
    # An absent lead with no heir stays lead; one who has left does not.
    if heir is None and (lead or not state.lead):
        return
    if lead is None:
        reason = "the lead left" if state.lead else "the first available player leads"
    else:
        reason = "the lead dropped out" if lead.dropped_out else "the lead did not return in time"
    state.lead, state.lead_deadline = heir.id if heir else "", None
    ledger.emit(events.LeadChanged(), heir, reason)
