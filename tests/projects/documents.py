"""Small PDF and Word files, built from their words."""

import io
import zipfile
from xml.sax.saxutils import escape

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def pdf(pages, bookmarks=(), encrypted=False):
    """A page is its lines in one string, with an empty one between paragraphs. A bookmark is (title, page from 1)."""
    first_mark = 5 + 2 * len(pages)
    kids = " ".join(f"{5 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R/Outlines 4 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
        f"<</First {first_mark} 0 R>>" if bookmarks else "<<>>",
    ]
    for page in pages:
        shown = "".join(f"<{line.encode('cp1252').hex()}> Tj T* " for line in page.split("\n"))
        stream = f"BT /F 10 Tf 12 TL 72 720 Td {shown}ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    for at, (title, page) in enumerate(bookmarks, 1):
        following = f"/Next {first_mark + at} 0 R" if at < len(bookmarks) else ""
        objects.append(f"<</Title({title})/Parent 4 0 R/Dest[{3 + 2 * page} 0 R/Fit]{following}>>")
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<00><00>]" * encrypted
    trailer = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{lock}>>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {len(objects) + 1}\n{table}{trailer}".encode("latin-1")


def docx(paragraphs, doctype="", raw=""):
    """A paragraph that starts with `# ` or `## ` is a heading. `raw` is XML that follows them."""
    body = ""
    for paragraph in paragraphs:
        level = len(paragraph) - len(paragraph.lstrip("#"))
        style = f'<w:pPr><w:pStyle w:val="Heading{level}"/></w:pPr>' if level else ""
        body += f"<w:p>{style}<w:r><w:t>{escape(paragraph[level:].strip())}</w:t></w:r></w:p>"
    xml = f'{doctype}<w:document xmlns:w="{WORD}"><w:body>{body}{raw}</w:body></w:document>'
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("word/document.xml"), xml, zipfile.ZIP_DEFLATED)
    return file.getvalue()
