"""Weights files: safetensors, with the game, encoding and architecture in the metadata."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from kc_agents.policy.features.versions import versions
from kc_agents.policy.network import ARCHITECTURE, Network, Shape
from kc_agents.policy.sizes import FULL_SIZE_ONLY, Size, Sizes
from kc_env.catalog import GAMES
from kc_env.core import files
from kc_env.core.errors import FormatError, OptionError, brief, one_line
from kc_env.cross.options import CrossRules
from kc_env.kernels.jit import Array

FORMAT, VERSION = "kings-corner-weights", 1
MAX_BYTES = 2**30
_NOT_IN_NUMPY = ("BF16", "F8_", "F6_", "F4")
_KEY = "kings-corner"  # one JSON entry, because safetensors writes several in no fixed order


def write_tensors(path: files.PathLike, tensors: Mapping[str, Array], header: Any) -> None:
    files.write_whole(path, _serialized(tensors, header))


def _serialized(tensors: Mapping[str, Array], header: Any) -> bytes:
    arrays = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
    return save(arrays, {_KEY: json.dumps(header)})


def read_header(path: files.PathLike) -> Any:
    """The JSON in a file's metadata, unchecked. It is None if another program wrote the file."""
    with _opened(path) as file:
        return _header_of(file, path)


def read_tensors(
    path: files.PathLike, expected: str, newest: int
) -> tuple[dict[str, Array], dict[str, Any]]:
    """The tensors and the header of a file in the `expected` format."""
    with _opened(path) as file:
        header, names = _header_of(file, path), file.keys()
        files.check_format(header, str(path), expected, newest)
        if any(file.get_slice(name).get_dtype().startswith(_NOT_IN_NUMPY) for name in names):
            return _read_as_float32(files.expand_home(path)), header
        return {name: file.get_tensor(name) for name in names}, header


def _header_of(file: Any, path: files.PathLike) -> Any:
    return files.parse_json((file.metadata() or {}).get(_KEY, "null"), str(path))


@contextmanager
def _opened(path: files.PathLike) -> Iterator[Any]:
    location = files.expand_home(path)
    try:
        if not location.is_file():
            raise FormatError(f"cannot read {path}: there is no such file")
        if location.stat().st_size > MAX_BYTES:
            raise FormatError(f"{path} is too large: the limit is {MAX_BYTES:,} bytes")
        # safetensors would call any file that it cannot open missing.
        with files.reading(path), safe_open(location, "numpy") as file:
            yield file
    except OSError as error:
        raise FormatError(f"cannot read {path}: {error.strerror or error}") from None
    except SafetensorError as error:
        raise FormatError(
            f"{path} is cut short or is not a safetensors file ({one_line(error)})"
        ) from None


def _read_as_float32(location: Path) -> dict[str, Array]:
    from safetensors.torch import load_file  # only such files cost the import of torch

    try:
        tensors = load_file(location).items()
        return {name: (t.float() if t.is_floating_point() else t).numpy() for name, t in tensors}
    except (RuntimeError, SafetensorError) as error:
        raise FormatError(
            f"{location} stores numbers in a type that cannot be read ({one_line(error)})"
        ) from None


def save_network(path: files.PathLike, network: Network, **training: Any) -> None:
    """`training` is kept in the header, to say where the weights came from."""
    files.write_whole(path, network_bytes(network, **training))


def network_bytes(network: Network, **training: Any) -> bytes:
    header = {
        "format": FORMAT,
        "version": VERSION,
        "game": network.game,
        "encoding": network.encoding,
        "architecture": {"name": ARCHITECTURE, **asdict(network.shape)},
        "training": training,
    }
    if network.sizes != FULL_SIZE_ONLY:
        header["sizes"] = [size._asdict() for size in network.sizes]
    return _serialized(network.tensors, header)


def load_network(path: files.PathLike, game: str | None = None) -> Network:
    tensors, header = read_tensors(path, FORMAT, VERSION)
    found = header.get("game")
    if not isinstance(found, str) or found not in GAMES:
        raise FormatError(f"{path} holds weights for an unknown game, {brief(found)}")
    if game not in (None, found):
        raise FormatError(f"{path} holds weights for the {found} game, not the {game} game")
    encoding, known = header.get("encoding"), versions(found)
    if not isinstance(encoding, str) or encoding not in known:
        raise FormatError(
            f"{path} uses the encoding {brief(encoding)}, "
            f"and this release has {' and '.join(map(repr, known))}"
        )
    shape = _read_shape(path, header.get("architecture"), len(tensors))
    if (name := Network(found, shape, tensors, encoding).first_mismatch()) is not None:
        raise FormatError(f"{path} does not match its architecture at {brief(name)}")
    floats = {name: _as_float32(path, name, tensor) for name, tensor in tensors.items()}
    sizes = _read_sizes(path, header["sizes"]) if "sizes" in header else FULL_SIZE_ONLY
    return Network(found, shape, floats, encoding, sizes)


def _read_sizes(path: files.PathLike, listed: Any) -> Sizes:
    options = CrossRules.options()
    with suppress(KeyError, TypeError, OptionError):
        values = [[options[key].checked(key, each[key]) for key in Size._fields] for each in listed]
        if values:
            return tuple(map(Size._make, values))
    raise FormatError(f"{path} is damaged: sizes must list ranks, suits and sides: {brief(listed)}")


def _as_float32(path: files.PathLike, name: str, tensor: Array) -> Array:
    if tensor.dtype.kind != "f":
        raise FormatError(f"{path} holds {tensor.dtype} in {brief(name)}, where weights are floats")
    if not np.isfinite(tensor).all():
        raise FormatError(f"{path} holds values that are not finite numbers in {brief(name)}")
    if np.abs(tensor).max() > np.finfo(np.float32).max:
        raise FormatError(f"{path} holds values that overflow float32 in {brief(name)}")
    return tensor.astype(np.float32)


def _read_shape(path: files.PathLike, architecture: Any, tensors: int) -> Shape:
    if isinstance(architecture, dict) and architecture.get("name") == ARCHITECTURE:
        sizes: dict[str, Any] = {key: architecture.get(key) for key in asdict(Shape())}
        if all(type(size) is int for size in sizes.values()):
            shape = Shape(**sizes)
            if 0 <= shape.depth < tensors and min(shape.width, shape.move_width) > 0:
                return shape
    raise FormatError(f"{path} has an architecture that this release lacks: {brief(architecture)}")
