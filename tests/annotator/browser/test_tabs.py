"""The tests share tabs, so none may find there what another left."""

from tests.annotator.browser.tabs import Tab

LEFT = "[localStorage.length, sessionStorage.length, /left/.test(document.cookie), innerWidth, history.length]"


def test_a_tab_that_is_reset_is_as_good_as_new(app, browser):
    tab, heard, address = Tab(browser), [], app.start().url + "_stcore/health"
    tab.page.goto(address)
    when_new = tab.page.evaluate(LEFT)
    tab.page.evaluate("localStorage.left = sessionStorage.left = document.cookie = 'left=1'")
    tab.page.goto(address + "?again")
    tab.page.set_viewport_size({"width": 400, "height": 400})
    tab.page.on("request", lambda sent: heard.extend([sent]))
    tab.page.route("**", lambda route: route.abort())
    other = tab.page.context.new_page()

    assert tab.reset()
    tab.page.goto(address)
    assert (tab.page.evaluate(LEFT), heard, other.is_closed()) == (when_new, [], True)

    tab.page.clock.install()
    assert not tab.reset()
    assert tab.page.is_closed()
