"""What the wording of a text shows, whatever the query: counts that the ranker weighs. They know English only."""

from memfs.english.dates import WEEKDAYS
from memfs.text.patterns import lazy
from memfs.text.times import MONTHS

WORD = lazy(r"[^\W\d_]+")
CALENDAR = " ".join(name.lower() for name in (*MONTHS, *WEEKDAYS) if name != "May")
WORDS = {
    "first_person": "i my me mine we our us myself",
    "second_person": "you your yours yourself",
    "time_words": f"yesterday today tonight tomorrow ago last next recently since week weeks weekend month months year "
    f"years day days night morning summer winter spring autumn {CALENDAR}",
    "numbers": "two three four five six seven eight nine ten eleven twelve twice once dozen hundred thousand",
}
CUE_OF = {word: cue for cue, words in WORDS.items() for word in words.split()}
PATTERNS = {
    "numbers": lazy(r"\b\d+"),
    "names": lazy(r"(?<=[a-z] )[A-Z][a-z]|[\"“]\w"),
    "code": lazy(r"`[^`\n]{1,80}`"),
    "questions": lazy(r"[?？]"),
}
CUES = tuple(dict.fromkeys([*WORDS, *PATTERNS]))


def cues(text: str) -> bytes:
    """A count for each of `CUES`."""
    counts = dict.fromkeys(CUES, 0)
    for word in WORD.findall(text.lower()):
        if word in CUE_OF:
            counts[CUE_OF[word]] += 1
    for cue, pattern in PATTERNS.items():
        counts[cue] += len(pattern.findall(text))
    return bytes(min(count, 255) for count in counts.values())
