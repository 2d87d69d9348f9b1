"""Headless Chromium, libraries from npm, and a static web server on the loopback interface."""

import os
import shutil
import subprocess
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from support.hub import unavailable

_TIMEOUT_MS = 60_000


@contextmanager
def chromium(*flags):
    from playwright.sync_api import expect, sync_playwright

    names = (os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        unavailable("Chromium is not on the PATH, and CHROMIUM does not name it")
    expect.set_options(timeout=_TIMEOUT_MS)
    with sync_playwright() as playwright:
        flags = [*flags, "--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=program, args=flags)


def new_tab(browser, script):
    """Return a page that runs a script first, and the lists of its errors and its requests."""
    page, errors, requests = browser.new_page(), [], []
    page.set_default_timeout(_TIMEOUT_MS)
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.add_init_script(script)
    return page, errors, requests


def npm_install(folder, *packages):
    if not (npm := shutil.which("npm")):
        unavailable("npm is not on the PATH")
    command = [npm, "install", "--no-audit", "--ignore-scripts", "--prefix", ".", *packages]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        unavailable(f"npm install failed: {done.stderr[-300:]}")


@contextmanager
def static_site(folder):
    """Serve a folder as `python -m http.server` does, and yield its address."""
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
