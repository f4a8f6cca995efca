"""Hub keys. Each is 256 random bits, so a plain hash is enough, and looks like no other service's key."""

import hashlib
import hmac
import math
import re
import secrets

from memfs.errors import NotFoundError
from memfs.server.hub.registry import Key, Registry

START = "memfs_key_"
KEY = re.compile(rf"{START}[0-9A-Za-z]{{8,}}")  # also one that was cut short
ID_LENGTH = 8


def issue(account: str, label: str, now: str) -> tuple[str, Key]:
    """The key, to be shown once, and what is stored of it."""
    id = secrets.token_hex(ID_LENGTH // 2)
    secret = f"{START}{id}{secrets.token_hex(32)}"
    return secret, Key(id=id, account=account, sha256=_hashed(secret), created=now, label=label)


def named(registry: Registry, id: str) -> Key:
    """By its id, or by the key itself."""
    if not (key := registry.keys.get(id.removeprefix(START)[:ID_LENGTH])):
        raise NotFoundError("This hub has no such key.", "`memfs team list` shows each key's id.")
    return key


def valid(registry: Registry, secret: str) -> Key | None:
    """If the secret opens an account, the key that its requests are counted against."""
    key = registry.keys.get(secret.removeprefix(START)[:ID_LENGTH])
    if not key or key.revoked or not hmac.compare_digest(key.sha256, _hashed(secret)):
        return None
    return counted(registry, key) if key.account in registry.accounts else None


def counted(registry: Registry, key: Key) -> Key:
    """A key that its owner made has no rate of its own, or making keys would be a way around the limit."""
    other = registry.keys.get(key.counts_as or key.id, key)
    return other if other.account == key.account else key


def slowest(registry: Registry, account: str) -> Key:
    """Of the keys that an account's requests are counted against, the oldest with the lowest rate."""
    paced = (counted(registry, key) for key in registry.keys_of(account))
    return min(paced, key=lambda key: registry.limits.rate(key) or math.inf)


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
