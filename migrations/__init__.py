"""Alembic migrations."""

from pathlib import Path

# It is read at import, since an upgrade may replace these files under a running process.
LATEST = max(file.name[:4] for file in Path(__file__).with_name("versions").glob("[0-9]*.py"))
