"""The agent that the tests of Pydantic AI talk to."""

from pydantic import BaseModel
from pydantic_ai import (
    Agent,
    DeferredToolRequests,
    DeferredToolResults,
    Tool,
)

from frameworks.drivers.pydantic_ai_driver import ScriptedModel
from frameworks.world import (
    SHOP,
    Call,
    pending,
    policy_of,
    scripted,
)
from toolgate.adapters.pydantic_ai import answer_queued, gate

REFUNDED = "refunded 20 on order-7"


class Order(BaseModel):
    order: str
    amount: int = 500


class Shop:
    """An agent that is shared, and the session of one conversation with it."""

    def __init__(self, changes=None, *, tools=None, session=None, **settings):
        self.ran, self.seen = [], []
        self.session = policy_of({**SHOP, **(changes or {})}).session(**session or {})
        settings.setdefault("output_type", [str, DeferredToolRequests])
        self.agent = Agent(tools=[self.lookup, self.refund] if tools is None else tools, **settings)

    def lookup(self, order: str):
        self.ran.append(f"found {order}")
        return self.ran[-1]

    def refund(self, order: str, amount: int):
        self.ran.append(f"refunded {amount} on {order}")
        return self.ran[-1]

    def settings(self, *replies, capabilities=(), **more):
        model = ScriptedModel(scripted(replies, self.seen))
        return {"model": model, "capabilities": [gate(self.session), *capabilities], **more}

    async def say(self, *replies, **more):
        return await self.agent.run("Go.", **self.settings(*replies, **more))

    async def answer(self, paused, approvals, *replies, metadata=None, **more):
        results = DeferredToolResults(approvals=approvals, metadata=metadata or {})
        more |= {"message_history": paused.all_messages(), "deferred_tool_results": results}
        return await self.agent.run(**self.settings(*replies, **more))

    async def approve_queued(self, **fields):
        answer = {"request": pending(self.session)[0]["request"], "approve": True, "role": "manager", **fields}
        return await answer_queued(self.session, self.agent.toolsets, answer)

    def told(self, id):
        return [entry["text"] for entry in self.seen[-1].input if entry.get("result") == id][-1]


async def queued_for(tool, args):
    """The arguments of a queued refund as the approver sees them, and what the tool then returns."""
    shop = Shop({"ask": [{"match": "tool(refund)", "approver": "manager"}]}, tools=[Tool(tool, name="refund")])
    await shop.say([Call("r1", "refund", args)], "It is queued.")
    return pending(shop.session)[0]["call"]["args"], (await shop.approve_queued()).output
