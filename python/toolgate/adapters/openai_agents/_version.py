"""The advice for an SDK that the adapter does not fit. It is needed when nothing else can be imported."""

UNSUPPORTED = "toolgate does not support this version of the OpenAI Agents SDK. It supports `openai-agents==0.30.*`."
