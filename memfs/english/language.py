"""Whether the local distiller can parse a text. It reads English only."""

import re

from memfs.english.lexicon import is_known
from memfs.english.words import FUNCTION, listed

SAMPLE = 2000
WORD = re.compile(r"[^\W\d_]+")
CODE = re.compile(r"`[^`\n]{1,300}`|\S{0,200}[/_=\d\\]\S{0,200}")
CONTRACTED = re.compile(r"(?<=\w)['’]ve\b")  # alone, "ve" is Turkish
# The commonest words of other languages in the Latin alphabet, but for those that English shares.
FOREIGN = listed("""
    ich und ist nicht das der ein eine mein meine bin habe wir mit auf für zu sie bitte wie
    je suis est les une et mon mes pas nous avec dans pour que qui vous le du ai au
    yo soy el los las una mi es en por para con muy tengo estoy vivo gusta hola de la
    eu sou não uma meu minha em com você moro sono io il che di non ho mio mia della
    ik het een niet mijn en van jag och är att inte jeg og ikke jestem nie się jest mam
    ben bir ve bu için saya dan yang tidak tôi là của minä olen ja
""")


def is_english(text: str) -> bool:
    """Text without words, such as a number or a path, counts as English: nothing in it was missed."""
    words = WORD.findall(CONTRACTED.sub("", CODE.sub(" ", text[:SAMPLE])))
    letters = "".join(words)
    grammar = sum(word.lower() in FUNCTION for word in words if len(word) > 1 or word == "I")
    if sum(letter > "\u024f" for letter in letters) > len(letters) * (0.6 if grammar > 1 else 0.3):
        return False
    foreign = sum(word.lower() in FOREIGN for word in words[:1] + [word for word in words[1:] if word.islower()])
    plain = [word for word in words if word.islower() and len(word) > 2]
    unknown = sum(not is_known(word) for word in plain)
    if foreign and foreign + min(unknown, 1) > max(grammar, 1):
        return False
    return grammar > len(words) * 0.2 or unknown < 3 or unknown < len(plain) * 0.7
