from playwright.sync_api import expect

from tests.support.browser import browser, page

__all__ = ["browser", "page"]

expect.set_options(timeout=30_000)
