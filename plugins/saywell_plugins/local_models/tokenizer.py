from math import ceil


class TokenEstimate:
    """A count that errs a little high, with no vocabulary to load.

    Chat models spend about a token on four characters of English, but on one of Chinese. The bytes that a
    character takes beyond its first in UTF-8 track that difference well.
    """

    async def count(self, text: str) -> int:
        extra_bytes = len(text.encode(errors="replace")) - len(text)
        digits = sum(map(text.count, "0123456789"))
        return ceil(len(text) / 3.5 + extra_bytes * 0.4 + digits * 0.4)
