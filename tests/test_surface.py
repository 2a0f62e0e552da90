from pathlib import Path

from surface import listed, public_names, surface


def test_the_surface_is_the_listed_one():
    offered, promised = surface(), listed()
    assert sorted(promised - offered) == [], "released programs rely on these"
    assert sorted(offered - promised) == [], "to promise these for good, run tests/surface.py"


def test_the_api_page_names_everything_public():
    page = (Path(__file__).parents[1] / "docs" / "api.md").read_text("utf-8")
    names = [name for names in public_names().values() for name in names]
    assert [name for name in names if f"`{name}" not in page and f".{name}" not in page] == []
