"""Change order: everybody presses a button in turn, and only then do the seats change."""

from dataclasses import replace

from padseatd.cli.screen.page import Card, Chip, Page, Presser, Tile
from padseatd.cli.screen.presses import Press
from padseatd.cli.screen.stage import Stage
from padseatd.client import Seat

TITLE = "Change order"


def tile(stage: Stage) -> Tile:
    overview, obstacle = stage.overview, ""
    if lock := overview.lock:
        obstacle = f"{lock}, so the order cannot change until it unlocks them."
    elif not (overview.snapshot.players or any(map(overview.can_join, overview.pads))):
        obstacle = "Nobody has joined yet."
    return Tile(TITLE, "order", "Choose who is player 1, who is player 2, and so on.", obstacle)


async def run(stage: Stage, starter: Presser | None) -> None:
    earlier = _players(stage)
    order: list[str] = []
    waiting: list[str] = []
    while not stage.overview.lock:
        players = _players(stage)
        # The press with which a pad joins, or comes back to its seat, is also its turn.
        order += [
            player
            for player, seat in players.items()
            if player not in order
            and (player not in earlier or (seat.available and seat.device in waiting))
        ]
        waiting = _pads_out_of_play(stage)
        order = [player for player in order if player in players]
        # Without the daemon every seat looks lost, and nobody would seem to be missing.
        if order and stage.client.connected and not _is_anyone_missing(stage, order):
            break
        _show(stage, order)
        press = await stage.next_press() or Press("")
        if press.button == "east":
            await _unseat_newcomers(stage, earlier)
            return
        player = _player_meant(stage, press)
        if player and player not in order:
            order.append(player)
        elif order and (press.button == "start" or press == Press("south")):
            break
    await stage.client.reorder(order)
    stage.tell("Everybody has their new seat.")


def _players(stage: Stage) -> dict[str, Seat]:
    return {seat.player: seat for seat in stage.client.snapshot.seats if seat.player}


def _pads_out_of_play(stage: Stage) -> list[str]:
    overview = stage.overview
    sitting_out = [seat.device for seat in overview.snapshot.players if seat.dropped_out]
    return [pad.id for pad in overview.pads if overview.can_join(pad) or pad.id in sitting_out]


def _is_anyone_missing(stage: Stage, order: list[str]) -> bool:
    overview, players = stage.overview, _players(stage)
    has_to_press = any(seat.device and player not in order for player, seat in players.items())
    return has_to_press or any(map(overview.can_join, overview.pads))


def _player_meant(stage: Stage, press: Press) -> str | None:
    """On the keyboard, a digit stands for the player who now has that seat."""
    seat = stage.overview.seat(int(press.button) if press.button.isdigit() else press.presser)
    return seat.player if seat and not press.by_stick else None


async def _unseat_newcomers(stage: Stage, earlier: dict[str, Seat]) -> None:
    """They stay if a game's session has no other players, because it would end with the last."""
    players, session = _players(stage), stage.client.snapshot.session
    if session and not session.options["keep_when_empty"] and players.keys().isdisjoint(earlier):
        return
    for player, seat in players.items():
        if player not in earlier:
            await stage.client.leave(seat.seat)


def _show(stage: Stage, order: list[str]) -> None:
    overview, players = stage.overview, _players(stage)
    cards = [
        replace(overview.card_of(players[player]), seat=number)
        for number, player in enumerate(order, 1)
    ]
    turn = len(cards) + 1
    for number in range(turn, len(overview.snapshot.seats) + 1):
        is_next = number == turn
        cards.append(Card(number, status="Press a button" if is_next else "", marked=is_next))
    waiting = [overview.card_of(seat) for player, seat in players.items() if player not in order]
    chips = [
        Chip(card.pad_type or "", card.name, f"Now player {card.seat}", card.presser)
        for card in waiting
    ]
    done = [stage.prompt("start", "Done")] if order else []
    by_keyboard = stage.pad_type_in_use == "keyboard"
    page = Page(
        TITLE,
        cards=tuple(cards),
        chips=(*chips, *(chip for chip in overview.chips if chip.presser)),
        headline=f"Who is player {turn}? Press a button on your pad.",
        message="Or type the numbers that the players have now."
        if by_keyboard
        else "Whoever does not press comes last.",
        prompts=(*done, stage.prompt("east", "Cancel")),
    )
    stage.show(page)
