"""Bytes become the text that was saved, and a file that cannot be read gets the true cause."""

import errno
import io
import random
from pathlib import Path

import pytest

from kc_env import FormatError, Record, parse_position
from kc_env.core import files, notation
from kc_env.core.errors import NewerFormatError, UnreadableFileError

FIXTURES = Path(__file__).parents[1] / "fixtures"
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-32"]
SHORT = ["shown: 7♥", "hand: A♠ 2♣\nN: 3♦", "N:K♠️", "A♤ A♧ A♡ A♢", "hand: 9C", "KH…6C", "N:\xa0JS"]
NOTES = ["Zoë", "“Friday” – €5", "Šárka's 🃏", "Игра", "金曜日", "═════", "coding: latin-1", "é"]


def read(data):
    return files.read_stream(io.BytesIO(data), "it")


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_text_reads_back_however_short_or_full_of_symbols(encoding):
    chance = random.Random(0)
    samples = SHORT + [path.read_text() for path in sorted(FIXTURES.glob("*.[tj][xos]*"))]
    for sample in samples:
        for text in (sample, *(f"# {note}\n{sample}" for note in NOTES)):
            newline = chance.choice(["\n", "\r\n", "\r"])
            data = text.replace("\n", newline).encode(encoding, errors="replace")
            assert read(data) == text.encode(encoding, errors="replace").decode(encoding)


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"", ""),
        (b"\xef\xbb\xbf", ""),
        (b"\xff\xfe", ""),
        (b"\xef\xbb\xbf\xef\xbb\xbfN: JS\r\n\x1a", "N: JS\n"),
        (b"\x1b[0m \xe2\x99\xa0", "\x1b[0m ♠"),
        (b"# Z\x81rich\nN: JS", "# Z\x81rich\nN: JS"),  # from DOS: not a letter of Windows-1252
    ],
)
def test_the_edges_of_a_file(data, text):
    assert read(data) == text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_either_byte_order_reads_with_its_mark_and_is_never_misread_without(encoding):
    for name in ("cross-position.txt", "solitaire-position.txt"):
        text = (FIXTURES / name).read_text()
        assert read(f"\ufeff{text}".encode(encoding)) == text
        with pytest.raises(FormatError):
            parse_position(read(text.encode(encoding)))


@pytest.mark.parametrize(
    "data", [b"\x89PNG\r\n\x1a\n\0\0", "N: JS".encode("utf-16")[:-1], b"\xef\xbb\xbfN: \xff"]
)
@pytest.mark.parametrize("parse", [parse_position, Record.from_json])
def test_what_is_not_text_is_refused(data, parse):
    with pytest.raises(FormatError):
        parse(read(data))


def test_a_dash_is_a_dash_beside_a_byte_that_windows_1252_lacks():
    assert notation.tidy(read(b"\x81 KH\x966C"), 99).endswith("kh-6c")


def test_a_newer_version_is_told_apart_from_damage():
    with pytest.raises(NewerFormatError, match=r"from a newer release: .* version 2"):
        files.check_format({"format": "f", "version": 2}, "it", "f", newest=1)
    for version in (0, -1, "2", None, True):
        with pytest.raises(FormatError) as caught:
            files.check_format({"format": "f", "version": version}, "it", "f", newest=1)
        assert type(caught.value) is FormatError


def test_a_file_that_may_not_be_read_is_told_apart_from_damage(monkeypatch):
    def denied(*_):  # file modes would not stop root
        raise PermissionError(errno.EACCES, "Permission denied")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", denied)
        with pytest.raises(UnreadableFileError, match="cannot read mine: Permission denied"):
            files.read_text("mine")
