import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from gate import ENTRY, proposal, ready
from support import entry, recurring, run

NAMES = ["chromium", "chromium-browser", "google-chrome", "chrome", "msedge"]
NAMES += ["/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"]
BROWSER = next(filter(None, map(shutil.which, NAMES)), None)
SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
HOSTILE = (
    '"></h3></pre><script>window.ran=1</script><img src=x.png onerror="window.ran=1"> ![i](y.png) '
    f"[a](javascript:window.ran=1) <link rel=stylesheet href=z.css> {{{{ 7*7 }}}} {'W' * 300}"
)


@pytest.fixture(scope="module")
def browser():
    if not BROWSER:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)("no Chromium or Chrome on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.fixture
def opened(browser, tmp_path):
    """Write the page and open it with its evidence unfolded. It may ask for nothing, and log no error."""
    page, path, requests, errors = browser.new_page(), tmp_path / "review.html", [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error))

    def open_page(*words):
        run("review", *words, "--html", path)
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        return page

    yield open_page
    page.close()
    assert (requests, errors) == ([path.as_uri()], [])


def overflow_on_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 640})
    return page.evaluate("document.documentElement.scrollWidth - innerWidth")


def test_hostile_log_text_stays_text(space, opened):
    agents = ready(space, proposal(HOSTILE), proposal(f"Use {SECRET}.", "PROMO-20260316-KEY", Target=HOSTILE))
    body = f"### Details\n{SECRET} \u202e\n\n<iframe src=f.html>\n\n```{HOSTILE}\n{HOSTILE}\n```\n\n{'> ' * 400}deep\n"
    space.write("LEARNINGS.md", recurring(HOSTILE, tasks=[HOSTILE, "b", "c"], title=HOSTILE, body=body))
    space.write("ERRORS.md", entry("ERR-20260302-BBB", "Jam.", f"See Also: {ENTRY}", status=HOSTILE))
    space.run("baseline", "--yes")
    agents.write_text(f"{HOSTILE}\n{SECRET}\n")
    page = opened()
    assert page.evaluate("window.ran") is None
    assert page.locator("main :is(script, img, a, link, iframe)").count() == 0
    assert page.locator("h3").first.inner_text().startswith(HOSTILE[:200])
    assert "It cannot be applied" in page.inner_text("main")
    assert (SECRET in page.content(), "\u202e" in page.content(), overflow_on_a_phone(page)) == (False, False, 0)


def test_the_demo_shows_diff_cost_budget_and_the_day_of_each_rule(opened):
    page = opened("--demo")
    assert "Open every link" in page.inner_text(".diff .added")
    assert "Cost: +" in page.locator("article").first.inner_text()
    assert "of 20,000" in page.locator(".budget").first.inner_text()
    assert (page.locator(".theme li").count(), "They share: " in page.inner_text("main")) == (3, True)
    card = page.locator("article", has=page.locator(".verdict.still"))
    line = card.locator(".applied").bounding_box()["x"]
    assert [mark.bounding_box()["x"] > line for mark in card.locator(".seen").all()] == [False] * 3 + [True] * 2
    assert overflow_on_a_phone(page) == 0


def test_the_filter(opened):
    page = opened("--demo")
    shown, everything = page.locator("article:visible"), page.locator("article").count()
    for words, count in (("币种", 1), ("TELEGRAM table", 1), ("zebra", 0), ("", everything)):
        page.fill("#filter", words)
        assert (shown.count(), page.is_visible("#nothing")) == (count, not count)


def test_light_and_dark(opened):
    page = opened("--demo")
    brightness = "name => +getComputedStyle(document.body)[name].match(/\\d+/)[0]"
    for scheme, bright, dark in (("light", "backgroundColor", "color"), ("dark", "color", "backgroundColor")):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(brightness, bright) - page.evaluate(brightness, dark) > 150
