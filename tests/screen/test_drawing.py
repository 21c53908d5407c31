"""What every page must be like to be read from a sofa, at each size of television."""

from itertools import combinations

import pygame
import pytest

from padseatd.cli.screen.drawing import fonts
from padseatd.cli.screen.drawing.pad_shapes import SHAPES
from padseatd.cli.screen.overview import name_of
from padseatd.cli.screen.page import Card, Page
from padseatd.client import Button, PadState
from tests.screen.scenes import ODD_NAMES, all_scenes, canvas_of, picture_of, start_pygame

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", autouse=True)
def display():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SDL_VIDEODRIVER", "dummy")
        start_pygame()
        yield


@pytest.fixture(scope="module")
def scenes():
    return all_scenes()


def pixels(surface):
    return pygame.image.tobytes(surface, "RGB")


@pytest.mark.parametrize("height", [720, 1080, 2160])
def test_text_is_large_whole_and_clear_of_the_edges_and_of_other_text(scenes, height, monkeypatch):
    written, render = {}, fonts.render

    def spy(text, size, *style):
        written[surface := render(text, size, *style)] = (text, size)
        return surface

    monkeypatch.setattr(fonts, "render", spy)
    safe = pygame.Rect(0, 0, height * 16 // 9, height).inflate(-height * 0.16, -height * 0.08)
    for name, scene in scenes.items():
        names = [own.name for own in (*scene[0].cards, *scene[0].chips)]
        lines = []
        for surface, x, y in canvas_of(scene, height).sprites:
            inked = surface.get_bounding_rect().move(x, y)
            assert safe.contains(inked), (name, written.get(surface))
            if surface in written:
                text, size = written[surface]
                assert size >= height / 39, (name, text)
                is_a_name = any(own.startswith(text[:-1]) for own in names)
                assert text[-1] != "…" or is_a_name or text == scene[0].headline, (name, text)
                lines.append((text, inked))
        assert [
            (a, b) for (a, one), (b, other) in combinations(lines, 2) if one.colliderect(other)
        ] == []


def test_painting_only_the_changes_gives_the_same_picture(scenes):
    shown, earlier = pygame.Surface((1280, 720)), None
    for name, scene in scenes.items():
        canvas = canvas_of(scene, 720)
        canvas.paint(shown, earlier)
        assert pixels(shown) == pixels(picture_of(scene, 720)), name
        earlier = canvas.sprites
        assert canvas_of(scene, 720).paint(shown, earlier) == []


@pytest.mark.parametrize("pad_type", SHAPES)
def test_a_press_shows_without_colour(pad_type):
    page = Page("", cards=(Card(1, pad_type, presser=1),))
    states = [PadState(1, buttons=buttons) for buttons in (Button(0), Button.SOUTH, Button.NORTH)]
    greys = {pixels(pygame.transform.grayscale(picture_of((page, {1: s}), 360))) for s in states}
    assert len(greys) == len(states)


@pytest.mark.parametrize("name", [*ODD_NAMES, "", "\x00\n\u200b", "\u0301", "🎮", "\udc80", "ก ข"])
def test_any_name_stays_on_its_card(name):
    assert name_of(name).isprintable()
    pages = [Page("", cards=(Card(1, "generic", own),)) for own in ("", name_of(name))]
    card, *_ = (without := canvas_of((pages[0], {}), 720).sprites)
    text = set(canvas_of((pages[1], {}), 720).sprites) - set(without)
    assert all(card.rect.contains(sprite.rect) for sprite in text)
