import pytest

from memfs.text.unicode import decoded


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("text", ["", "Café in Zürich.\n"])
def test_a_file_is_read_without_a_warning_and_can_be_saved_as_it_was(caplog, encoding, text):
    found = decoded(text.encode(encoding))
    assert found.text == text and not caplog.records
    assert found.mark + "New.".encode(found.encoding) == "New.".encode(encoding)
