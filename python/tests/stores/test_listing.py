"""Listing and pruning, across a store's sessions."""

import time
from datetime import timedelta

import pytest

from stores.support import POLICY, TOOLS, approval, call, gist
from toolgate import ToolgateError, load_policy


def ids(requests):
    return [request["call"]["id"] for request in requests]


def test_requests_are_found_by_label_in_any_text(store):
    sessions = {
        "nul\0": {"tenant": "a\0b", "\0": 1},
        "'); DROP TABLE toolgate_log; -- %s": {"tenant": "a\\u0000b"},
        "\\x00": {"tenant": "a\\0b"},
        "😀": {"tenant": "a\\\0b", "tags": {"x": [1], "y": 2}},
    }
    for id, labels in sessions.items():
        POLICY.stored_session(store, id=id, labels=labels).send(call(id, "refund", note=f'"{{{id}}},'))
    for id, labels in sessions.items():
        [found] = store.pending(labels=labels)
        assert (found["session"], found["labels"], found["call"]["args"]["note"]) == (id, labels, f'"{{{id}}},')
        assert store.pending(request=found["request"]) == [found]
    assert ids(store.pending(labels={"tags": {"y": 2, "x": (1,)}})) == ["😀"]
    assert store.pending(labels={"tags": {"y": 2}}) == []
    assert store.pending(request="\0") == store.pending(role="\0") == []


def test_labels_match_exactly(store):
    labels = {"number": 1, "text": "1", "truth": True, "null": None}
    for id, label in labels.items():
        POLICY.stored_session(store, labels={"plan": label}).send(call(id, "refund"))
    POLICY.stored_session(store).send(call("none", "refund"))
    assert [ids(store.pending(labels={"plan": label})) for label in labels.values()] == [[id] for id in labels]


def test_a_mistake_does_not_widen_a_list_or_a_pruning(store):
    filters = [{"request": None}, {"role": None}, {"labels": None}, {"tenant": "a"}, {"state": "done"}]
    for wanted in [*filters, {"limit": -1}, {"limit": None}, {"after": {}}, {"labels": {"a": object()}}]:
        with pytest.raises(ToolgateError) as raised:
            store.pending(**wanted)
        assert raised.value.code == "bad_argument"
    for idle in (3600, None, timedelta(days=-1)):
        with pytest.raises(ToolgateError, match="timedelta"):
            store.prune(idle)


def test_requests_are_listed_by_role_and_state(store):
    session = load_policy(f"ask: [{{match: tool(wire), approver: manager}}]{TOOLS}").stored_session(store)
    session.send(call("for a manager", "wire"))
    session.send(call("for anyone", "refund", order=1))
    session.send(approval(session.send(call("approved", "refund", order=2))["request"]))
    load_policy(f"approval: {{timeout: 1ms}}{TOOLS}").stored_session(store).send(call("overdue", "refund"))
    time.sleep(0.01)

    assert ids(store.pending()) == ["for a manager", "for anyone"]
    assert ids(store.pending(role="manager")) == ["for a manager"]
    assert ids(store.pending(state="approved")) == ["approved"]
    assert ids(store.pending(state="overdue")) == ["overdue"]


def test_pages_cover_each_request_once_while_they_are_answered(store):
    for id in "ab":
        session = POLICY.stored_session(store, id=id, clock=lambda: 1000)
        for number in range(4):
            session.send(call(f"{id}{number}", "refund", order=number))
    pages, last = [], None
    while page := store.pending(limit=3, after=last):
        pages.append(ids(page))
        last = page[-1]
        POLICY.resume(store, last["session"]).send(approval(last["request"]))
    assert [len(page) for page in pages] == [3, 3, 2]
    assert sorted(id for page in pages for id in page) == [f"{id}{number}" for id in "ab" for number in range(4)]


def test_sessions_are_listed_with_the_latest_first(store):
    for id in ("a", "😀", "b"):
        POLICY.stored_session(store, id=id)
        time.sleep(0.005)
    assert store.sessions() == ["b", "😀", "a"]


def test_pruning_takes_only_idle_sessions_which_then_allow_nothing(store):
    session = POLICY.stored_session(store)
    session.send(call("a", "refund"))
    assert [store.prune(timedelta.max), store.prune(timedelta(hours=1)), store.prune(timedelta(0))] == [0, 0, 1]
    assert store.pending() == store.log(session.id) == store.sessions() == []
    with pytest.raises(ToolgateError, match="no session"):
        session.snapshot()
    with pytest.raises(ToolgateError) as raised:
        session.wrap("search", lambda: "found")()
    assert raised.value.code == "unknown_handle"


def test_pruning_keeps_a_counter_that_still_counts(store):
    policy = load_policy(f"limits: [{{match: tool(search), max: 1, per: month, by: $user}}]{TOOLS}")
    policy.stored_session(store, vars={"user": "ann"}).send(call("a", "search"))
    store.prune(timedelta(0))
    assert gist(policy.stored_session(store, vars={"user": "ann"}).send(call("a", "search"))) == "deny usage_limit"
