"""Brings a database to this release's schema, under a lock, and refuses one that it cannot."""

import hashlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import asyncpg
from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, NullPool
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine

import migrations
from model.errors import Refused
from model.store.db.database import APPLICATION_ROLE

OLDEST_POSTGRESQL = 15
_LOCK = int.from_bytes(b"laneway")
# Every transaction that writes shares the advisory lock, in `require_migration`. Processes from
# before that function are held back by their tenant's lock.
_WAIT_FOR_WRITERS = (
    "SELECT pg_advisory_xact_lock(hashtextextended('laneway writers', 0))",
    "LOCK TABLE log_head IN EXCLUSIVE MODE",
)

# Checksums are kept in a comment, not a table: it is nobody's data, and is in every dump.
_READ_CHECKSUMS = "SELECT obj_description(to_regclass('alembic_version'), 'pg_class')"

# A superuser bypasses row-level security, so its transactions take on a role that cannot.
_CONFINE = f"""
DO $$ BEGIN
    IF (SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user) THEN
        IF to_regrole('{APPLICATION_ROLE}') IS NULL THEN
            BEGIN
                CREATE ROLE {APPLICATION_ROLE} NOLOGIN;
            EXCEPTION WHEN duplicate_object OR unique_violation THEN NULL;
            END;
        END IF;
        IF NOT pg_has_role('{APPLICATION_ROLE}', 'MEMBER') THEN
            GRANT {APPLICATION_ROLE} TO CURRENT_USER;
        END IF;
        IF EXISTS (
            SELECT FROM pg_class
            WHERE relnamespace = current_schema()::regnamespace AND relkind IN ('r', 'v')
              AND NOT has_table_privilege('{APPLICATION_ROLE}', oid, 'SELECT')
        ) THEN
            EXECUTE 'GRANT USAGE ON SCHEMA ' || quote_ident(current_schema())
                || ' TO {APPLICATION_ROLE}';
            EXECUTE 'GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA '
                || quote_ident(current_schema()) || ' TO {APPLICATION_ROLE}';
            EXECUTE 'GRANT USAGE ON ALL SEQUENCES IN SCHEMA '
                || quote_ident(current_schema()) || ' TO {APPLICATION_ROLE}';
        END IF;
    END IF;
END $$
"""


async def migrate(url: str, target: str = "head") -> list[str]:
    """Return the revisions that were applied, or raise `Refused`."""
    async with connect(url) as connection:
        return await connection.run_sync(_upgrade, target)


@asynccontextmanager
async def connect(url: str) -> AsyncIterator[AsyncConnection]:
    """Open one transaction as the database's own user, across tenants."""
    engine = create_async_engine(
        "postgresql+asyncpg://", async_creator=lambda: _open(url), poolclass=NullPool
    )
    async with engine.begin() as connection:
        yield connection


async def _open(url: str) -> "asyncpg.Connection[asyncpg.Record]":
    try:
        connection = await asyncpg.connect(url, timeout=10)
    except (OSError, asyncpg.PostgresError) as error:
        raise Refused(f"cannot connect to the database: {error or 'no answer'}") from None
    except ValueError:
        # The parser's message can quote the password.
        raise Refused(
            "the database URL is not valid; write postgresql://USER:PASSWORD@HOST:5432/NAME"
        ) from None
    if (major := connection.get_server_version().major) < OLDEST_POSTGRESQL:
        await connection.close()
        raise Refused(f"PostgreSQL {major} is too old: Laneway needs {OLDEST_POSTGRESQL} or newer")
    return connection


def _config() -> Config:
    config = Config()
    config.set_main_option("script_location", migrations.__path__[0].replace("%", "%%"))
    return config


def _checksums(config: Config) -> dict[str, str]:
    """Return checksums by revision, oldest first, ignoring line ends, which git may rewrite."""
    scripts = reversed(list(ScriptDirectory.from_config(config).walk_revisions()))
    return {
        script.revision: hashlib.sha256(Path(script.path).read_text("utf-8").encode()).hexdigest()
        for script in scripts
    }


def _upgrade(connection: Connection, target: str) -> list[str]:
    config = _config()
    config.attributes["connection"] = connection
    connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_LOCK})")
    known = _checksums(config)
    stored = connection.exec_driver_sql(_READ_CHECKSUMS).scalar() or ""
    applied = dict(pair.split("=") for pair in stored.split())
    if current := _current(connection):
        applied.setdefault(current, known.get(current, ""))
    _refuse_unknown_or_changed(applied, known)
    if current and current != migrations.LATEST:
        for statement in _WAIT_FOR_WRITERS:
            connection.exec_driver_sql(statement)
    command.upgrade(config, target)
    reached = list(known)[: list(known).index(_current(connection) or "") + 1]
    if fresh := [revision for revision in reached if revision not in applied]:
        listed = " ".join(f"{revision}={known[revision]}" for revision in reached)
        connection.exec_driver_sql(f"COMMENT ON TABLE alembic_version IS '{listed}'")
    connection.exec_driver_sql(_CONFINE)
    return fresh


def _current(connection: Connection) -> str | None:
    if not connection.exec_driver_sql("SELECT to_regclass('alembic_version')::text").scalar():
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def _refuse_unknown_or_changed(applied: dict[str, str], known: dict[str, str]) -> None:
    for revision, checksum in applied.items():
        if revision not in known:
            raise Refused(
                f"the database is newer than this program (it has migration {revision});"
                " upgrade Laneway"
            )
        if checksum != known[revision]:
            raise Refused(
                f"migration {revision} has changed since it was applied to this database;"
                " reinstall an unmodified Laneway"
            )
