"""What a newcomer is told about installing, and the versions that may be installed."""

import re
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
NEEDS = {need.name: need.specifier for need in map(Requirement, PROJECT["dependencies"])}


def test_the_readme_gives_the_sizes_and_the_line_for_torch_without_cuda():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert "pip install torch --index-url https://download.pytorch.org/whl/cpu" in readme
    assert re.search(r"\d GB", readme) and re.search(r"\d MB", readme)


def test_make_shows_the_progress_of_an_install():
    installs = re.findall(r".*(?:pip install|\$\(INSTALL\)).*", (ROOT / "Makefile").read_text())
    assert installs and not any(re.search(r"--quiet|-q\b|/dev/null", line) for line in installs)


def test_every_dependency_has_a_lower_bound_for_the_script_to_try():
    assert all(">=" in str(bounds) for bounds in NEEDS.values())


def test_the_versions_that_are_known_to_break_are_ruled_out():
    for name, version in {"tensorboard": "2.20", "rich": "14.3", "matplotlib": "3.9"}.items():
        assert version not in NEEDS[name]
