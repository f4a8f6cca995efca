"""Which words carry a text's meaning."""

import re

PLAIN = re.compile(r"\b[^\W\d_]{3,20}\b")
_STOP = """
a about above after again all also am an and any anyone anything are aren as at be because been before being below
between both but by can cannot could couldn d did didn do does doesn doing don done down during each either else ever
few for from further get gets got had hadn has hasn have haven having he her here hers herself him himself his how i
if in into is isn it its itself just let ll m many may me might more most much must my myself no nor not of off on once
only or other our ours ourselves out over own please re s same shall she should shouldn so some something such t than
that the their theirs them themselves then there these they this those through to too under until up us ve very was
wasn we were weren what whatever when where whether which while who whom whose why will with would wouldn yet you your
yours yourself
"""
STOP_WORDS = frozenset(_STOP.split())


def plain_words(text: str) -> list[str]:
    """The ordinary words in a Latin script, without the little ones."""
    return [word for word in PLAIN.findall(text.lower()) if word not in STOP_WORDS and max(word) < "\u0250"]
