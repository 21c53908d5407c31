"""`Numbering`, on a model of how the kernel hands out numbers."""

import random
from itertools import count

import pytest

from padseatd.outputs import numbering
from padseatd.outputs.numbering import Numbering


class Kernel:
    def __init__(self, folder):
        self.folder, self.inputs = folder, count(1)

    def create(self, fd, description):
        return Device(self, takes_js=bool(description.ranges))

    def add_node(self, kind, static):
        names = {path.name for path in self.folder.iterdir()}
        number = next((n for n in range(static) if f"{kind}{n}" not in names), None)
        if number is None:
            number = next(n for n in count(256) if not {f"js{n}", f"event{n}"} & names)
        (self.folder / f"{kind}{number}").touch()
        return number


class Device:
    fd = -1

    def __init__(self, kernel, takes_js=True):
        self.folder, self.syspath = kernel.folder, kernel.folder / f"input{next(kernel.inputs)}"
        self.event = kernel.add_node("event", 32)
        self.js = kernel.add_node("js", 16) if takes_js else None
        self.names = [f"event{self.event}", *([f"js{self.js}"] if takes_js else [])]
        self.nodes = [f"{self.syspath}/{name}" for name in self.names]

    def destroy(self):
        for name in self.names:
            (self.folder / name).unlink()


class Row:
    """Makes pads as `VirtualPads` does."""

    def __init__(self, kernel, reserves=True):
        self.kernel, self.pads = kernel, []
        self.numbering = Numbering(lambda path: -1, reserves)

    def grow(self, meanwhile=lambda: None):
        if self.pads:
            self.numbering.prepare_pad(len(self.pads) + 1, self.pads[-1].nodes)
        else:
            self.numbering.prepare_first_pad()
        meanwhile()
        self.pads.append(Device(self.kernel))
        self._reserve()

    def shrink(self):
        self.pads.pop().destroy()
        self._reserve()

    def make_again(self, seat, meanwhile):
        self.numbering.prepare_gap(self.pads[seat - 1].nodes)
        self.pads[seat - 1].destroy()
        self.pads[seat - 1] = None
        self._reserve()
        meanwhile()
        self.numbering.prepare_pad(seat, self.pads[seat - 2].nodes if seat > 1 else [])
        self.pads[seat - 1] = Device(self.kernel)
        self._reserve()

    def _reserve(self):
        pads = {seat: pad.nodes for seat, pad in enumerate(self.pads, 1) if pad}
        self.numbering.reserve(8 if pads else 0, pads)
        self.numbering.release_fillers()

    def check_order(self, as_text=True):
        for numbers in ([pad.js for pad in self.pads], [pad.event for pad in self.pads]):
            assert numbers == sorted(numbers)
        assert not as_text or numbers == sorted(numbers, key=str)


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    kernel = Kernel(tmp_path)
    monkeypatch.setattr(numbering, "INPUT_CLASS", tmp_path)
    monkeypatch.setattr(numbering, "Uinput", kernel)
    return kernel


def real_pad(kernel):
    """A DualSense: the pad, its sensors and its touchpad."""
    return [Device(kernel), Device(kernel), Device(kernel, takes_js=False)]


@pytest.mark.parametrize("others", [0, 5, 20, 25, 40])
def test_seats_that_come_singly_sort_by_number_and_as_text(kernel, others):
    for _ in range(others):
        Device(kernel, takes_js=False)
    row, earlier = Row(kernel), []
    for _ in range(8):
        arrived = real_pad(kernel)
        for device in earlier:
            device.destroy()
        earlier = arrived
        row.grow()
    row.check_order()
    assert [pad.js for pad in row.pads[:4]] == [2, 3, 4, 5]


@pytest.mark.parametrize("reserves", [True, False])
@pytest.mark.parametrize("seed", range(5))
def test_the_numbers_rise_whatever_comes_and_goes(kernel, seed, reserves):
    chance, row = random.Random(seed), Row(kernel, reserves)
    others = [Device(kernel, takes_js=False) for _ in range(6 * seed)]
    for _ in range(40):
        if others and chance.random() < 0.6:
            others.pop(chance.randrange(len(others))).destroy()
        elif len(others) < 30:
            others += real_pad(kernel)
        if len(row.pads) < 8 and chance.random() < 0.6:
            row.grow()
        elif row.pads:
            row.shrink()
        row.check_order(as_text=False)
        assert reserves or not row.numbering.placeholders


@pytest.mark.parametrize("seat", [2, 3, 4, 5])
def test_a_real_pad_that_takes_a_seats_numbers_costs_the_later_seats_no_order(kernel, seat):
    row = Row(kernel)
    for number in range(1, 9):
        row.grow(meanwhile=lambda number=number: number == seat and real_pad(kernel))
    row.check_order()


@pytest.mark.parametrize("seat", [1, 2, 5])
def test_a_gap_in_the_row_keeps_its_numbers(kernel, seat):
    row, earlier = Row(kernel), real_pad(kernel)
    for _ in range(6):
        row.grow()
    for device in earlier:
        device.destroy()
    names = [pad.names for pad in row.pads]
    row.make_again(seat, meanwhile=lambda: [real_pad(kernel) for _ in range(2)])
    assert [pad.names for pad in row.pads] == names


def test_a_pad_that_is_made_again_has_its_old_numbers_and_the_last_leaves_nothing(kernel):
    row = Row(kernel)
    for _ in range(3):
        row.grow()
    names = row.pads[-1].names
    row.shrink()
    real = real_pad(kernel)
    row.grow()
    assert row.pads[-1].names == names
    while row.pads:
        row.shrink()
    assert {p.name for p in kernel.folder.iterdir()} == {n for d in real for n in d.names}


def test_sensors_come_after_every_seat(kernel):
    gap, row = real_pad(kernel), Row(kernel)
    row.grow()
    gap[0].destroy()
    row.numbering.prepare_sensors(row.pads[-1].nodes)
    assert Device(kernel).event > max(d.event for d in row.numbering.placeholders.values())
