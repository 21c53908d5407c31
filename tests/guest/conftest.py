"""The tests below this folder run only inside the guest. `python -m tests.guest` starts them."""

from tests.conftest import IN_GUEST

collect_ignore = [] if IN_GUEST else ["inside", "programs"]
