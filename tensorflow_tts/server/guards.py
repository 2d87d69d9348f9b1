"""Keeps other web sites, open in the user's browser, away from a server on loopback.

Nothing here depends on a web framework: `refusal` reads a request's headers, and `SAFE_HEADERS` go
on every response.
"""

import re
from collections.abc import Collection, Mapping

LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")

# Another site may not frame our pages, embed our audio or keep a handle on our window.
SAFE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; media-src 'self' blob:; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def refusal(
    method: str, headers: Mapping[str, str], names: Collection[str] | None = LOOPBACK_NAMES
) -> str | None:
    """Return why a request must be refused, or None if it may go on.

    Args:
        method: The HTTP method.
        headers: The request's headers, by their names in lower case.
        names: The host names that the server answers to, or None for any. The port is free, so
            that a forwarded one works.
    """
    host = headers.get("host", "").lower()
    # In DNS rebinding, a site points its own name at this computer. That name shows in Host.
    if names is not None and re.sub(r":\d+$", "", host) not in names:
        return f"This server answers only to {', '.join(names)}. Use one of those in the address."
    origin = headers.get("origin")
    is_foreign = origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")
    # An audio or script tag sends no Origin. A link from elsewhere may open a page, since the site
    # that holds the link cannot read the result.
    is_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
    is_embedded = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link
    if is_foreign or is_embedded:
        return "Requests from other sites are refused. Open this server's own page."
    return None
