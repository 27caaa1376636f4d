"""A process that knows only a store. It approves `r1` in a saved run, or makes a call, and prints what ran."""

import asyncio
import json
import os
import subprocess
import sys

from frameworks.world import SHOP, Call, Conversation, load_driver, policy_of
from toolgate.stores.sqlite import SqliteStore


def elsewhere(chat, store_file, **work):
    """Carries the conversation on in such a process. `work` is a `state`, or the fields of a `call`."""
    job = {"driver": chat.driver.__name__.split(".")[-1], "stream": chat.stream, "file": str(store_file), **work}
    command, environment = [sys.executable, "-m", __name__], {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    return json.loads(subprocess.check_output(command, input=json.dumps(job), env=environment, text=True))


async def main(driver, stream, file, state=None, call=None):
    with SqliteStore(file) as store:
        chat = Conversation(load_driver(driver), policy_of(SHOP).stored_session(store, id="chat"), stream=stream)
        end = await (chat.say("Go.", [Call(**call)], "Done.") if call else chat.answer(state, {"r1": True}, "Done."))
    print(json.dumps({"text": end.text, "ran": chat.ran, "told": chat.told(call["id"] if call else "r1")}))


if __name__ == "__main__":
    asyncio.run(main(**json.load(sys.stdin)))
