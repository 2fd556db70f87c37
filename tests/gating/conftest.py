import pytest

from tests.gating.teams import GatingTeam


@pytest.fixture
def team(tmp_path):
    return GatingTeam(tmp_path / "team")


@pytest.fixture(scope="package")
def _first_to_trust(tmp_path_factory):
    team = GatingTeam(tmp_path_factory.mktemp("trusting") / "team")
    team.earn_trust()
    return team


@pytest.fixture
def trusting(_first_to_trust, tmp_path):
    """A team whose judge has earned trust in Hebrew."""
    return _first_to_trust.copied_to(tmp_path / "trusting")
