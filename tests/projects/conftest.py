import pytest
from projects.repos import kiln


@pytest.fixture
def repo(tmp_path):
    return kiln(tmp_path)
