from saywell_plugins.stores.postgres.server import Postgres

__all__ = ["Postgres"]
