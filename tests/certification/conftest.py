import pytest

from tests.certification.worlds import Team


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path / "team")
