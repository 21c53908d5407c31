"""Reports each test of inside/ and ../couch/, which ran in the guest, as one here."""

import ast
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.guest import vm

pytestmark = pytest.mark.guest

TESTS = [
    (str(path.relative_to(vm.CHECKOUT)), function.name)
    for folder in ("tests/guest/inside", "tests/couch")
    for path in sorted((vm.CHECKOUT / folder).glob("test_*.py"))
    for function in ast.parse(path.read_text()).body
    if isinstance(function, ast.FunctionDef) and function.name.startswith("test_")
]


@pytest.mark.timeout(5400)
@pytest.mark.parametrize(("path", "name"), TESTS)
def test_on_a_real_kernel(guest_report, path, name):
    module = Path(path).stem
    cases = [
        case
        for case in ElementTree.fromstring(guest_report).iter("testcase")
        if case.get("classname").endswith(module) and case.get("name").partition("[")[0] == name
    ]
    assert cases, "it did not run"
    for outcome in (outcome for case in cases for outcome in case):
        if outcome.tag == "skipped":
            pytest.skip(outcome.get("message"))
        if outcome.tag in ("failure", "error"):
            pytest.fail(outcome.text, pytrace=False)
