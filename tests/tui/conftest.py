import gc

import pytest


@pytest.fixture(autouse=True)
def small_heap():
    """Freeze existing objects, so that garbage collection skips the imported modules."""
    gc.freeze()
    yield
    gc.collect(1)
    gc.unfreeze()
