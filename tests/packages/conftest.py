"""These tests run only through `scripts/test --packages`, which builds what they look at."""

from tests.conftest import IN_GUEST

collect_ignore = [] if IN_GUEST else ["inside"]
