import pytest

from language.games import Folder


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
