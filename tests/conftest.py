import os

import pytest
from hypothesis import HealthCheck, settings

from textspec.runtime.folders import cache_folder

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Tests share the compiled kernels, but never a cached result.
os.environ.setdefault("NUMBA_CACHE_DIR", str(cache_folder() / "kernels"))
# A fault must not pass for the clear error that a test expects.
os.environ["TEXTSPEC_DEBUG"] = "1"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TEXTSPEC_CACHE", str(tmp_path_factory.mktemp("cache")))
