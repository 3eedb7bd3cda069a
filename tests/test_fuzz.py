import pytest

from serdes import PreviewError, preview
from tests import fuzz
from tests.helpers import design


@pytest.mark.parametrize("name", fuzz.PARSERS)
def test_any_input_gives_rows_or_one_of_our_own_errors(name):
    assert {fuzz.is_accepted(name, seed) for seed in range(150)} == {True, False}


def test_endless_timestamp_formats_are_refused():
    with pytest.raises(PreviewError, match="20,000 characters"):
        preview([], design("a TIMESTAMP", {"timestamp.formats": "9" * 20_001}))
