"""Says where a server keeps its private PostgreSQL, unless it is told otherwise."""

import os
from pathlib import Path

import platformdirs


def default_data_dir() -> Path:
    return Path("/var/lib/laneway") if os.geteuid() == 0 else platformdirs.user_data_path("laneway")
