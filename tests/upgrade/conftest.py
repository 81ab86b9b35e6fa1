import os
from itertools import count
from pathlib import Path

import asyncpg
import pytest

from laneway.migrate import migrate

_roles = count()


@pytest.fixture(params=["a superuser", "a plain owner"])
def stored_at(request, new_database):
    """Makes a database as an older release left it, and gives its two URLs.

    Laneway takes the first; the second is a superuser's, who sees every tenant. Under a plain
    owner, row-level security can make a migration skip rows in silence.
    """

    async def restore(revision):
        url = everything = await new_database()
        superuser = await asyncpg.connect(url)
        if request.param == "a plain owner":
            role = f"owner_{os.getpid()}_{next(_roles)}"
            await superuser.execute(f"CREATE ROLE {role}; GRANT ALL ON SCHEMA public TO {role}")
            url += f"&role={role}"
        await migrate(url, revision)
        # A dump lists its tables by name, not in the order of their foreign keys.
        await superuser.execute("SET session_replication_role = replica")
        await superuser.execute(Path(__file__).with_name(f"stored_at_{revision}.sql").read_text())
        await superuser.close()
        return url, everything

    return restore
