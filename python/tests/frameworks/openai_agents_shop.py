"""The agent that the tests of OpenAI Agents talk to."""

from types import SimpleNamespace

from frameworks.drivers.openai_agents_driver import agent_of
from frameworks.world import SHOP, policy_of, scripted, shop_tools


def shop(*replies, policy=SHOP, **options):
    ran, seen = [], []
    return SimpleNamespace(
        session=policy_of(policy).session(**options),
        agent=agent_of(scripted(replies, seen), shop_tools(ran)),
        ran=ran,
        told=lambda: seen[-1].input[-1]["text"],
    )
