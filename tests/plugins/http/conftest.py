from tests.support.http_shop import serve  # noqa: F401
