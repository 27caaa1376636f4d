"""A Python worker for fleet.rs: it answers each event on standard input from the latest session that was started."""

import json
import os
import sys

from toolgate import ToolgateError, load_policy
from toolgate.stores.postgres import PostgresStore
from toolgate.stores.sqlite import SqliteStore

location = os.environ["FLEET_STORE"]
policy = load_policy(os.environ["FLEET_POLICY"])
with PostgresStore(location) if location.startswith("postgres:") else SqliteStore(location) as store:
    session = policy.stored_session(store, id="shared")
    print("> ready", flush=True)
    for event in sys.stdin:
        try:
            context = json.loads(event)
            if context.pop("event") == "start":
                session = policy.stored_session(store, **context)
            answer = session.handle_json(event)
        except ToolgateError as error:
            answer = json.dumps({"error": {"message": str(error)}})
        print(f"> {answer}", flush=True)
