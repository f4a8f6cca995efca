"""Between bytes and text."""

import codecs
import json
from typing import NamedTuple

LEGACY = ("windows-1252", "iso-8859-1")  # the second reads any bytes
EMPTY = (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)


class Decoded(NamedTuple):
    text: str
    encoding: str
    mark: bytes  # the byte-order mark, which is no part of the text


def decoded(data: bytes, declared: str | None = None) -> Decoded:
    """A file as UTF-8, UTF-16 or UTF-32, or else as it says or as Windows saves it. Statistics misread valid UTF-8."""
    if data in EMPTY:  # the library takes no text for a failure, and logs a warning
        return Decoded("", json.detect_encoding(data), b"")
    from bs4.dammit import UnicodeDammit

    found = UnicodeDammit(data, user_encodings=[json.detect_encoding(data), declared or LEGACY[0], *LEGACY])
    return Decoded(found.unicode_markup or "", found.original_encoding or "utf-8", data.removesuffix(found.markup))


def whole_characters(data: bytes) -> bytes:
    """The start of a file, without a character that the cut goes through."""
    decoder = codecs.getincrementaldecoder(json.detect_encoding(data))("ignore")
    decoder.decode(data)
    return data.removesuffix(decoder.getstate()[0])


def encodable(text: str) -> str:
    """JSON can hold half a surrogate pair, as when a client cuts an emoji. UTF-8 cannot."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def plainly_spaced(text: str) -> str:
    """With a space for each no-break space, which pasting brings along. The length stays."""
    return text.replace("\xa0", " ").replace("\u202f", " ")


def caseless(text: str) -> str:
    """In small letters, of which Turkish has two for I and Greek two for Σ. The length stays."""
    return text.replace("İ", "i").lower().replace("ı", "i").replace("ς", "σ")
