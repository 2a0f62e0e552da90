import pytest

from transcripts import GOLDEN, TRANSCRIPTS


@pytest.mark.parametrize("file", TRANSCRIPTS)
def test_version_0_has_not_changed(file):
    assert list(TRANSCRIPTS[file]()) == (GOLDEN / file).read_text().splitlines()
