"""A Word file, by way of the HTML that mammoth makes of it."""

from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

import mammoth

from memfs.errors import MemfsError, TooLargeError
from memfs.projects.formats.draft import Draft
from memfs.projects.formats.html import drafted
from memfs.projects.formats.names import MIB

MOST_UNPACKED = 256 * MIB
COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")  # holds the old format, and also an encrypted file of the new one
STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='HTML Preformatted'] => pre:separator('\\n')
p[style-name^='toc '] => !
"""


def draft(data: bytes) -> Draft:
    if data.startswith(COMPOUND_FILE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise MemfsError("It is encrypted.")
    if data.startswith(COMPOUND_FILE):
        raise MemfsError("It is in Word's old format.", "Save it as .docx.")
    with ZipFile(BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED:
            raise TooLargeError(f"It unpacks to more than {MOST_UNPACKED // MIB} MiB.")
    html = mammoth.convert_to_html(
        BytesIO(data), style_map=STYLES, include_embedded_style_map=False, convert_image=lambda _: []
    )
    return replace(drafted(html.value), numbers=())
