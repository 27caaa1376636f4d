"""One agent that lasts for a test, with plain tools, which the test runs by `invoke` or by `ainvoke`."""

import asyncio
import json

from langchain.agents import create_agent
from langchain_core.messages import ToolMessage
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from frameworks.drivers.langchain_driver import CONFIG, ScriptedModel
from frameworks.world import SHOP, policy_of, scripted, shop_tools
from toolgate.adapters.langchain import gate


class Desk:
    def __init__(self, is_async, log, changes=None, **options):
        self.is_async, self._log = is_async, log
        self.session = policy_of({**SHOP, **(changes or {})}).session(log=log, **options)
        self.ran, self.seen = [], []
        self.tools = {name: _plain(name, tool) for name, tool in shop_tools(self.ran).items()}

    def model(self, *replies, name="mock"):
        return ScriptedModel(respond=scripted(replies, self.seen), model_name=name)

    def hire(self, *replies, model=None, before=(), after=(), options=None, **settings):
        """Makes the agent, with other middleware `before` and `after` the gate."""
        middleware = [*before, gate(self.session, tools=options), *after]
        settings = {"tools": list(self.tools.values()), "checkpointer": InMemorySaver(), **settings}
        self.agent = create_agent(model or self.model(*replies), middleware=middleware, **settings)
        return self

    def say(self, text="Go.", **config):
        return self._run({"messages": text}, config)

    def resume(self, decision):
        return self._run(Command(resume=decision), {})

    def decide(self, **by_call):
        asks = self.agent.get_state(CONFIG).interrupts
        return self.resume({ask.id: by_call[ask.value["tool_call_id"]] for ask in asks})

    def told(self, id):
        messages = self.agent.get_state(CONFIG).values["messages"]
        return next(it.text for it in messages if isinstance(it, ToolMessage) and it.tool_call_id == id)

    def events(self, kind=None):
        events = [json.loads(line)["event"] for line in self._log.read_text().splitlines()]
        return [event for event in events if kind in (None, event["event"])]

    def _run(self, input, config):
        config = {**CONFIG, **config}
        return asyncio.run(self.agent.ainvoke(input, config)) if self.is_async else self.agent.invoke(input, config)


def _plain(name, tool):
    return StructuredTool(
        name=name, description=name, args_schema=tool.schema, func=lambda **args: tool.run(args, None)
    )
