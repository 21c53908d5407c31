"""The derived table, and the script that makes it."""

import subprocess
import sys
from pathlib import Path

from padseatd.devices.layouts import known_pads, sdl_mapping
from tests.devices.bench import Bench
from tests.devices.catalogue import changed, device

ROOT = Path(__file__).parents[2]
GUID = "03000000341200007856000001000000"
HEADER = f"""#ifdef SDL_JOYSTICK_DINPUT
    "{GUID},On Windows,a:b3,",
#endif
#if defined(SDL_JOYSTICK_LINUX) || defined(SDL_PLATFORM_OPENBSD)
    "{GUID},By labels,a:b0,hint:SDL_GAMECONTROLLER_USE_BUTTON_LABELS:=1,", /* A remark. */
#endif
"""


def test_the_script_makes_a_table_of_linux_lines_by_position_and_fullest_first(
    tmp_path, monkeypatch
):
    (tmp_path / "db.h").write_text(HEADER)
    (tmp_path / "db.txt").write_text(f"{GUID},Fuller,a:b0,-leftx:b1,platform:Linux,\n")
    sources = [f"SDL={tmp_path}/db.h", f"community={tmp_path}/db.txt"]
    made = subprocess.check_output([sys.executable, ROOT / "scripts/derive-pads", *sources])
    monkeypatch.setattr(known_pads, "_text", made.decode)
    node = device("Acme", keys="288-291")
    layouts = list(known_pads.layouts_for(node.description))
    assert [(layout.name, Bench(node, layout).tap(288)) for layout in layouts] == [
        ("community: Fuller", {"south": True}),
        ("SDL: By labels", {"east": True}),
    ]
    assert Bench(node, layouts[0]).tap(289) == {"left_x": -32768}
    assert not known_pads.knows(changed(node, product=1).description)


def test_every_wiring_of_the_table_is_a_sound_mapping():
    wirings = [line.split()[0] for line in known_pads._text().splitlines() if line[:1] == "w"]
    assert len(wirings) > 300
    for fields in map(known_pads._fields, wirings):
        assert sdl_mapping.parse(f"{GUID},Pad,{fields}").fields == fields
