"""Firefox, driven over WebDriver BiDi. Playwright drives only its own patched build."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

from web.browsing import NO_DOUBLE_PRESSES, PATIENCE_MS, Tab

PATH = shutil.which("firefox-esr") or shutil.which("firefox")
_OFFLINE = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}
"""Turns off the services that Firefox calls in the background."""
_KEYS = {"Enter": "\ue006", "Tab": "\ue004", "ArrowRight": "\ue014", "Space": " "}


@contextmanager
def firefox_tab(profile, address, width, height):
    profile.mkdir()
    prefs = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in _OFFLINE.items())
    (profile / "user.js").write_text("".join(prefs))
    command = [PATH, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    env = {**os.environ, "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}  # or it ignores the last setting
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(line.split()[-1] for line in process.stderr if "BiDi listening" in line)
            with connect(f"{url}/session", proxy=None, ping_interval=None) as socket:
                yield FirefoxTab(Page(socket, width, height), address)
        finally:
            process.terminate()


class FirefoxTab(Tab):
    """A `Tab` that can click, drag, tap and type. It has no locators."""

    def __init__(self, page, address):
        self.page, self.problems = page, page.problems
        page.goto(address)
        self.settle()


class Page:
    """As much of Playwright's page, mouse, touchscreen and keyboard as it takes to play."""

    def __init__(self, socket, width, height):
        self._socket, self._ids, self.problems = socket, count(), []
        self.mouse = self.touchscreen = self.keyboard = self
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._send("script.addPreloadScript", functionDeclaration=f"() => {{{NO_DOUBLE_PRESSES}}}")
        self._context = self._send("browsingContext.create", type="tab")["context"]
        viewport = {"width": width, "height": height}
        self._send("browsingContext.setViewport", context=self._context, viewport=viewport)

    def goto(self, address):
        self._send("browsingContext.navigate", context=self._context, url=address, wait="complete")

    def evaluate(self, script, argument=None):
        call = f"f => typeof f === 'function' ? f({json.dumps(argument)}) : f"
        answer = self._send(
            "script.evaluate",
            expression=f"Promise.resolve(({call})({script})).then(v => JSON.stringify(v ?? null))",
            target={"context": self._context},
            awaitPromise=True,
        )
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def move(self, x, y, steps=1):
        self._point("mouse", {"type": "pointerMove", "x": round(x), "y": round(y)})

    def down(self):
        self._point("mouse", {"type": "pointerDown", "button": 0})

    def up(self):
        self._point("mouse", {"type": "pointerUp", "button": 0})

    def click(self, x, y, pointer="mouse"):
        presses = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._point(pointer, {"type": "pointerMove", "x": round(x), "y": round(y)}, *presses)

    def tap(self, x, y):
        self.click(x, y, "touch")

    def press(self, key):
        actions = [{"type": kind, "value": _KEYS.get(key, key)} for kind in ("keyDown", "keyUp")]
        self._perform(type="key", id="keyboard", actions=actions)

    def _point(self, pointer, *actions):
        parameters = {"pointerType": pointer}
        self._perform(type="pointer", id=pointer, parameters=parameters, actions=actions)

    def _perform(self, **source):
        self._send("input.performActions", context=self._context, actions=[source])

    def _send(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(PATIENCE_MS / 1000))).get("id") != number:
            if message["params"]["level"] == "error":
                self.problems.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]
