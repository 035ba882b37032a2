import pytest

from tests.support.desk import Desk


@pytest.fixture
def new_desk(tmp_path, user):
    """Makes a desk where nothing is installed yet."""
    return lambda prefs=None, **account: Desk(tmp_path, user, prefs, **account)
