"""Where a statement belongs: its kind, its page and its heading. Pages are few, however many subjects there are."""

from typing import NamedTuple

from memfs.distill.statements.nouns import KIN, ROLES, SEVERAL, head
from memfs.distill.statements.slots import Reading
from memfs.english.kinds import kind_of
from memfs.english.normal import normal_words
from memfs.english.words import listed

NOTES = "Notes"
THEMES = {
    "Health": listed("allergy allergic doctor dentist medication diet vegan vegetarian therapist weigh blood asthma"),
    "Family and friends": KIN | listed("friend cousin aunt uncle niece nephew child kid neighbor married"),
    "Work": listed("employer job team manager work colleague coworker salary office client standup meeting commute"),
    "Home": listed("home address dwelling rent landlord apartment house mortgage wifi garden"),
    "Travel": listed("flight trip passport hotel visa holiday vacation seat airline"),
    "Software": listed(
        "api server database service deploy deployment branch repo repository test timeout port endpoint cache config "
        "backend frontend editor shell browser framework version staging production commit build"
    ),
}
TASTES = listed("like prefer preferred favorite")


class Filing(NamedTuple):
    kind: str
    lasting: bool
    topic: str
    section: str | None = None


def filing(text: str, reading: Reading, speaker: str) -> Filing:
    clause, slots = reading.clause, reading.slots
    subject = slots.subject if slots else clause.subject if clause else ()
    said = {*normal_words(slots.attribute if slots else ""), *normal_words(text)}
    theme = next((title for title, marks in THEMES.items() if marks & said), None)
    if clause and clause.tense == "order":
        return Filing("instruction", not clause.cues.passing, "Instructions")
    if not clause or subject[:1] not in (("I",), ("my",)):
        # A theme's words are too common to file statements about the world by.
        technical = theme in ("Software", "Work") and subject[:1] == ("the",) and not any(map(str.istitle, subject))
        return Filing("fact", False, theme if theme and technical else NOTES)
    own = subject == ("I",)
    if own and (
        TASTES & set(normal_words(slots.attribute if slots else ""))
        or clause.verb in ("like", "love", "hate", "prefer")
    ):
        return Filing("preference", not clause.cues.passing, "Preferences")
    tool = slots and slots.value and slots.attribute != "employer" and kind_of(slots.value.split())
    topic = theme or ("Tools and belongings" if tool else "About me" if speaker == "user" else speaker)
    if not slots and clause.tense == "past":
        return Filing("event", False, topic)
    about_others = head(subject) in KIN | ROLES | SEVERAL
    return Filing("profile" if own else "fact", bool(slots) and own and not about_others, topic)
