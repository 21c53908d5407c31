"""Coin Dash: the first to ten coins wins. Needs pygame-ce. See docs/games.md."""

import asyncio
import random
from collections.abc import Coroutine
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import pygame
from pygame import Color, Rect, Vector2

from padseatd.client import Button, Frame, FrameClient, Seat, Session, errors

SIZE = (960, 600)
ARENA = Rect(24, 112, 912, 440)
GOAL, SPEED, RADIUS = 10, 320, 22
NIGHT, FLOOR, LINE = "#12141f", "#1d2133", "#2b3049"
INK, DIM, GOLD = "#f2f3f8", "#9299b7", "#ffd25e"
COLOURS = ["#5aa9ff", "#ff6f7d", "#5fdc9a", "#c792ff"]


@dataclass
class Runner:
    position: Vector2
    score: int = 0


class Game:
    def __init__(self, seats: FrameClient) -> None:
        self.seats = seats
        self.frame: Frame = seats.poll()
        self.session: Session | None = None
        self.runners: dict[str, Runner] = {}  # By player id, which outlasts any pad.
        self.coins = [random_spot() for _ in range(7)]
        self.notice = ""
        self._call: Future[None] | None = None

    @property
    def running(self) -> bool:
        state = self.frame.snapshot.session
        return bool(self.session and state and state.phase == "running")

    @property
    def join(self) -> str:
        return spelled(self.frame.snapshot.gestures.join[:1]) or "Join"

    @property
    def missing(self) -> list[Seat]:
        """Those to wait for. Whoever dropped out chose to, so the game goes on without them."""
        return [s for s in self.frame.snapshot.players if not s.available and not s.dropped_out]

    def update(self, seconds: float) -> None:
        # Look before polling, so that the frame has the effect of a call that is done.
        busy = self._call and not self._call.done()
        self.frame = frame = self.seats.poll()
        for event in frame.events:
            if event.event in ("JoinRefused", "BatteryLow"):
                self.notice = event.reason
            elif event.event in ("PlayerJoined", "DeviceRegained"):
                self.notice = ""
        players = frame.snapshot.players
        self.runners = {
            s.player: self.runners.get(s.player) or Runner(random_spot())
            for s in players
            if s.player
        }
        if not frame.connected or busy:
            return
        if self.session is None or self.session.state is None:
            self._ask(self._open())
        elif self.missing:
            # A pad may never return, so the others can go on without it.
            if any(Button.NORTH in pad.pressed for pad in frame.pads.values()):
                self.seats.submit(self.seats.client.drop_out(self.missing[0].seat))
        elif self.running:
            self._play(self.session, seconds)
        elif frame.snapshot.lead and Button.START in frame.pads[frame.snapshot.lead].pressed:
            self.runners, self.notice = {}, ""
            self._ask(self._start(self.session))

    def leave(self) -> None:
        """Without this, the next game would have to wait until our grace time is over."""
        with suppress(errors.PadseatError):
            if self.session:
                self.seats.submit(self.session.detach()).result()

    def _play(self, session: Session, seconds: float) -> None:
        for seat in self.frame.snapshot.players:
            if not seat.player or not seat.available:
                continue
            runner, pad = self.runners[seat.player], self.frame.pads[seat.seat]
            x = (Button.DPAD_RIGHT in pad.held) - (Button.DPAD_LEFT in pad.held)
            y = (Button.DPAD_DOWN in pad.held) - (Button.DPAD_UP in pad.held)
            push = Vector2(x, y).normalize() if x or y else Vector2(pad.state.left_stick)
            x_to, y_to = runner.position + push * SPEED * seconds
            runner.position.x = min(max(x_to, ARENA.left + RADIUS), ARENA.right - RADIUS)
            runner.position.y = min(max(y_to, ARENA.top + RADIUS), ARENA.bottom - RADIUS)
            for coin in self.coins:
                if coin.distance_to(runner.position) < RADIUS + 10:
                    coin.update(random_spot())
                    runner.score += 1
                    self.seats.submit(self.seats.client.rumble(seat.seat, 0.2, 0.7, 0.12))
            if runner.score >= GOAL:
                self.notice = f"Player {seat.seat} wins!"
                self._ask(session.release())
                return

    async def _open(self) -> None:
        self.session = await self.seats.client.open_session(
            "Coin Dash",
            keyboard=True,
            hot_join=True,
            drop_out_on_leave=True,
            keep_when_empty=True,
            mute_virtual_pads=True,
            expire_after=120,
        )
        self.notice = ""

    async def _start(self, session: Session) -> None:
        await session.prepare()
        await session.activate()  # A bigger game would load its level between the two.

    def _ask(self, call: Coroutine[Any, Any, None]) -> None:
        """Run a call without holding up the frame. A refusal is worded for the screen."""

        async def guarded() -> None:
            try:
                await call
            except errors.PadseatError as error:
                self.notice = str(error)
                await asyncio.sleep(0.5)  # Do not ask again in every frame.

        self._call = self.seats.submit(guarded())


def random_spot() -> Vector2:
    room = ARENA.inflate(-100, -100)
    return Vector2(random.uniform(room.left, room.right), random.uniform(room.top, room.bottom))


def colour_of(seat: Seat) -> str:
    return COLOURS[(seat.seat - 1) % len(COLOURS)]


def spelled(buttons: list[str]) -> str:
    return " + ".join(buttons).replace("_", " ").title()


def status_of(seat: Seat, join: str) -> str:
    if seat.dropped_out:
        return f"Out. {join} rejoins"
    if seat.available:
        return f"Keyboard, {seat.key_set} half" if seat.key_set else seat.device_name or ""
    return "Pad disconnected" if seat.player else f"Press {join} to join"


