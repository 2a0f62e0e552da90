"""From a path, as users type it, to the file that holds an agent's weights."""

# os.path is used because pathlib raises for a name that is too long, or an unknown user's home.
# ruff: noqa: PTH100, PTH111, PTH112, PTH116

import os
import re
from contextlib import suppress
from pathlib import Path

from kc_env.core import files
from kc_env.core.errors import AgentError, brief

RUN_WEIGHTS = ("best.safetensors", "latest.safetensors")
_NORMALIZED = ":normalize="
_TEMPERATURE = re.compile(r"[:,]\s*temperature\s*=[^:,]*", re.IGNORECASE)
_ZIP_MAGIC = b"PK\x03\x04"


def find_weights(text: str) -> Path | None:
    """The file itself, a run folder's weights, or the zip whose suffix was left off."""
    given = os.path.expanduser(text.partition(_NORMALIZED)[0])
    is_folder = os.path.isdir(given)
    # Stable-Baselines3 adds the suffix when it saves, so its users are used to leaving it off.
    tries = [f"{given}/{name}" for name in RUN_WEIGHTS] if is_folder else [given]
    for path in [*tries, f"{given}.zip"] if given else []:
        if _exists(path):
            return Path(path)
    if is_folder:
        raise AgentError(f"{text} is not a run folder: it holds no {' or '.join(RUN_WEIGHTS)}")
    return None


def find_statistics(text: str) -> Path | None:
    """The second file of `model.zip:normalize=vecnormalize.pkl`."""
    _, is_given, statistics = text.partition(_NORMALIZED)
    return Path(os.path.expanduser(statistics)) if is_given else None


def split_temperature(text: str) -> tuple[str, str]:
    """A name without its `:temperature=T`, and that part, which is empty if it has none."""
    found = _TEMPERATURE.search(text)
    return (text.replace(found[0], "", 1), found[0]) if found else (text, "")


def temperature_in(part: str) -> float:
    text = part.partition("=")[2]
    with suppress(ValueError):
        if 0 <= float(text) <= 1e6:
            return float(text)
    raise AgentError(f"a temperature must be a number from 0 to 1,000,000, not {brief(text)}")


def is_zip(path: Path) -> bool:
    """Decided by the content, or by the suffix if the content is neither a zip nor weights."""
    with files.reading(path) as file:
        start = file.read(9)
    is_safetensors = start[8:] == b"{"  # the length of its header, and then that JSON
    return start.startswith(_ZIP_MAGIC) or (path.suffix.lower() == ".zip" and not is_safetensors)


def name_of(text: str, file: Path) -> str:
    """A run goes by the name of its folder, and a file by its own."""
    if os.path.isdir(folder := os.path.abspath(os.path.expanduser(text))):
        return Path(folder).name
    if file.name in RUN_WEIGHTS:
        return f"{file.resolve().parent.name}/{file.stem}"
    return file.stem if file.suffix[1:2].isalpha() else file.name  # lr0.001 has no suffix


def _exists(path: str) -> bool:
    """Unlike `os.path.exists`, it reports a folder that may not be read."""
    try:
        os.stat(path)
    except PermissionError as error:
        raise AgentError(f"cannot read {path}: {error.strerror}") from None
    except (OSError, ValueError):
        return False
    return True
