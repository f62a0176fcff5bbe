import functools

import pytest
from hypothesis import settings

import han_viz

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def bundled():
    return functools.cache(lambda name: han_viz.load(name, "cpu"))
