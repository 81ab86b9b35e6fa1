"""Tells whether a secret has changed, without storing it."""

import hashlib
import secrets
from collections.abc import Iterable


def digest_of(secret: str, stored: Iterable[str]) -> str:
    """Return the stored digest that is of this secret, or else a new one.

    A connection's hooks thus share one digest, and a thousand of them cost one slow hash.
    """
    for digest in sorted(set(stored)):
        if _digest(secret, salt=digest.partition(":")[0]) == digest:
            return digest
    return _digest(secret, salt=secrets.token_hex(16))


def _digest(secret: str, salt: str) -> str:
    text = secret.encode(errors="surrogateescape")
    return f"{salt}:{hashlib.scrypt(text, salt=salt.encode(), n=2**14, r=8, p=1, dklen=32).hex()}"
