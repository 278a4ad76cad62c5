"""Debian's Firefox, behind the few calls of a Playwright page that the tests of navigation make.

Playwright drives only its own build of Firefox, so this speaks Marionette, the protocol that Firefox ships with.
"""

import json
import socket
import subprocess
import time
from contextlib import contextmanager
from types import SimpleNamespace

PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "network.proxy.type": 0}
KEYS = {"Escape": "\ue00c"}
PATIENCE_SECONDS = 60


def eventually(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return found


@contextmanager
def launched(program, profile):
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in PREFERENCES.items()]
    (profile / "user.js").write_text("\n".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port_file = profile / "MarionetteActivePort"
            port = eventually(lambda: port_file.exists() and port_file.read_text(), "Firefox to start")
            with socket.create_connection(("127.0.0.1", int(port)), PATIENCE_SECONDS) as connection:
                yield Page(connection.makefile("rwb"))
        finally:
            process.terminate()


class Page:
    def __init__(self, stream):
        self._stream = stream
        self._receive()  # its greeting
        self._send("NewSession")
        self.keyboard = SimpleNamespace(press=self._press)

    def set_viewport_size(self, size):
        """The window is what can be sized, and it is never narrower than some 500 pixels."""
        bars = self.evaluate("outerHeight - innerHeight")
        self._send("SetWindowRect", width=size["width"], height=size["height"] + bars)

    def goto(self, url):
        self._send("Navigate", url=url)

    def go_back(self):
        self._send("Back")

    def reload(self):
        self._send("Refresh")

    def evaluate(self, expression):
        return self._send("ExecuteScript", script=f"return {expression}", args=[])["value"]

    def click(self, selector):
        self._send("ElementClick", id=self._find(selector))

    def fill(self, selector, text):
        self._send("ElementSendKeys", id=self._find(selector), text=text)

    def select_option(self, selector, *, index):
        self.click(f"{selector} option:nth-child({index + 1})")

    def _press(self, key):
        strokes = [{"type": kind, "value": KEYS.get(key, key)} for kind in ("keyDown", "keyUp")]
        self._send("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])

    def _find(self, selector):
        [reference] = self._send("FindElement", using="css selector", value=selector)["value"].values()
        return reference

    def _send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert error is None, error
        return result

    def _receive(self):
        length = b""
        while (byte := self._stream.read(1)) not in (b":", b""):
            length += byte
        return json.loads(self._stream.read(int(length)))
