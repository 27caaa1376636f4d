"""What the manual's sub-agent in Python takes for granted."""

from langchain_core.language_models import GenericFakeChatModel

from toolgate import load_policy

session = load_policy("cautious").session()
model = GenericFakeChatModel(messages=iter(["It came broken."]))
