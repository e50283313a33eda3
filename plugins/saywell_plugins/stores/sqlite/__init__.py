from saywell_plugins.stores.sqlite.file import SqliteFile, locate
from saywell_plugins.stores.sqlite.memory import SqliteMemory

__all__ = ["SqliteFile", "SqliteMemory", "locate"]
