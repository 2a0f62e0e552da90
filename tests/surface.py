"""The public surface, one promise to a line.

`python tests/surface.py` adds what is new to tests/golden/surface.txt. It never removes a line.
"""

import contextlib
import dataclasses
import importlib
import inspect
import io
import json
import sys
import tempfile
from pathlib import Path
from unittest import mock

import gymnasium as gym
import typer.main

import kc_env
import kc_training
from kc_cli.main import app, main
from kc_env.envs import GAME_OF_ID

LISTED = Path(__file__).parent / "golden" / "surface.txt"
FIXTURES = Path(__file__).parent / "fixtures"
PACKAGES = ("kc_env", "kc_agents", "kc_eval", "kc_training")
MODULES = {
    "kc_env.device.stepper": ["DeviceStepper"],
    "kc_env.envs.aec": ["CrossAECEnv", "env"],
    "kc_env.envs.sb3": ["SB3VecEnv"],
    "kc_env.render": ["draw"],
    "kc_env.stepper": ["Lineup", "Stepper"],
}
# The packages call these on each other. docs/api.md tells users to rely only on what it names.
INTERNAL = {"FORMAT", "VERSION", "appraise", "check_view", "decode_into", "from_name"}
INTERNAL |= {"model_config", "observe_into", "refusal", "validated"}


def public_names():
    return {name: importlib.import_module(name).__all__ for name in PACKAGES} | MODULES


def _parameters(name, function):
    parameters = inspect.signature(function).parameters.values()
    for place, parameter in enumerate(p for p in parameters if p.name != "self"):
        position = f" at {place}" * (parameter.kind is parameter.POSITIONAL_OR_KEYWORD)
        default = f"={parameter.default!r}" * (parameter.default is not parameter.empty)
        stars = "**" * (parameter.kind is parameter.VAR_KEYWORD)
        yield f"{name}({stars}{parameter.name}{default}){position}"


def _members(name, kind):
    own = [base for base in kind.__mro__ if base.__module__.startswith("kc_")]
    members = {member for base in own for member in vars(base) if member[0] != "_"} - INTERNAL
    if dataclasses.is_dataclass(kind):
        members |= {field.name for field in dataclasses.fields(kind)}
    elif issubclass(kind, Exception):
        yield f"{name} is a {kind.__base__.__name__}"
    elif any("__init__" in vars(base) for base in own) and not getattr(kind, "_is_protocol", False):
        yield from _parameters(name, kind)
    for member in sorted(members):
        yield f"{name}.{member}"
        if inspect.isroutine(method := getattr(kind, member, None)):
            yield from _parameters(f"{name}.{member}", method)


def python():
    for module, names in public_names().items():
        for name in names:
            thing, name = getattr(importlib.import_module(module), name), f"{module}.{name}"
            yield name
            yield from (_members if inspect.isclass(thing) else _parameters)(name, thing)


def environments():
    """An environment lists its options when it refuses one."""
    for env_id in GAME_OF_ID:
        for make in (gym.make, gym.make_vec):
            try:
                make(env_id, unknown=0)
            except kc_env.OptionError as error:
                options = str(error).split("choose from ")[1].split(" was raised")[0].split(", ")
                yield from (f"gym.{make.__name__}({env_id}, {option})" for option in options)


def flags():
    for name, command in typer.main.get_command(app).commands.items():
        for parameter in command.params:
            yield from (f"kc {name} {flag}" for flag in parameter.opts + parameter.secondary_opts)


def _keys(prefix, value):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{prefix}.{key}"
            yield from _keys(f"{prefix}.{key}", inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _keys(f"{prefix}[]", inner)


def _printed(*arguments):
    with (
        mock.patch.object(sys, "argv", ["kc", *map(str, arguments), "--json"]),
        contextlib.redirect_stdout(io.StringIO()) as printed,
        contextlib.suppress(SystemExit),
    ):
        main()
    return json.loads(printed.getvalue())


def json_keys():
    """Those of `kc sweep` need Ray, and are held by tests/training/test_sweeps.py."""
    with tempfile.TemporaryDirectory() as folder:
        tiny = ("--steps=64", "--set=ppo.games=16", "--set=evaluation.deals=2", "--threads=1")
        for name, *arguments in (
            ("eval", "patient", "--deals=2"),
            ("eval", "counter", "--game=solitaire", "--deals=20"),
            ("tournament", "random", "patient", "--deals=2"),
            ("hint", FIXTURES / "cross-position.txt", "--agent=ppo"),
            ("review", FIXTURES / "cross-record-v1.json", "--count=2"),
            ("exploit", "patient", "--deals=2", f"--out={folder}", *tiny),
        ):
            keys = _keys(f"kc {name} --json ", _printed(name, *arguments))
            # A review's mistakes are some of its moves, and there may be none.
            yield from (key.replace("mistakes[]", "moves[]") for key in keys)
    yield from _keys("recipe ", kc_training.Recipe(steps=1).model_dump(exclude={"opponents"}))


def surface():
    return {*python(), *environments(), *flags(), *json_keys()}


def listed():
    return set(LISTED.read_text("utf-8").splitlines())


if __name__ == "__main__":
    LISTED.write_text("".join(f"{line}\n" for line in sorted(surface() | listed())), "utf-8")
