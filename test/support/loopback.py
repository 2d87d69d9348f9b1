"""Plain HTTP requests to a server under test."""

import contextlib
import http.client
import json


class LoopbackClient:
    """A subclass sets `port`."""

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)

    def request(self, method, path, body=None, headers=None):
        """Return the response, with its body, or the JSON in it, as `data`."""
        with contextlib.closing(self.connect()) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            response.data = response.read()
        if response.getheader("Content-Type") == "application/json":
            response.data = json.loads(response.data)
        return response
