"""Reads any framework's messages: their size, and what they have been told of queued calls."""

import dataclasses
import re
from collections.abc import Iterator, Mapping

from .._json import encode
from .._module import current
from .._session import Session
from ..protocol import MARK_PATTERN, NEWS

MEDIA_TYPE = re.compile("image|file|audio|video|media")
PAYLOAD_KEYS = {"data", "base64", "url", "image", "image_url", "file", "file_data", "audio", "input_audio", "source"}


def chars_of(value: object) -> int:
    """The characters of text in a model's input. As text, one photograph would pass for a million tokens."""
    return sum(map(len, _texts_in(value)))


def is_news(text: object) -> bool:
    """Whether a message with this content is from `untold_outcomes`, and so from no person."""
    return any(part.startswith(NEWS) for part in _texts_in(text))


async def untold_outcomes(
    session: Session, history: object, outputs: Mapping[str, object] | None = None, for_client: bool = False
) -> str | None:
    """The text of a message with what has become of the queued calls in this history, unless it has heard."""
    marks = re.findall(MARK_PATTERN, "\n".join(_texts_in(history)))
    if not marks:
        return None
    untold = {
        "marks": marks,
        "outcomes": await session._channel.perform(task="outcomes"),
        "outputs": {request: encode(output) for request, output in (outputs or {}).items()},
        "for_client": for_client,
    }
    text: str | None = current().request("adapter", untold=untold)
    return text


def _texts_in(value: object, around: tuple[int, ...] = ()) -> Iterator[str]:
    if id(value) in around:
        return
    around = (*around, id(value))
    if isinstance(value, str | int | float):
        yield str(value)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _texts_in(item, around)
    elif isinstance(value, Mapping):
        is_media = MEDIA_TYPE.search(str(value.get("type", "")))
        for key, item in value.items():
            if not (is_media and key in PAYLOAD_KEYS):
                yield from _texts_in(item, around)
    elif dataclasses.is_dataclass(type(value)) or hasattr(value, "model_dump"):
        yield from _texts_in(vars(value), around)
