import pytest
from readers import PHONE, ChromiumReader, FirefoxReader, firefox


@pytest.fixture(scope="session")
def firefox_driver(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("firefox")) as driver:
        yield driver


@pytest.fixture
def chromium_reader(browser, tmp_path):
    context = browser.new_context(viewport=PHONE, reduced_motion="reduce", has_touch=True)
    trouble = []
    yield ChromiumReader(context, tmp_path, trouble)
    context.close()
    assert trouble == []


@pytest.fixture(params=["chromium", "firefox"])
def reader(request, tmp_path):
    """Firefox gives each file a storage of its own, so one profile serves every test."""
    if request.param == "chromium":
        return request.getfixturevalue("chromium_reader")
    return FirefoxReader(request.getfixturevalue("firefox_driver"), tmp_path)
