from itertools import count

import pytest

from web.browsing import AXE, Tab, chromium, new_context
from web.hosting import hosted


@pytest.fixture(autouse=True)
def fresh_seeds_in_order(monkeypatch):
    monkeypatch.setattr("kc_env.kernels.streams.fresh_seed", count(987_654_321).__next__)


@pytest.fixture
def address(data_folder):
    with hosted() as address:
        yield address


@pytest.fixture(scope="package")  # Playwright holds the thread's event loop until it is stopped
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens a tab in a new browser profile, or beside another tab. No tab may meet an error."""
    tabs = []

    def visit(address, *size, beside=None, settles=True, **options):
        context = beside.page.context if beside else new_context(browser, *size, **options)
        tabs.append(Tab(context, address, settles))
        return tabs[-1]

    yield visit
    for tab in tabs:
        tab.page.context.close()
    assert [problem for tab in tabs for problem in tab.problems] == []


@pytest.fixture(scope="package")
def axe():
    if not AXE.exists():
        pytest.fail("axe is missing. Install Node.js 20 or later, and run make test or npm ci.")
    return AXE.read_text("utf-8")
