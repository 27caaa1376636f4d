"""The statements of the SQLite store. A writer has the whole file, so no session or record has a lock of its own."""

import sqlite3
import time
from typing import Any

from .._json import encode
from ..protocol import FLEET_RECORD, Change, WantedRecords, WantedRequests
from ._listing import PendingFilter, StoredPending, select
from ._store import listed

MAX_INTEGER = (1 << 63) - 1


class SqliteTables:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute

    def open(self, id: str) -> dict[str, Any]:
        self._execute("BEGIN IMMEDIATE")
        return {"snapshot": self._head(id), "fleet": self._record(FLEET_RECORD)}

    def read(self, id: str) -> dict[str, Any]:
        self._execute("BEGIN")  # The head and the rows have to be of one moment.
        snapshot = self._head(id)
        rows = self._column(
            "SELECT '[' || state || ',' || body || ']' FROM requests"
            " WHERE session = ? AND state IS NOT NULL ORDER BY place",
            id,
        )
        if snapshot and rows:
            snapshot = f'{snapshot[:-1]},"requests":[{",".join(rows)}]}}'
        return {"snapshot": snapshot, "fleet": self._record(FLEET_RECORD)}

    def requests(self, id: str, wanted: WantedRequests) -> list[tuple[str, str]]:
        # A row that only lists its request has no keys.
        index = self._execute("SELECT rowid, keys FROM requests WHERE session = ? AND keys <> '' ORDER BY place", [id])
        wanted_keys = set(wanted["keys"])
        return [
            self._execute("SELECT state, body FROM requests WHERE rowid = ?", [rowid]).fetchone()
            for number, (rowid, keys) in enumerate(index.fetchall())
            if number < wanted["oldest"] or not wanted_keys.isdisjoint(keys.split())
        ]

    def records(self, wanted: WantedRecords) -> list[str | None]:
        return [self._record(name) for name in wanted["names"]]

    def save(self, id: str, change: Change) -> None:
        last = change["entries"][-1]
        self._execute(
            "INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
            " SET (labels, seq, head, updated_at, snapshot)"
            " = (excluded.labels, excluded.seq, excluded.head, excluded.updated_at, excluded.snapshot)",
            [id, encode(change["labels"]), last["seq"], last["hash"], _now(), change["head"]],
        )
        for entry in change["entries"]:
            self._execute("INSERT INTO log VALUES (?, ?, ?)", [id, entry["seq"], entry["line"]])
        if change["clear"]:
            self._execute("DELETE FROM requests WHERE session = ?", [id])
        for place in [*change["delete"], *(row["place"] for row in change["put"])]:
            self._execute("DELETE FROM requests WHERE session = ? AND place = ?", [id, place])
        for row in change["put"]:
            expiry, keys = _time(row.get("expires_at")), " ".join(row["keys"])
            self._execute(
                "INSERT INTO requests VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                [id, row["place"], row["request"], expiry, keys, row.get("state"), row["body"], row["approved"]],
            )
        for record in change["records"]:
            values = [record["name"], _time(record.get("expires_at")), record["value"]]
            self._execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", values)

    def commit(self) -> None:
        self._execute("COMMIT")

    def pending(self, wanted: PendingFilter) -> list[StoredPending]:
        rows = self._execute(
            """SELECT session, labels, body FROM requests JOIN sessions ON id = session
            WHERE :state = CASE WHEN approved THEN 'approved' WHEN expires_at <= :now THEN 'overdue' ELSE 'waiting' END
              AND (:request IS NULL OR request = :request)
            ORDER BY session, place""",
            {"state": wanted.get("state", "waiting"), "request": wanted.get("request"), "now": _now()},
        )
        return select((listed(*row) for row in rows), wanted)

    def sessions(self) -> list[str]:
        return self._column("SELECT id FROM sessions ORDER BY updated_at DESC, id")

    def log(self, id: str) -> list[str]:
        return self._column("SELECT line FROM log WHERE session = ? ORDER BY seq", id)

    def prune(self, idle_ms: int) -> int:
        pruned = self._execute("DELETE FROM sessions WHERE updated_at <= ?", [_now() - idle_ms]).rowcount
        self._execute("DELETE FROM records WHERE expires_at <= ?", [_now()])
        return pruned

    def _head(self, id: str) -> str | None:
        return next(iter(self._column("SELECT snapshot FROM sessions WHERE id = ?", id)), None)

    def _record(self, name: str) -> str | None:
        return next(iter(self._column("SELECT value FROM records WHERE name = ?", name)), None)

    def _column(self, sql: str, *values: object) -> list[str]:
        return [value for [value] in self._execute(sql, values)]


def _now() -> int:
    return time.time_ns() // 1_000_000


def _time(millis: int | None) -> int | None:
    return None if millis is None else min(millis, MAX_INTEGER)
