import os
from uuid import uuid4

import pytest

# Each of pytest-xdist's workers has one core. NumPy and torch read these as they are imported.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")


@pytest.fixture(autouse=True)
def data_folder(tmp_path_factory, monkeypatch):
    """Keeps every test, and every process that it starts, out of the user's own data folder."""
    folder = tmp_path_factory.mktemp(uuid4().hex[:12], numbered=False) / "kings-corner-rl"
    monkeypatch.setenv("KC_DATA_DIR", str(folder))
    return folder
