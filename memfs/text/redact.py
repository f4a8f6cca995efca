"""Secrets become `[redacted:KIND]` before anything is written."""

import re

URL_PASSWORD = re.compile(r"(?<=://)([^\s:/@]{1,128}):[^\s/@]{1,256}(?=@)")


def redact(text: str) -> str:
    return URL_PASSWORD.sub(r"\1:[redacted:password]", text)
