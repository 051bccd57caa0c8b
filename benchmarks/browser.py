"""The machine's own Chromium, for the console's benchmark and tests."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@contextmanager
def chromium() -> Iterator[Browser]:
    """With no Chromium on PATH, Playwright's own is used. Sound is blocked until a gesture, as on a desktop."""
    with sync_playwright() as playwright:
        flags = ["--autoplay-policy=document-user-activation-required", "--disable-gpu"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
