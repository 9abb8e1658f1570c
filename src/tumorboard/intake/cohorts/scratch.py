"""Room on disk for what would otherwise grow in memory with the cohort."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from tumorboard.evidence import UnwritableFile


@contextmanager
def scratch_database() -> Iterator[sqlite3.Connection]:
    """SQLite keeps a database with no name in a private file, which is gone when the process is."""
    with closing(sqlite3.connect("")) as database:
        database.execute("PRAGMA journal_mode = OFF")
        try:
            yield database
        except sqlite3.OperationalError as error:
            raise UnwritableFile("a temporary file", str(error), "Set TMPDIR to a folder with more room.") from error
