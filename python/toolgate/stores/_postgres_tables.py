"""The statements of the PostgreSQL store. The functions of its schema do the locking and the listing."""

from typing import Any

from psycopg import Cursor
from psycopg.rows import TupleRow

from .._json import encode
from ..protocol import FLEET_RECORD, Change, WantedRecords, WantedRequests
from ._listing import PendingFilter, StoredPending
from ._store import listed

BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED"


class PostgresTables:
    """A session's id is its UTF-8 bytes, since PostgreSQL's text cannot hold NUL."""

    def __init__(self, cursor: Cursor[TupleRow]) -> None:
        self._cursor = cursor

    def version(self) -> int | None:
        """Of the first store on the search path, if there is one that this role may read."""
        [(is_readable,)] = self._rows("SELECT has_table_privilege(to_regclass('toolgate_schema'), 'SELECT')")
        return self._rows("SELECT max(version) FROM toolgate_schema")[0][0] if is_readable else None

    def open(self, id: str) -> dict[str, Any]:
        self._rows(BEGIN)
        [(snapshot, now, fleet)] = self._rows("SELECT * FROM toolgate_lock_head(%s)", id.encode())
        return {"snapshot": snapshot, "now": now, "fleet": fleet}

    def read(self, id: str) -> dict[str, Any]:
        sql = "SELECT toolgate_snapshot(%s), toolgate_now(), (SELECT value FROM toolgate_records WHERE name = %s)"
        [(snapshot, now, fleet)] = self._rows(sql, id.encode(), FLEET_RECORD)
        return {"snapshot": snapshot, "now": now, "fleet": fleet}

    def requests(self, id: str, wanted: WantedRequests) -> list[tuple[str, str]]:
        return self._rows("SELECT * FROM toolgate_wanted(%s, %s, %s)", id.encode(), wanted["keys"], wanted["oldest"])

    def records(self, wanted: WantedRecords) -> list[str | None]:
        rows = self._rows("SELECT value FROM toolgate_read_records(%s, %s)", wanted["names"], wanted["lock"])
        return [value for [value] in rows]

    def save(self, id: str, change: Change) -> None:
        last = change["entries"][-1]
        self._rows(
            "SELECT toolgate_save(%s, %s, %s, %s, %s, %s, %s, %s::bigint[], %s, %s)",
            id.encode(),
            change["head"],
            encode(change["labels"]),
            last["seq"],
            last["hash"],
            [entry["line"] for entry in change["entries"]],
            change["clear"],
            change["delete"],
            encode(change["put"]),
            encode(change["records"]),
        )

    def commit(self) -> None:
        self._rows("COMMIT")

    def pending(self, wanted: PendingFilter) -> list[StoredPending]:
        if "\0" in wanted.get("request", ""):  # No token holds one, and PostgreSQL would refuse to look.
            return []
        after = wanted.get("after")
        rows = self._rows(
            "SELECT * FROM toolgate_queue(%s, %s, %s, %s, %s, %s, %s, %s)",
            wanted.get("state", "waiting"),
            encode(wanted.get("labels", {})),
            wanted.get("request"),
            encode(wanted["role"]) if "role" in wanted else None,
            *((after["at"], after["session"].encode(), after["request"]) if after else (None, None, None)),
            wanted.get("limit"),
        )
        return [listed(session.decode(), labels, body) for session, labels, body in rows]

    def sessions(self) -> list[str]:
        return [id.decode() for [id] in self._rows("SELECT id FROM toolgate_sessions ORDER BY updated_at DESC, id")]

    def log(self, id: str) -> list[str]:
        rows = self._rows("SELECT line FROM toolgate_log WHERE session = %s ORDER BY seq", id.encode())
        return [line for [line] in rows]

    def prune(self, idle_ms: int) -> int:
        return int(self._rows("SELECT toolgate_prune(%s)", idle_ms)[0][0])

    def _rows(self, sql: str, *values: object) -> list[Any]:
        # A pooler in between may not keep prepared statements.
        self._cursor.execute(sql, values, prepare=False)
        return self._cursor.fetchall() if self._cursor.description else []
