"""The README and the docs are true to the product: code runs, commands parse, links resolve."""

import re
import shlex
import subprocess
import sys
import types
from pathlib import Path

import pytest
import typer.main

from kc_cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SLOW = {"libraries", "research", "training"}  # their examples train
SCRIPT = re.compile(r"\b(?:benchmarks|training|tests)/[\w/]+\.py")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


each_page = pytest.mark.parametrize("page", PAGES, ids=name_of)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def commands(page):
    """The arguments of each `kc` line, up to any pipe, redirection or comment."""
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        if found := re.search(r"(?:^|\| |/)kc ([^|<>]*)", line):
            yield shlex.split(found[1], comments=True)


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.S | re.M)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=[pytest.mark.slow] if page.stem in SLOW else [])
        for page in PAGES
        if blocks(page, "python")
    ],
    ids=name_of,
)
def test_the_python_blocks_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = types.ModuleType("example")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), vars(module))


@each_page
def test_the_commands_have_real_flags_and_scripts(page):
    group = typer.main.get_command(app)
    for name, *arguments in commands(page):
        if not {"--help", "--version"} & {name, *arguments}:
            group.commands[name].make_context(name, arguments)
    for script in SCRIPT.findall(page.read_text("utf-8")):
        assert (ROOT / script).is_file(), script


# Runs each command line with the script's own flags, and with functions that do nothing.
PARSE_ONLY = """
import functools, os, runpy, shlex, sys
import harness

run = harness.run
harness.run = lambda *commands: run(*(functools.wraps(c)(lambda **_: None) for c in commands))
for line in sys.stdin:
    sys.argv = shlex.split(line, comments=True)
    try:
        runpy.run_path(os.path.abspath(sys.argv[0]), run_name="__main__")
    except SystemExit as stop:
        assert not stop.code, line
"""


@pytest.mark.slow
def test_the_benchmarks_have_the_flags_that_the_docs_give():
    text = "".join(page.read_text("utf-8") for page in PAGES).replace("\\\n", " ")
    lines = re.findall(r"python benchmarks/([^`\n]+)", text)
    assert lines
    command, folder = [sys.executable, "-c", PARSE_ONLY], ROOT / "benchmarks"
    subprocess.run(command, input="\n".join(lines), text=True, cwd=folder, check=True)


@each_page
def test_the_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https://)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_index_lists_every_page():
    index = ROOT / "docs" / "README.md"
    linked = {index.parent / path for path in re.findall(r"\]\(([^)#]+)", prose(index))}
    assert [page.name for page in PAGES[1:] if page not in {index, *linked}] == []
