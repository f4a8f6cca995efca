"""Cutting a long text into the parts that search ranks and recall quotes."""

BREAKS = ("\n\n", "\n", ". ", "? ", "! ", "。", "; ", ", ", " ")


def cut(text: str, limit: int, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    """Spans of at most `limit` characters that cover `text[start:end]`, each ending at the best break in reach."""
    end = len(text) if end is None else end
    spans = []
    while end - start > limit:
        # Stopping short of the end keeps the last part from being a scrap.
        earliest, latest = start + limit // 3, min(start + limit, end - limit // 4)
        found = ((text.rfind(mark, earliest, latest), mark) for mark in BREAKS)
        stop = next((at + len(mark) for at, mark in found if at >= 0), latest)
        spans.append((start, stop))
        start = stop
    return [*spans, (start, end)]
