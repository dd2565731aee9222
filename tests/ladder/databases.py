"""Looking into a database of either kind, behind the store's back."""

from contextlib import closing

import pytest
from sqlalchemy import text

from euchre_ladder.store.database import Database
from euchre_ladder.store.schema import metadata

sqlite_only = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)


def sql(url, statement, **parameters):
    with closing(Database(url)) as database, database.writing() as connection:
        result = connection.execute(text(statement), parameters)
        return [tuple(row) for row in result] if result.returns_rows else []


def dump(url):
    with closing(Database(url)) as database, database.reading() as connection:
        return {
            name: set(map(tuple, connection.execute(table.select())))
            for name, table in metadata.tables.items()
        }
