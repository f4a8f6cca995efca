"""Ids for a file's definitions and scopes, which an edit elsewhere in the file leaves as they are."""

from collections import Counter
from hashlib import blake2b

from memfs.projects.code import facts as f


def identify(path: str, facts: f.Facts) -> None:
    """An id follows from a name, from what lies around it, and from how many namesakes came before it there."""
    seen: Counter[str] = Counter()

    def next_id(place: str) -> int:
        seen[place] += 1
        digest = blake2b(f"{seen[place]} {place}".encode(errors="surrogatepass"), digest_size=8).digest()
        return int.from_bytes(digest, signed=True)

    for each in facts.definitions:
        each.id = next_id(
            f"definition {facts.definitions[each.parent].id if each.parent != f.TOP else path} {each.name}"
        )
    owners = {each.scope: each.id for each in facts.definitions}
    for number, scope in enumerate(facts.scopes):
        around = facts.scopes[scope.parent].id if scope.parent != f.TOP else path
        # A type whose members are out of scope has a second scope just before theirs, for its body.
        scope.id = next_id(f"scope {around} {owners.get(number) or _body_of(facts, owners, number)}")


def _body_of(facts: f.Facts, owners: dict[int, int], number: int) -> int | None:
    return owners.get(number + 1) if number + 1 in owners and facts.scopes[number + 1].parent == f.TOP else None
