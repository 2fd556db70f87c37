"""Tabs that outlive a test. A page loads in half the time where Streamlit's scripts are already compiled."""

from urllib.parse import urlsplit

VIEWPORT = {"width": 1366, "height": 768}


class Tab:
    """One person's browser. Between tests it keeps only the caches that any returning visitor has."""

    def __init__(self, browser, **options):
        self.page = browser.new_context(**{"viewport": VIEWPORT} | options).new_page()
        self._can_be_reset, self._listeners, self._origins = not options, [], set()
        self.page.context.on("request", lambda sent: self._origins.add(urlsplit(sent.url)[:2]))
        self._watch_what_tests_do()

    def _watch_what_tests_do(self):
        page, listen = self.page, self.page.on

        def on(event, listener):
            self._listeners.append((event, listener))
            listen(event, listener)

        def lasting(change):
            def changed(*arguments, **options):
                self._can_be_reset = False
                return change(*arguments, **options)

            return changed

        page.on = on
        page.add_init_script, page.clock.install = lasting(page.add_init_script), lasting(page.clock.install)

    def reset(self):
        """Gives whether another test may have the tab. If not, it is closed."""
        page, context = self.page, self.page.context
        if not self._can_be_reset or page.is_closed():
            context.close()
            return False
        while self._listeners:
            page.remove_listener(*self._listeners.pop())
        for other in context.pages:
            if other is not page:
                other.close()
        page.goto("about:blank")
        page.unroute_all(behavior="ignoreErrors")
        page.set_viewport_size(VIEWPORT)
        page.mouse.move(0, 0)
        context.clear_cookies()
        context.clear_permissions()
        devtools = context.new_cdp_session(page)
        devtools.send("Page.resetNavigationHistory")
        while self._origins:
            scheme, host = self._origins.pop()
            if scheme == "http":
                devtools.send("Storage.clearDataForOrigin", {"origin": f"http://{host}", "storageTypes": "all"})
        devtools.detach()
        return True
