"""Runs the named engine as rounds.rs does. The first round's `since_start` includes the import and the load."""

import json
import sys
from time import perf_counter

import engines

rules, requests = json.loads(sys.stdin.readline())
start = perf_counter()
decide = getattr(engines, sys.argv[1])(rules)
for _ in sys.stdin:
    begun = perf_counter()
    verdicts = [decide(request["tool"], request["args"]) for request in requests]
    ended = perf_counter()
    print(json.dumps({"verdicts": verdicts, "micros": (ended - begun) * 1e6, "since_start": ended - start}), flush=True)
