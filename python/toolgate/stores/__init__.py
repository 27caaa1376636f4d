"""Where sessions and their logs are kept. The stores themselves are in the modules `sqlite` and `postgres`."""

from ._listing import StoredPending as StoredPending
from ._session import StoredSession as StoredSession
from ._store import Store as Store
