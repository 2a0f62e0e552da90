"""What a newcomer is told about installing, and the versions that may be installed."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
MAKEFILE = (ROOT / "Makefile").read_text("utf-8")
NEEDS = {need.name: need.specifier for need in map(Requirement, PROJECT["dependencies"])}


def test_the_readme_gives_the_sizes_and_the_line_for_torch_without_cuda():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert "pip install torch --index-url https://download.pytorch.org/whl/cpu" in readme
    assert re.search(r"\d GB", readme) and re.search(r"\d MB", readme)


def test_make_shows_the_progress_of_an_install():
    installs = re.findall(r".*(?:pip install|\$\(PIP\)).*", MAKEFILE)
    assert installs and not any(re.search(r"--quiet|-q\b|/dev/null", line) for line in installs)


def test_every_dependency_has_a_lower_bound_for_the_script_to_try():
    assert all(">=" in str(bounds) for bounds in NEEDS.values())


def test_the_versions_that_are_known_to_break_are_ruled_out():
    for name, version in {"tensorboard": "2.20", "rich": "14.3", "matplotlib": "3.9"}.items():
        assert version not in NEEDS[name]


def kc_after_make_play(*arguments, typed="", cwd=None):
    """Runs `kc`, with both front ends imported, as if only `make play` had installed anything."""
    left_out = re.search(r"NOT_FOR_PLAY := (.*)", MAKEFILE)[1].split("|")
    assert "torch" in left_out and set(left_out) <= set(NEEDS)
    script = f"""
import sys
sys.modules.update((name.replace("-", "_"), None) for name in {left_out})
import kc_cli.main, kc_play.terminal.app, kc_play.web.server
kc_cli.main.main()
"""
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(command, input=typed, cwd=cwd, capture_output=True, text=True)


def test_playing_needs_nothing_that_make_play_leaves_out():
    ran = kc_after_make_play("play", "--plain", "--seed=1", "--opponent=hard", typed="hint\nend\n")
    assert ran.returncode == 0 and "hint" in ran.stdout.lower(), ran.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ["train"],
        ["replay", ROOT / "tests" / "fixtures" / "cross-record-v1.json", "--gif=game.gif"],
        ["eval", "random", "--deals=2", "--html=report.html"],
        ["eval", "mine:agent", "--deals=2"],
    ],
    ids=["train", "gif", "html", "own agent"],
)
def test_a_command_that_needs_more_says_how_to_get_it(arguments, tmp_path):
    (tmp_path / "mine.py").write_text("import torch")
    ran = kc_after_make_play(*arguments, cwd=tmp_path)
    assert ran.returncode == 2 and "Traceback" not in ran.stderr
    assert re.match(r'kc: \S+ is not installed: run "make install"', ran.stderr.splitlines()[-1])


def test_the_command_and_the_citation_give_the_projects_version():
    printed = subprocess.check_output([sys.executable, "-m", "kc_cli", "--version"], text=True)
    assert printed == f"{PROJECT['name']} {PROJECT['version']}\n"
    assert f"\nversion: {PROJECT['version']}\n" in (ROOT / "CITATION.cff").read_text("utf-8")


def test_the_readme_states_the_python_versions_that_ci_resolves():
    first, *_, last = re.findall(r"Python :: (3\.\d+)", " ".join(PROJECT["classifiers"]))
    assert PROJECT["requires-python"] == f">={first}"
    assert f"Python {first} to {last}" in (ROOT / "README.md").read_text("utf-8")
