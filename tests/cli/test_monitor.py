"""padseatctl monitor, in 80x24, against the real daemon."""

import asyncio
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

import pytest
from textual.errors import NoWidget
from textual.strip import Strip

from padseatd import errors
from padseatd.cli.monitor import feed
from padseatd.cli.monitor.app import Monitor
from padseatd.cli.monitor.widgets import Card
from padseatd.client import Axis, Button, Client
from padseatd.devices.hardware.models import MODELS
from tests.cli.running import seated
from tests.waiting import DEADLINE

pytestmark = pytest.mark.slow


class Viewer:
    def __init__(self, pilot, client):
        self.app, self.press, self.pilot, self.client = pilot.app, pilot.press, pilot, client

    @property
    def strips(self):
        """The screen's lines, with each widget painted over its parent."""
        screen = self.app.screen
        lines = screen.render_lines(screen.region)
        for widget in screen.walk_children():
            with suppress(NoWidget):
                place = screen.find_widget(widget)
                area = place.visible_region
                own = widget.render_lines(area.translate(-place.region.offset)) if area else []
                for y, line in enumerate(own, area.y):
                    lines[y] = Strip.join(
                        [lines[y].crop(0, area.x), line, lines[y].crop(area.right)]
                    )
        return lines

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.strips).replace("\xa0", " ")

    def card(self, seat):
        x, y, width, height = self.app.query_one(f"#seat{seat}").region
        return [line[x : x + width] for line in self.text.splitlines()[y : y + height]]

    @property
    def pressed(self):
        segments = (s for strip in self.strips for s in strip)
        return [segment.text for segment in segments if segment.style and segment.style.reverse]

    async def until(self, condition):
        deadline = asyncio.get_running_loop().time() + DEADLINE / 2
        while not condition():
            assert asyncio.get_running_loop().time() < deadline, f"never happened:\n{self.text}"
            await asyncio.sleep(0.02)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.text for text in texts))


@asynccontextmanager
async def viewing(daemon, client_type=Client):
    async with client_type(daemon.address) as client, Monitor(client).run_test() as pilot:
        yield Viewer(pilot, client)


async def test_every_number_of_seats_fits_beside_the_lists(daemon):
    seated(daemon, "dualsense", battery=80)
    daemon.plug()
    async with viewing(daemon) as viewer:
        for count in (8, 1, 2, 3, 5, 6, 7, 4):
            daemon.configure(f"seats = {count}")
            await viewer.sees(f"1 of {count} seats", "1 connected", "★ lead 80%", "q quit")
            await viewer.until(lambda n=count: viewer.text.count("empty") == n - 1)
            await viewer.sees("X-Box 360 pad", "SettingsChanged")
            card = "\n".join(viewer.card(1))
            assert "DualSense Wire" in card and card.count("●") == 2 and "▼" in card


async def test_sticks_and_buttons_move(daemon):
    pad = seated(daemon)
    async with viewing(daemon) as viewer:
        await viewer.until(lambda: "●" in viewer.text and viewer.card(1)[4].count("●") == 2)
        middle = viewer.card(1)[4].index("●")
        pad.move(Axis.LEFT_X, 1)
        pad.move(Axis.LEFT_Y, -1)
        pad.move(Axis.RIGHT_TRIGGER, 1)
        pad.press(Button.WEST | Button.DPAD_UP)
        await viewer.until(lambda: viewer.pressed == ["▲", "W"])
        assert viewer.card(1)[3].index("●") == middle + 1 and "RB █" in viewer.card(1)[2]
        pad.release(Button.WEST | Button.DPAD_UP)
        await viewer.until(lambda: viewer.pressed == [])


async def test_a_waiting_pad_is_told_what_to_press_and_events_have_reasons(daemon):
    pads = [seated(daemon), seated(daemon)]
    async with viewing(daemon) as viewer:
        pads[0].unplug()
        daemon.plug()
        await viewer.sees("1 lost", "DeviceLost", "press South or Start to reclaim seat 1")
        pads[1].unplug()
        daemon.plug().tap(Button.SOUTH)
        await viewer.sees("JoinRefused", "it could be the lost pad of seat 1 or 2", "d-pad right")


async def test_it_shows_the_selected_seats_spares_and_why_a_pad_is_left_alone(daemon):
    xbox = MODELS["xbox360"]
    seated(daemon), seated(daemon, "snes")
    daemon.plug(replace(xbox, description=replace(xbox.description, name="Dance Mat")))
    async with viewing(daemon) as viewer:
        await viewer.sees("dance mats are left alone")
        assert "spare" not in viewer.text
        await viewer.press("2")
        await viewer.sees("Seat 2's spare buttons: spare6=BTN_BASE spare7=BTN_BASE2")


async def test_the_advice_follows_the_configured_join_buttons(daemon):
    daemon.plug()
    async with viewing(daemon) as viewer:
        daemon.configure('[gestures]\njoin = "left_shoulder"')
        await viewer.sees("press Left shoulder to take seat 1")
        daemon.configure("[gestures]\njoin = []")
        await viewer.sees("assign it to take seat 1")


