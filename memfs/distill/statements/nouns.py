"""The grammar's word classes, and the kinds of person and thing that nouns name."""

from collections.abc import Sequence

from memfs.english import words as w
from memfs.english.normal import folded, singular
from memfs.english.words import ARTICLES, BE, POSSESSIVES, listed

Words = Sequence[str]


DETERMINERS = ARTICLES | POSSESSIVES | listed("this that these those some any every each another all both no")
PREPOSITIONS = w.PREPOSITIONS - listed("up out off down like past except") | listed("than every instead-of")
PRONOUNS = listed(
    "it this that these those them him her he she they you me us there here what who which something anything "
    "everything nothing someone everyone one"
)
AUXILIARIES = BE | listed("has have had do does did")
UNCHANGING = listed("set reset put cut hit split shut")  # the same in the past, which is the likelier reading
RELATIVES = listed("that which who whom where when whose")
# One may have several, so "my friend" does not pick out the same one each time.
SEVERAL = listed(
    "friend colleague coworker co-worker teammate neighbor neighbour cousin aunt uncle niece nephew child kid client "
    "customer student classmate buddy pal grandchild relative hobby goal dream passion project pet interest skill "
    "allergy inspiration priority strength weakness mentor hero idol member fan"
)
KIN = listed(
    "sister brother son daughter mother mom mum father dad parent wife husband spouse partner girlfriend boyfriend "
    "fiance fiancee grandmother grandma grandfather grandpa family roommate flatmate baby dog cat"
)
ROLES = listed(
    "manager boss supervisor landlord landlady doctor gp dentist therapist accountant lawyer advisor adviser trainer "
    "coach master director president chair captain "
    "vet physician hairdresser barber lead ceo cto owner maintainer contact wife husband spouse partner "
    "girlfriend boyfriend employer bank"
)


def is_name(word: str) -> bool:
    return word != "I" and (word != word.lower() or word[0] in '`"“')


def is_exact(word: str) -> bool:
    """A name, a number or an identifier."""
    return is_name(word) or not word.replace("-", "").replace("'", "").isalpha()


def head(words: Words) -> str:
    """The noun that a simple phrase is about, in the singular."""
    return singular(folded(words[-1])) if words else ""