def banner_of(game: Game) -> tuple[str, str, str] | None:
    if not game.frame.connected:
        return "padseatd is not running", "Start it, and the game will go on by itself.", INK
    if game.session is None:
        return "Waiting for the seats", "padseatd has not given this game a session yet.", INK
    if game.missing:
        seat = game.missing[0]
        hint = f"{seat.return_hint or seat.problem or 'Its pad is not heard'}."
        return f"Reconnect player {seat.seat}", hint, colour_of(seat)
    if not game.running:
        lead = game.frame.snapshot.lead
        invitation = f"Press {game.join} or Space to join."
        hint = f"Player {lead}: press Start to play." if lead else invitation
        return "Coin Dash", hint, GOLD
    return None


def way_on(game: Game) -> str:
    """What the others can do while a pad is missing."""
    if not game.frame.connected or not game.missing:
        return ""
    seconds = game.missing[0].expires_in
    kept = "" if seconds is None else f"The seat is kept for {seconds:.0f} s. "
    return f"{kept}Press North to play on without it."


@lru_cache
def label(text: str, size: int, colour: str) -> pygame.Surface:
    """Drawn large and scaled down, like `panel`, for even letters and smooth corners."""
    large = pygame.Font(None, size * 4).render(text, True, colour)
    return pygame.transform.smoothscale_by(large, 1 / 4)


@lru_cache
def panel(size: tuple[int, int], fill: str, edge: str) -> pygame.Surface:
    large = pygame.Surface(Vector2(size) * 4, pygame.SRCALPHA)
    pygame.draw.rect(large, edge, large.get_rect(), border_radius=56)
    pygame.draw.rect(large, fill, large.get_rect().inflate(-16, -16), border_radius=48)
    return pygame.transform.smoothscale(large, size)


def write(screen: pygame.Surface, text: str, size: int, colour: str, **place: Any) -> None:
    image = label(text, size, colour)
    screen.blit(image, image.get_rect(**place))


def draw_card(
    screen: pygame.Surface, seat: Seat, card: Rect, runner: Runner | None, join: str
) -> None:
    colour = colour_of(seat) if seat.player else DIM
    screen.blit(panel(card.size, FLOOR, colour if seat.available else LINE), card)
    inside = card.inflate(-28, -28)
    screen.set_clip(inside.inflate(0, 8))
    write(screen, f"Player {seat.seat}", 30, colour, topleft=inside.topleft)
    write(screen, status_of(seat, join), 18, DIM, bottomleft=inside.bottomleft)
    if runner:
        write(screen, str(runner.score), 34, GOLD, topright=inside.topright)
    screen.set_clip(None)


def draw(screen: pygame.Surface, game: Game) -> None:
    screen.fill(NIGHT)
    screen.blit(panel(ARENA.size, FLOOR, LINE), ARENA)
    for x in range(ARENA.left + 36, ARENA.right, 40):
        for y in range(ARENA.top + 20, ARENA.bottom, 40):
            pygame.draw.circle(screen, LINE, (x, y), 2)
    for coin in game.coins if game.running else ():
        pygame.draw.aacircle(screen, GOLD, coin, 11)
        pygame.draw.aacircle(screen, Color(GOLD).lerp(NIGHT, 0.35), coin, 7, 2)
    for seat in game.frame.snapshot.seats:
        width = (ARENA.width + 12) // len(game.frame.snapshot.seats)
        card = Rect(ARENA.left + width * (seat.seat - 1), 22, width - 12, 74)
        runner = game.runners.get(seat.player or "")
        draw_card(screen, seat, card, runner, game.join)
        if runner and game.running and not seat.dropped_out:
            colour, ring = colour_of(seat), 0 if seat.available else 3
            pygame.draw.aacircle(
                screen, Color(colour).lerp(FLOOR, 0.8), runner.position, RADIUS + 7
            )
            pygame.draw.aacircle(screen, colour, runner.position, RADIUS, ring)
            write(screen, str(seat.seat), 32, colour if ring else NIGHT, center=runner.position)
    if banner := banner_of(game):
        title, hint, colour = banner
        width = max(580, label(hint, 24, INK).get_width() + 60)
        box = Rect(0, 0, width, 150).move_to(center=ARENA.center)
        screen.blit(panel(box.size, NIGHT, colour), box)
        write(screen, title, 60, colour, center=(box.centerx, box.top + 56))
        write(screen, hint, 24, INK, center=(box.centerx, box.top + 108))
    leave = spelled(game.frame.snapshot.gestures.leave)
    rules = f"First to {GOAL} coins wins." + (f" Hold {leave} to drop out." if leave else "")
    notice = way_on(game) or game.notice
    write(screen, notice or rules, 22, GOLD if notice else DIM, center=(ARENA.centerx, 577))


def main() -> None:
    pygame.display.init()
    pygame.font.init()
    pygame.display.set_caption("Coin Dash")
    screen, clock = pygame.display.set_mode(SIZE), pygame.Clock()
    with FrameClient(wait=True) as seats:
        game = Game(seats)
        try:
            while not any(event.type == pygame.QUIT for event in pygame.event.get()):
                game.update(min(clock.tick(60) / 1000, 0.1))
                draw(screen, game)
                pygame.display.flip()
        finally:
            game.leave()


if __name__ == "__main__":
    try:
        main()
    except errors.PadseatError as error:  # Such as NotAuthorized, when started over SSH.
        raise SystemExit(f"Coin Dash: {error}") from None
