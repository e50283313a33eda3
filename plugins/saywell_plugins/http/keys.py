"""The operator key, and the session tokens that are signed with it. Neither is ever stored."""

import hmac
import os
import re
import secrets
import sys
import warnings

from saywell import ConfigurationError, SaywellWarning
from saywell_plugins.http.refusals import Refusal

VARIABLE = "SAYWELL_OPERATOR_KEY"
STRONG_LENGTH = 20


class Keys:
    def __init__(self, given: str | None) -> None:
        given = (os.environ.get(VARIABLE, "") if given is None else given).strip()
        self._is_generated = not given
        self.operator_key = given or secrets.token_urlsafe(32)
        if not re.fullmatch(r"[!-~]+", self.operator_key):
            raise ConfigurationError(
                "The operator key goes in a header, so write it in ASCII with no spaces."
            )
        if len(self.operator_key) < STRONG_LENGTH:
            warnings.warn(
                "The operator key is short enough to be guessed from a session token; "
                f"use at least {STRONG_LENGTH} random characters.",
                SaywellWarning,
                stacklevel=2,
            )
        self._operator_proof = self._sign("operator", self.operator_key)

    def show_if_generated(self) -> None:
        if self._is_generated:  # Printed, since logs are kept and passed around.
            print(f"Operator key (set {VARIABLE} to keep one): {self.operator_key}", file=sys.stderr)

    def token_for(self, session_id: str) -> str:
        return f"{session_id}.{self._sign('session', session_id)}"

    def session_of(self, authorization: str) -> str | None:
        """The session that a header's token is for, or None if it holds the operator key."""
        scheme, _, token = authorization.partition(" ")
        token = token.strip()
        if scheme.lower() == "bearer" and token.isascii():
            # Signatures are compared, so that timing does not tell even the key's length.
            if hmac.compare_digest(self._sign("operator", token), self._operator_proof):
                return None
            session_id = token.rpartition(".")[0]
            if hmac.compare_digest(token, self.token_for(session_id)):
                return session_id
        raise Refusal(401, "Send the operator key or a session token as `Authorization: Bearer ...`.")

    def _sign(self, purpose: str, text: str) -> str:
        return hmac.digest(self.operator_key.encode(), f"{purpose}:{text}".encode(), "sha256").hex()
