"""check-config, install and uninstall under a root, and the manuals that they carry."""

import os
import subprocess
import sys
import tomllib

import pytest

from padseatd.cli import manuals, parser
from padseatd.install import program

AUDITED = """import os, sys
from padseatd.cli.main import main
def hook(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    changes = ("os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.symlink", "subprocess.Popen")
    if (writes or event in changes) and not isinstance(arguments[0], int):
        print(arguments[0], file=sys.stderr)
sys.addaudithook(hook)
main()"""


@pytest.fixture(autouse=True)
def _keep_umask():
    earlier = os.umask(0o022)
    yield
    os.umask(earlier)


def tree(root):
    return {str(p.relative_to(root)): p.read_bytes() for p in root.rglob("*") if p.is_file()}


def test_check_config_accepts_the_example_and_names_faults(ctl, tmp_path):
    assert "is valid" in ctl("check-config", program.shipped("config") / "config.example.toml").out
    (path := tmp_path / "config.toml").write_text("[reclaim]\npolcy = 'manual'")
    result = ctl("check-config", path)
    assert result.status == 1
    assert "reclaim.polcy: unknown key; did you mean 'policy'?" in result.err
    assert ctl("check-config", tmp_path / "absent").status == 1


def test_check_config_warns_of_a_bad_mapping_line(ctl, tmp_path):
    (path := tmp_path / "config.toml").touch()
    (tmp_path / "gamecontrollerdb.txt").write_text("# mine\nnonsense\n")
    result = ctl("check-config", path)
    assert result.status == 0 and "line 2 is skipped" in result.err


def test_install_and_uninstall_can_be_repeated_and_keep_the_config(ctl, tmp_path):
    (config := tmp_path / "etc/padseatd/config.toml").parent.mkdir(parents=True)
    config.write_text("seats = 2")
    assert ctl("install", "--root", tmp_path).status == 0
    installed = tree(tmp_path)
    assert {"etc/udev/rules.d/72-padseatd.rules", *manuals.files()} < set(installed)
    assert sys.executable.encode() in installed["etc/systemd/system/padseatd.service"]
    assert ctl("install", "--root", tmp_path).status == 0
    assert tree(tmp_path) == installed
    for _ in range(2):
        assert ctl("uninstall", "--root", tmp_path).status == 0
        assert tree(tmp_path) == {"etc/padseatd/config.toml": b"seats = 2"}


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_with_a_root_nothing_else_is_written_or_run(ctl, tmp_path, command):
    ctl("install", "--root", tmp_path)
    line = [sys.executable, "-B", "-c", AUDITED, command, "--root", tmp_path]
    touched = subprocess.run(line, capture_output=True, text=True, check=True).stderr.splitlines()
    assert len(touched) > 10
    assert [path for path in touched if not path.startswith(f"{tmp_path}/")] == []


def rendered(page):
    text = manuals.files()[f"usr/local/share/man/{page}"]
    environment = os.environ | {"MANWIDTH": "80", "LC_ALL": "C.UTF-8"}
    command = ["man", "--warnings=w", "-l", "-"]
    result = subprocess.run(command, input=text, env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return " ".join(result.stdout.split())


def test_the_command_pages_hold_every_command_and_option():
    page = rendered("man1/padseatctl.1")
    for name, command in parser.commands_of(parser.build()).items():
        assert f" {name} " in page and " ".join(command.description.split()) in page
    assert "map [DEVICE] [--print]" in page
    assert "[--config FILE] [--bus BUS] [--demo] [--stay]" in rendered("man8/padseatd.8")


def test_the_config_page_holds_every_line_of_the_example():
    page = rendered("man5/padseatd.conf.5")
    example = (program.shipped("config") / "config.example.toml").read_text()
    assert tomllib.loads(example)["seats"] == 4
    for line in example.partition("\n\n")[2].replace("`", "'").splitlines():
        assert " ".join(line.lstrip("#").split()) in page


@pytest.mark.parametrize(
    ("words", "offered"), [("dr", "drop-out"), ("map --p", "--print"), ("completion z", "zsh")]
)
def test_bash_completes_commands_and_options(ctl, words, offered):
    probe = f"COMP_WORDS=(padseatctl {words}); COMP_CWORD={len(words.split())}; _shtab_padseatctl"
    script = f"{ctl('completion', 'bash').out}\n{probe}\necho ${{COMPREPLY[@]}}"
    result = subprocess.run(["bash"], input=script, capture_output=True, text=True)
    assert result.stdout.split() == [offered]


def test_zsh_and_fish_have_completions(ctl):
    assert ctl("completion", "zsh").out.startswith("#compdef padseatctl")
    assert "complete -c padseatctl" in ctl("completion", "fish").out
