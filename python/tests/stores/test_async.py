"""Stored sessions in an event loop."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from stores.support import POLICY, TOOLS, approved_refund, call, connect, gist, locked
from toolgate import load_policy


async def never_runs():
    pytest.fail("The tool ran.")


def events(store, id):
    return [json.loads(line)["event"] for line in store.log(id)]


def test_events_wait_for_a_lock_apart_from_the_loop_and_its_executor_and_keep_their_order(store, location):
    session, ids = POLICY.stored_session(store, id="job"), [str(number) for number in range(10)]

    async def main():
        loop, is_done = asyncio.get_running_loop(), threading.Event()
        loop.set_default_executor(ThreadPoolExecutor(1))
        approver = loop.run_in_executor(None, is_done.wait, 30)
        with connect(location) as elsewhere, locked(elsewhere, "job"):
            sent = asyncio.gather(*(session.send_async(call(id, "search", query=id)) for id in ids))
            await asyncio.sleep(0.05)
            assert not sent.done()
        assert {gist(answer) for answer in await sent} == {"allow below_threshold"}
        assert not approver.done()
        is_done.set()

    asyncio.run(main())
    assert [event["id"] for event in events(store, "job")[1:]] == ids


def test_listeners_hear_in_the_thread_of_the_loop(store):
    heard = []
    session = POLICY.stored_session(store, on_decision=lambda news: heard.append(threading.current_thread()))
    asyncio.run(session.send_async(call("a", "search")))
    assert heard == [threading.current_thread()]


def cancel_as_it_waits(session, location, work):
    """Cancels a task while it waits for its session's lock, and returns once the session has gone on."""

    async def main():
        with connect(location) as elsewhere, locked(elsewhere, session.id):
            task = asyncio.ensure_future(work())
            await asyncio.sleep(0.05)
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task
        assert (await session.send_async({"event": "turn"}))["decision"] == "allow"

    asyncio.run(main())


def test_a_cancelled_task_gives_back_what_it_has_claimed(store, location):
    session = load_policy(f"limits: [{{match: tool(search), max: 1}}]{TOOLS}").stored_session(store)
    cancel_as_it_waits(session, location, session.wrap("search", never_runs))
    assert [event["event"] for event in events(store, session.id)] == ["start", "call", "give_back", "turn"]
    assert gist(session.send(call("a", "search"))) == "allow below_threshold"


def test_a_cancelled_task_leaves_no_request_and_listeners_hear_of_it(store, location):
    heard = []
    session = POLICY.stored_session(store, on_request=lambda news: heard.append(session.status()["pending"]))
    cancel_as_it_waits(session, location, session.wrap("refund", never_runs))
    assert [ended["state"] for ended in session.outcomes()] == ["cancelled"]
    assert (store.pending(), heard) == ([], [[], []])


def test_a_cancelled_finish_accounts_for_its_approval(store, location):
    session = POLICY.stored_session(store)
    approved = approved_refund(session, store)
    cancel_as_it_waits(session, location, lambda: session.finish(approved, never_runs, facts={}))
    assert [ended["state"] for ended in session.outcomes()] == ["failed"]


def test_exclusive_blocks_take_turns_while_events_go_on(store, location):
    order = []

    async def take_turn(session):
        async with session._channel.exclusive():
            order.append("in")
            await asyncio.sleep(0.05)
            order.append((await session.send_async({"event": "turn"}))["decision"])

    async def main():
        with connect(location) as elsewhere:
            await asyncio.gather(*(take_turn(POLICY.stored_session(it)) for it in (store, elsewhere)))

    asyncio.run(main())
    assert order == ["in", "allow", "in", "allow"]


def test_the_turn_is_given_up_after_a_cancellation_or_an_error(store):
    channel = POLICY.stored_session(store)._channel

    async def fail():
        async with channel.exclusive():
            raise OSError("The tool's own.")

    async def main():
        async with channel.exclusive():
            with pytest.raises(asyncio.TimeoutError):
                await asyncio.wait_for(fail(), 0.05)
        for _ in range(2):
            with pytest.raises(OSError, match="own"):
                await fail()

    asyncio.run(main())
