import os

collect_ignore = [] if os.environ.get("PADSEATD_GUEST") else ["inside"]
