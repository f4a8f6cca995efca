"""Hub keys. Each is 256 random bits, so a plain hash is enough, and looks like no other service's key."""

import hashlib
import hmac
import re
import secrets

from memfs.server.hub.registry import Key, Registry

START = "memfs_key_"
KEY = re.compile(rf"{START}[0-9A-Za-z]{{8,}}")  # also one that was cut short
ID_LENGTH = 8


def issue(account: str, label: str, now: str) -> tuple[str, Key]:
    """The key, to be shown once, and what is stored of it."""
    id = secrets.token_hex(ID_LENGTH // 2)
    secret = f"{START}{id}{secrets.token_hex(32)}"
    return secret, Key(id=id, account=account, sha256=_hashed(secret), created=now, label=label)


def valid(registry: Registry, secret: str) -> Key | None:
    """What is stored of a key that opens an account."""
    key = registry.keys.get(secret.removeprefix(START)[:ID_LENGTH])
    if not key or key.revoked or not hmac.compare_digest(key.sha256, _hashed(secret)):
        return None
    return key if key.account in registry.accounts else None


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
