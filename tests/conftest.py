import pytest


@pytest.fixture(autouse=True)
def data_folder(tmp_path_factory, monkeypatch):
    """Keeps every test, and every process that it starts, out of the user's own data folder."""
    folder = tmp_path_factory.mktemp("data") / "kings-corner-rl"
    monkeypatch.setenv("KC_DATA_DIR", str(folder))
    return folder
