import pytest

from tests import fuzz


@pytest.mark.parametrize("name", fuzz.PARSERS)
def test_any_input_gives_rows_or_one_of_our_own_errors(name):
    assert {fuzz.is_accepted(name, seed) for seed in range(150)} == {True, False}
