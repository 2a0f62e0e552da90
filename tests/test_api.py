"""docs/api.md names exactly what the packages export, and every command."""

import importlib
import pkgutil
import re
from pathlib import Path

import gymnasium as gym
import pytest
import typer.main

from kc_cli.main import app
from kc_env.envs import GAME_OF_ID

PAGE = (Path(__file__).parents[1] / "docs" / "api.md").read_text("utf-8")
SECTIONS = dict(re.findall(r"^## (.*)\n((?s:.*?))(?=^## |\Z)", PAGE, re.M))
each_package = pytest.mark.parametrize("package", ["kc_env", "kc_agents", "kc_eval", "kc_training"])


def first_column(section):
    cells = re.findall(r"^\| (.*?) \|", SECTIONS[section], re.M)
    return set(re.findall(r"`(.*?)`", " ".join(cells)))


@each_package
def test_every_exported_name_is_on_the_page(package):
    exported = importlib.import_module(package).__all__
    assert [name for name in exported if f"`{name}`" not in SECTIONS[package]] == []


@each_package
def test_every_name_on_the_page_is_exported(package):
    exported = importlib.import_module(package).__all__
    for name in first_column(package) - set(gym.registry):
        if "." in name:
            pkgutil.resolve_name(f"{package}.{name}")
        else:
            assert name in exported


def test_the_page_names_every_environment_and_command():
    assert set(GAME_OF_ID) <= first_column("kc_env")
    listed = {name for name in first_column("The kc command") if "--" not in name}
    assert listed == {f"kc {name}" for name in typer.main.get_command(app).commands}
