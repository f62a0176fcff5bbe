from itertools import islice

import pytest

from tests.fuzzing import READERS, attempts


@pytest.mark.parametrize("name", READERS)
def test_a_damaged_file_is_read_or_refused_in_our_words(name):
    assert {*islice(attempts(name, seed=0), 150)} == {True, False}
