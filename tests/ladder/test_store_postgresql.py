"""What can go wrong with PostgreSQL alone."""

import socket
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from euchre_ladder.store import Store, StoreError, database
from euchre_ladder.store.database import Database
from euchre_ladder.store.schema import metadata


def refusal(url, password="hunter2"):
    with pytest.raises(StoreError) as refused:
        Store(url)
    causes = traceback.format_exception(refused.value)
    assert password not in "".join(causes) and "\n" not in str(refused.value)
    return str(refused.value)


@pytest.fixture
def url(postgres, migrated):
    url = postgres.database(f"TEMPLATE {migrated}")
    yield url
    postgres.drop(url)


@pytest.fixture
def port():
    """One that is ours, and takes no connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.mark.parametrize(
    "start", ["mysql://me:hunter2@", "postgresql://me:a@hunter2@", "postgres://me:a@b?c=hunter2@"]
)
def test_an_address_that_could_be_misread_is_not_quoted(start, port):
    assert "cannot be read" in refusal(f"{start}127.0.0.1:{port}/arena")


def test_a_missing_extra_is_named(port, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.delitem(sys.modules, "euchre_ladder.store.postgresql_engine", raising=False)
    assert '".[postgresql]"' in refusal(f"postgresql://me:hunter2@127.0.0.1:{port}/arena")


def test_a_refused_connection_names_the_server_and_no_secret(port):
    pytest.importorskip("psycopg")
    query = "password=hunter2&sslpassword=hunter2"
    assert refusal(f"postgres://me:hunter2@127.0.0.1:{port}/arena?{query}") == (
        f"Cannot use the database postgresql://me@127.0.0.1:{port}/arena: Connection refused. "
        "Check that PostgreSQL is running at that host and port."
    )


@pytest.mark.slow
class TestWithAServer:
    def test_each_mistake_has_its_advice(self, postgres, url):
        assert "Check the user and the password" in refusal(
            url.replace(postgres.password, "hunter2")
        )
        postgres.sql(url, "CREATE ROLE guest LOGIN PASSWORD 'hunter2'")
        guest = postgres.database().replace(f"euchre:{postgres.password}", "guest:hunter2")
        assert "Make the user the owner" in refusal(guest)
        assert "does not exist. Make it" in refusal(postgres.url("nosuch"), postgres.password)
        for encoding in ("LATIN1", "SQL_ASCII"):
            other = postgres.database(f"TEMPLATE template0 ENCODING {encoding}")
            assert f"is {encoding}, not UTF8. Make" in refusal(other, postgres.password)

    def test_the_migrated_schema_is_the_declared_one(self, url):
        with closing(Database(url)) as opened, opened.reading() as connection:
            assert compare_metadata(MigrationContext.configure(connection), metadata) == []

    def test_a_frozen_server_is_given_up_on_and_used_again_once_it_thaws(
        self, postgres, url, monkeypatch
    ):
        monkeypatch.setattr(database, "STATEMENT_SECONDS", 1.5)
        with Store(f"{url}?connect_timeout=2") as store:
            with postgres.frozen(), pytest.raises(StoreError, match="stuck"):
                store.games.newest("open")
            assert store.games.newest("open") == 0

    def test_a_slow_statement_and_a_frozen_writer_are_cut_short(self, url, monkeypatch):
        with Store(url) as other:
            monkeypatch.setattr(database, "STATEMENT_SECONDS", 0.5)
            with closing(Database(url)) as hasty:
                with pytest.raises(StoreError, match="stuck"), hasty.reading() as connection:
                    connection.exec_driver_sql("SELECT pg_sleep(2)")
                with pytest.raises(StoreError), hasty.writing():
                    other.accounts.register("meanwhile")
            assert other.accounts.bot_named("meanwhile")

    def test_a_store_outlives_a_crash_of_the_server(self, postgres, url):
        with Store(url) as store:
            store.accounts.register("before")
            postgres.kill()
            try:
                with pytest.raises(StoreError, match="PostgreSQL is running"):
                    store.accounts.register("during")
            finally:
                postgres.start()
            assert store.accounts.bot_named("before") and store.accounts.register("during")

    def test_connections_are_bounded(self, postgres, url, monkeypatch):
        with Store(url) as store, ThreadPoolExecutor(30) as pool:
            assert set(pool.map(store.games.newest, ["open"] * 90)) == {0}
            held = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
            assert 1 <= postgres.sql(url, f"{held} AND application_name = 'euchre'")[0][0] <= 8
        monkeypatch.setattr(database, "BUSY_SECONDS", 0.1)
        with closing(Database(url)) as opened, ExitStack() as stack:
            for _ in range(8):
                stack.enter_context(opened.reading())
            with pytest.raises(StoreError, match="stayed busy"):
                stack.enter_context(opened.reading())
