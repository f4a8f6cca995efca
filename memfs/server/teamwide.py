"""A recall on a hub. The pages that others share are searched together, however many vaults they come from."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from memfs.recall import Decision, Hit, Recall
from memfs.recall.request import Request
from memfs.server.embedding import embedding_once
from memfs.server.errors import passing_over
from memfs.server.hub.rules import shared_with
from memfs.server.merging import merged
from memfs.server.views import SharedView, View, WholeView
from memfs.server.views.shared import search
from memfs.server.views.shared_index import IN, Source

if TYPE_CHECKING:
    from memfs.server.access import Access

UNREADABLE = Recall("", [], [Decision("stop", "this vault cannot be read just now")])


def recall(access: "Access", request: Request, options: Mapping[str, Any], vault: str | None) -> Recall:
    """Over one vault, or else all that the caller reads."""
    with embedding_once():
        first = access.view(vault)
        results = {first.name: _labelled(first.recall(request.query, **options), first.name)}
        if not vault:
            results |= _others(access, first, request, options)
    if list(results) == [access.name]:
        return results[access.name]
    return merged(results, 1 if vault else len(access.reaches), request.budget, request.count_tokens)


def _others(access: "Access", own: View, request: Request, options: Mapping[str, Any]) -> dict[str, Recall]:
    results, sources = dict.fromkeys(list(access.reaches)[1:], UNREADABLE), dict[str, Source]()
    for view in access.others():
        with passing_over():
            if isinstance(view, SharedView):
                sources[view.name] = view.source()
                del results[view.name]
            else:
                results[view.name] = _labelled(view.recall(request.query, **options), view.name)
    if sources:
        assert isinstance(own, WholeView)
        results[", ".join(sources)] = _pages(access, own, sources, request, options)
    return results


def _pages(
    access: "Access", own: WholeView, sources: dict[str, Source], request: Request, options: Mapping[str, Any]
) -> Recall:
    indexes, hidden = access.site.shared_indexes, [f"{id}{IN}{vault}" for id in request.exclude for vault in sources]
    # With the caller's own share in it, the whole team has one index and not one each.
    if (reach := shared_with(access.registry, access.name).get(access.name)) and not reach.whole:
        sources = sources | {own.name: (source := SharedView(own.name, own.workspace, reach, indexes).source())}
        hidden += [f"{doc.id}{IN}{own.name}" for doc in source.shown.docs]
    if len(sources) == 1:
        return _labelled(search(indexes, sources, request.query, options), *sources)
    found = search(indexes, dict(sorted(sources.items())), request.query, {**options, "exclude": hidden})
    return Recall("", list(map(_apart, found.hits)), found.steps)


def _labelled(found: Recall, vault: str) -> Recall:
    return replace(found, hits=[replace(hit, vault=vault) for hit in found.hits])


def _apart(hit: Hit) -> Hit:
    id, _, vault = hit.id.partition(IN)
    sources = tuple(source.removesuffix(IN + vault) for source in hit.sources)
    return replace(hit, id=id, vault=vault, sources=sources, session=hit.session.removesuffix(IN + vault))
