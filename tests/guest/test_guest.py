"""Boots the guest once, runs inside/ in it, and reports each of those tests as one here."""

import ast
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.guest import vm

TIMEOUT = 3000
PYTEST = (
    f"PADSEATD_GUEST=1 {vm.PYTHON} -m pytest"
    " -p no:cacheprovider -o pythonpath= --timeout=900 --junitxml=/mnt/job/results.xml"
)
TESTS = [
    (path.stem, function.name)
    for path in sorted(Path(__file__).with_name("inside").glob("test_*.py"))
    for function in ast.parse(path.read_text()).body
    if isinstance(function, ast.FunctionDef) and function.name.startswith("test_")
]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    if reason := vm.why_unavailable():
        pytest.skip(f"nothing was tested on a real kernel, because {reason}")
    job = tmp_path_factory.mktemp("guest")
    _, output = vm.run(f"{PYTEST} tests/guest/inside", job, TIMEOUT)
    assert (job / "results.xml").exists(), output
    return list(ElementTree.parse(job / "results.xml").iter("testcase"))


@pytest.mark.timeout(TIMEOUT + 1500)
@pytest.mark.parametrize(("module", "name"), TESTS)
def test_on_a_real_kernel(results, module, name):
    cases = [
        case
        for case in results
        if case.get("classname").endswith(module) and case.get("name").partition("[")[0] == name
    ]
    assert cases, "it did not run"
    for outcome in (outcome for case in cases for outcome in case):
        if outcome.tag == "skipped":
            pytest.skip(outcome.get("message"))
        if outcome.tag in ("failure", "error"):
            pytest.fail(outcome.text, pytrace=False)
