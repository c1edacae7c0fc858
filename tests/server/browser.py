"""As much of the WebDriver protocol as the page's tests need, with Debian's chromedriver."""

import base64
import contextlib
import http.client
import json
import re
import subprocess

from program import PATIENCE
from serving import wait_until

TAB, ENTER, ESCAPE, RIGHT = "\ue004", "\ue007", "\ue00c", "\ue014"

FLAGS = [
    "--headless=new",
    "--no-sandbox",  # it has none when run by root
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--hide-scrollbars",
    "--no-proxy-server",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # nothing leaves this machine
]


class Browser:
    def __init__(self):
        self.driver = subprocess.Popen(
            ["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True
        )
        ports = (re.search(r"successfully on port (\d+)", line) for line in self.driver.stdout)
        self.port = int(next(filter(None, ports))[1])
        self.session = "/session"
        wanted = {"goog:chromeOptions": {"args": FLAGS}, "goog:loggingPrefs": {"browser": "ALL"}}
        self.session += "/" + self.call("", capabilities={"alwaysMatch": wanted})["sessionId"]

    def close(self):
        with self.driver:
            try:
                self.call("", "DELETE")
            finally:
                self.driver.terminate()

    def call(self, path, method="POST", **body):
        with contextlib.closing(
            http.client.HTTPConnection("127.0.0.1", self.port, PATIENCE)
        ) as link:
            link.request(
                method, self.session + path, json.dumps(body) if method == "POST" else None
            )
            response = link.getresponse()
            value = json.load(response)["value"]
        assert response.status == 200, value["message"]
        return value

    def devtools(self, command, **params):
        return self.call("/goog/cdp/execute", cmd=command, params=params)

    def look(self, width=1280, height=800, scheme="light"):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.devtools("Emulation.setDeviceMetricsOverride", **size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.devtools("Emulation.setEmulatedMedia", features=features)

    def open(self, url):
        self.call("/url", url=url)

    def evaluate(self, expression, *args):
        return self.call("/execute/sync", script=f"return {expression}", args=args)

    def element(self, selector):
        [name] = self.call("/element", using="css selector", value=selector).values()
        return f"/element/{name}"

    def click(self, selector):
        self.call(f"{self.element(selector)}/click")

    def type(self, selector, text):
        self.call(f"{self.element(selector)}/value", text=text)

    def press(self, keys):
        strokes = [{"type": kind, "value": key} for key in keys for kind in ["keyDown", "keyUp"]]
        self.call("/actions", actions=[{"type": "key", "id": "keys", "actions": strokes}])

    def drop(self, *paths):
        """As from a file manager, onto no part of the page in particular."""
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for kind in ["dragEnter", "dragOver", "drop"]:
            self.devtools("Input.dispatchDragEvent", type=kind, x=600, y=300, data=data)

    def texts(self, selector):
        each = "[...document.querySelectorAll(arguments[0])].map((node) => node.innerText)"
        return self.evaluate(each, selector)

    def wait_for(self, selector):
        return wait_until(lambda: self.texts(selector))

    def complaints(self):
        """Since the last call. A refusal is logged too, but is no fault of the page."""
        entries = self.call("/se/log", type="browser")
        messages = [entry["message"] for entry in entries if entry["level"] == "SEVERE"]
        return [message for message in messages if not re.search(r"/api/.*status of 4", message)]

    def screenshot(self):
        return base64.b64decode(self.call("/screenshot", "GET"))
