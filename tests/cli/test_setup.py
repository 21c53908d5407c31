"""check-config, install and uninstall under a root, and the manuals that they carry."""

import os
import subprocess
import sys
import tomllib

import pytest
import shtab

from padseatd.cli import manuals, parser
from padseatd.install import host, manifest, program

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
    pages = [f"usr/local/share/{path}" for path in manuals.files()]
    assert {"etc/udev/rules.d/72-padseatd.rules", *pages} < set(installed)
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


def test_with_a_prefix_everything_is_under_it_and_runs_the_given_python(ctl, tmp_path):
    where = ("--root", tmp_path, "--prefix", "/usr")
    assert ctl("install", *where, "--python", "/usr/bin/python3").status == 0
    installed = tree(tmp_path)
    assert {path.split("/")[1] for path in installed} == {"bin", "lib", "share"}
    assert [path.name for path in tmp_path.iterdir()] == ["usr"]
    assert not any(
        sys.prefix.encode() in text or b"@PYTHON@" in text for text in installed.values()
    )
    for unit in ("system/padseatd.service", "user/padseatd-notify.service"):
        assert b"ExecStart=/usr/bin/python3 " in installed[f"usr/lib/systemd/{unit}"]
    assert installed["usr/bin/padseatctl"].startswith(b"#!/usr/bin/python3\n")
    assert os.access(tmp_path / "usr/bin/padseatctl", os.X_OK)
    assert ctl("uninstall", *where).status == 0
    assert tree(tmp_path) == {}


def test_every_system_file_of_the_checkout_is_in_the_manifest():
    folders = ("config", "systemd", "udev-rules")
    found = {f"{name}/{path.name}" for name in folders for path in program.shipped(name).iterdir()}
    assert found == set(manifest.SHIPPED)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("install --prefix /usr", "--prefix needs --root"),
        ("install --python /usr/bin/python3", "--python needs --root"),
        ("install --root {} --prefix usr", "absolute path"),
        ("install --root {} --prefix /../usr", "absolute path"),
        ("install --root {} --python python3", "absolute path"),
        ("uninstall --root {} --replaced", "no other option"),
    ],
)
def test_options_that_do_not_fit_are_refused(ctl, tmp_path, line, cause):
    result = ctl(*line.format(tmp_path / "root").split())
    assert result.status == 1 and cause in result.err
    assert list(tmp_path.iterdir()) == []


def test_an_install_that_fails_half_way_leaves_every_file_and_folder_as_it_was(ctl, tmp_path):
    (units := tmp_path / "etc/systemd/system").mkdir(parents=True)
    (units / "padseatd.service").write_text("older")
    (units / "padseatd.service").chmod(0o600)
    (units / "padseatd-hide.service").symlink_to(os.devnull)
    (tmp_path / "usr").write_text("in the way")

    def state():
        return tree(tmp_path), {path: path.lstat().st_mode for path in tmp_path.rglob("*")}

    before = state()
    result = ctl("install", "--root", tmp_path)
    assert result.status == 1 and f"{tmp_path}/usr" in result.err
    assert state() == before


@pytest.mark.parametrize(
    ("manager", "answer", "owned"),
    [
        ("dpkg-query", "padseatd: /a/file", True),
        ("rpm", "padseatd-1.1.0-1.noarch", True),
        ("rpm", "file /a/file is not owned by any package", False),
        ("pacman", "/a/file is owned by padseatd 1.1.0-1", True),
    ],
)
def test_each_package_manager_is_asked_who_owns_a_file(
    tmp_path, monkeypatch, manager, answer, owned
):
    (mock := tmp_path / manager).write_text(f"#!/bin/sh\necho '{answer}'")
    mock.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert host.package_of([mock]) == (answer if owned else None)
    assert host.package_of([tmp_path / "absent"]) is None


def test_an_shtab_without_fish_still_installs(ctl, tmp_path, monkeypatch):
    monkeypatch.setattr(shtab, "SUPPORTED_SHELLS", ["bash", "zsh"])
    assert ctl("install", "--root", tmp_path).status == 0
    assert {"zsh", "fish"} & set(os.listdir(tmp_path / "usr/local/share")) == {"zsh"}
    assert "need a newer shtab" in ctl("completion", "fish").err


def rendered(page):
    text = manuals.files()[f"man/{page}"]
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
    assert tomllib.loads(example)["virtual_pads"] == "auto"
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


def test_the_copy_in_opt_takes_the_screens_library_and_no_other_extra():
    folders = {file.parts[0] for file in program._files_of("padseatd", set())}
    assert "pygame" in folders and "pytest" not in folders
