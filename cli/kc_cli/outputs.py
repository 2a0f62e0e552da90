"""The check that every output flag goes through, before the command does its work."""

import os
import re
from pathlib import Path

# An output replaces only an earlier output of its own kind, which is known by its content.
_KINDS = {
    "csv": ("a CSV report", rb"\W*agent\W+opponent\W+measure\W.*kings-corner-"),
    "html": ("an HTML report", rb'<!doctype html>.*<meta name="format" content="kings-corner-'),
    "table": ("a comparison's table", rb"\W*group\W.*kings-corner-comparison"),
    "figure": ("a comparison's figure", rb"(%PDF|\x89PNG|<\?xml).*kings-corner-rl"),
    "onnx": ("an exported network", rb"\x08.\x12\x0fkings-corner-rl"),
    "gif": ("a GIF", rb"GIF8[79]a"),
}
_RUN_FILES = ("*.safetensors", "progress.csv", "evaluations.csv", "agents.json", "trial.json")


def check_outputs(folder: Path | None = None, **files: str | Path | None) -> None:
    """Refuse a path that cannot be written, or that holds a file of another kind.

    Each keyword is a kind of file, as in `csv=path`. `folder` is one to add new files to.
    """
    from kc_env import FormatError

    seen = set()
    for kind, path in {**files, "folder": folder}.items():
        if path is None:
            continue
        try:
            target = Path(os.path.realpath(Path(path).expanduser()))
            cause = "two outputs would go there" if target in seen else _obstacle(target, kind)
        except (OSError, RuntimeError, ValueError) as error:
            cause = str(getattr(error, "strerror", error))
        if cause:
            raise FormatError(f"cannot write {path}: {cause}")
        seen.add(target)


def _obstacle(target: Path, kind: str) -> str | None:
    if kind != "folder":
        if (target.parent / "recipe.toml").exists() and any(map(target.match, _RUN_FILES)):
            return "a run keeps its own file under that name"
        if target.exists() and not target.is_file():
            return "it is not an ordinary file"
        description, signature = _KINDS[kind]
        if target.exists() and target.stat().st_size:
            with target.open("rb") as file:
                if not re.match(signature, file.read(2**22), re.DOTALL):
                    return f"the file that is there is not {description}, so choose another name"
        target = target.parent
    nearest = next(place for place in (target, *target.parents) if place.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        return f"{nearest} is not a folder that can be written to"
    return None
