import pytest
from readers import PHONE, ChromiumReader, FirefoxReader, firefox


@pytest.fixture(scope="session")
def firefox_driver(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("firefox")) as driver:
        yield driver


@pytest.fixture(scope="module")
def chromium_window(browser):
    context = browser.new_context(viewport=PHONE, reduced_motion="reduce", has_touch=True)
    yield ChromiumReader(context)
    context.close()


@pytest.fixture
def chromium_reader(chromium_window, tmp_path):
    chromium_window.start_afresh(tmp_path)
    yield chromium_window
    assert chromium_window.trouble == []


@pytest.fixture(params=["chromium", "firefox"])
def reader(request, tmp_path):
    """Firefox gives each file a storage of its own, so one profile serves every test."""
    if request.param == "chromium":
        return request.getfixturevalue("chromium_reader")
    return FirefoxReader(request.getfixturevalue("firefox_driver"), tmp_path)
