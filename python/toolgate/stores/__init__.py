"""Where sessions and their logs are kept."""

from ._reporting import channel_for as channel_for
from ._session import Store as Store, StoredSession as StoredSession