async def test_a_long_list_of_waiting_pads_can_be_paged(daemon):
    daemon.configure("seats = 8")
    last = [daemon.plug() for _ in range(6)][-1]
    async with viewing(daemon) as viewer:
        await viewer.sees("press South or Start to take seat 1")
        # The rows are drawn a moment before the list has measured them.
        await viewer.until(lambda: viewer.app.query_one("#waiting-list").max_scroll_y == 2)
        assert f" {last.id} " not in viewer.text
        await viewer.press("pagedown")
        await viewer.sees(f" {last.id} ")


async def test_keys_swap_assign_drop_out_identify_and_free(daemon):
    first, second = seated(daemon), daemon.plug("dualsense")
    async with viewing(daemon) as viewer:

        async def leads_to(keys, *devices):
            await viewer.press(*keys)
            await viewer.until(
                lambda: [s.device for s in viewer.client.snapshot.seats] == [*devices]
            )

        await leads_to(["right", "a", "enter"], first.id, second.id, None, None)
        await leads_to("1s4", None, second.id, None, first.id)
        await viewer.press("2", "d")
        await viewer.sees("2 dropped out", "d rejoin")
        await viewer.press("d", "f", "escape", "i")
        await viewer.sees("2 connected", "seat 2's pad is signalling")
        await leads_to("fy", None, None, None, first.id)
        await viewer.press("d")
        await viewer.until(lambda: "seat 2" in viewer.text.splitlines()[-2])
        await viewer.press("q")
    assert viewer.app.return_code == 0


async def test_a_seat_that_changed_during_the_question_is_not_freed(daemon):
    seated(daemon), seated(daemon)
    async with viewing(daemon) as viewer:
        await viewer.press("f")
        await viewer.client.swap(1, 2)
        await viewer.press("y")
        await viewer.sees("seat 1 has changed meanwhile")
    assert len(daemon.snapshot.players) == 2


async def test_outside_text_is_never_markup(daemon):
    xbox, name = MODELS["xbox360"], "[b]x[/][/]\x1b:cat:"
    model = replace(xbox, description=replace(xbox.description, name=name))
    shown = r"[b]x[/][/]\x1b"
    async with viewing(daemon) as viewer:
        pad = seated(daemon, model)
        daemon.plug(model)
        await viewer.client.open_session("[@click=app.quit]go[/]")
        await viewer.sees("[@click=app.quit]go[/]", f"{shown}:cat:  press South or Start")
        assert shown in viewer.card(1)[1]
        await viewer.press("a")
        await viewer.until(lambda: viewer.app.screen.query("OptionList"))
        assert shown in str(viewer.app.screen.query_one("OptionList").options[0].prompt)
        await viewer.press("escape")
        pad.unplug()
        await viewer.sees("1 lost")
        assert "\x1b" not in viewer.text


async def test_it_outlives_a_restart_of_the_daemon(daemon):
    seated(daemon, "dualsense", serial="a8:c9:fb:00:00:03")
    async with viewing(daemon) as viewer:
        daemon.kill()
        await viewer.sees("is not running; waiting")
        await viewer.press("i")
        await viewer.until(lambda: "not running" in viewer.text.splitlines()[-2])
        await asyncio.to_thread(daemon.start)
        await viewer.sees("1 lost", "Resynced")
        daemon.plug("dualsense", serial="a8:c9:fb:00:00:03").press(Button.NORTH)
        await viewer.until(lambda: viewer.pressed == ["N"])


async def test_without_leave_to_read_input_the_rest_still_shows(daemon, monkeypatch):
    class Inactive(Client):
        allowed = False

        async def open_input_socket(self, seat):
            if not self.allowed:
                raise errors.NotAuthorized("only root and the active local user may do this")
            return await super().open_input_socket(seat)

    monkeypatch.setattr(feed, "RETRY_REFUSED", 0.05)
    async with viewing(daemon, Inactive) as viewer:
        seated(daemon, battery=40)
        await viewer.sees("input is shown to the active user only", "40%", "PlayerJoined")
        assert "●" not in viewer.text
        viewer.client.allowed = True
        await viewer.sees("●")


async def test_only_what_changed_is_drawn(daemon, monkeypatch):
    still, moving = seated(daemon), seated(daemon)
    async with viewing(daemon) as viewer:
        await viewer.until(lambda: viewer.text.count("●") == 4)
        await viewer.pilot.pause()
        drawn, render = [], Card.render
        monkeypatch.setattr(Card, "render", lambda card: drawn.append(card.id) or render(card))
        for position in (0.02, 0.05, -0.03):
            still.move(Axis.LEFT_X, position)
        moving.press(Button.EAST)
        await viewer.until(lambda: viewer.pressed == ["E"])
        assert set(drawn) == {"seat2"}


async def test_no_color_leaves_the_terminals_own_colours(daemon, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    seated(daemon).press(Button.EAST)
    async with viewing(daemon) as viewer:
        await viewer.until(lambda: viewer.pressed == ["E"])
        styles = [s.style for line in viewer.strips for s in line]
        colours = [c for style in styles if style for c in (style.color, style.bgcolor) if c]
        assert [colour for colour in colours if not colour.is_default] == []


@pytest.mark.parametrize("size", [(20, 5), (200, 60)])
async def test_any_size_of_terminal_will_do(daemon, size):
    seated(daemon)
    async with viewing(daemon) as viewer:
        await viewer.pilot.resize_terminal(*size)
        await viewer.sees("1 connected")


def test_without_a_terminal_it_points_to_events(daemon, ctl):
    status, _, err = ctl("monitor")
    assert status == 1 and "'padseatctl events'" in err
