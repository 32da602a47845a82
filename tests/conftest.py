import os

import pytest


def pytest_collection_modifyitems(items):
    for item in items:
        if "benchmarks" in item.keywords and not os.environ.get("ABSA_DATA_DIR"):
            item.add_marker(pytest.mark.skip(reason="ABSA_DATA_DIR is not set"))


@pytest.fixture(scope="session", autouse=True)
def cold_cache(tmp_path_factory):
    """Tests neither read nor fill the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ABSA_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield
