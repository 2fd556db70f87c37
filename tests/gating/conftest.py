import pytest

from tests.gating.teams import GatingTeam


@pytest.fixture
def team(tmp_path):
    return GatingTeam(tmp_path / "team")
