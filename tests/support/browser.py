"""Headless Chromium on local files, driven over a pipe by its DevTools protocol."""

import base64
import fcntl
import json
import os
import shutil
import subprocess
import threading

import pytest

FLAGS = [
    "--headless",
    "--no-sandbox",  # It cannot have one as root, and opens only our own files.
    "--remote-debugging-pipe",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--hide-scrollbars",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


class Browser:
    def __init__(self, profile):
        program = shutil.which("chromium") or pytest.skip("needs chromium")
        (commands, self.to_browser), (from_browser, answers) = os.pipe(), os.pipe()
        # Chromium reads descriptor 3 and writes 4. Ours are first moved out of the way of those.
        ends = [fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (commands, answers)]
        script = f'exec "$@" 3<&{ends[0]} 4>&{ends[1]}'
        self.process = subprocess.Popen(
            ["bash", "-c", script, "bash", program, *FLAGS, f"--user-data-dir={profile}"],
            pass_fds=ends,
            stderr=subprocess.DEVNULL,
        )
        for end in (commands, answers, *ends):
            os.close(end)
        self.from_browser, self.unread, self.events, self.count, self.session = from_browser, b"", [], 0, {}
        self.watchdog = threading.Timer(300, self.process.kill)
        self.watchdog.start()
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = {
            "sessionId": self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        }
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")

    def close(self):
        self.watchdog.cancel()
        os.close(self.to_browser)  # That ends it.
        self.process.wait(60)
        os.close(self.from_browser)

    def receive(self):
        while b"\0" not in self.unread:
            self.unread += os.read(self.from_browser, 1 << 20) or pytest.fail("Chromium has ended")
        message, _, self.unread = self.unread.partition(b"\0")
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        self.count += 1
        message = {"id": self.count, "method": method, "params": params, **self.session}
        os.write(self.to_browser, json.dumps(message).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.count:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def events_of(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def navigate(self, url):
        self.events = []
        self.call("Page.navigate", url=url)
        while not self.events_of("Page.loadEventFired"):
            self.receive()

    def open(self, path, address="", size=(1280, 800), is_phone=False, scale=1, scheme="light", scripts=True):
        self.navigate("about:blank")
        width, height = size
        metrics = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": is_phone}
        self.call("Emulation.setDeviceMetricsOverride", **metrics)
        self.call("Emulation.setTouchEmulationEnabled", enabled=is_phone)
        self.call("Emulation.setScriptExecutionDisabled", value=not scripts)
        features = {"prefers-color-scheme": scheme, "prefers-reduced-motion": "reduce"}
        self.call(
            "Emulation.setEmulatedMedia", features=[{"name": k, "value": v} for k, v in features.items()]
        )
        self.navigate(path.as_uri() + address)

    def complaints(self):
        """Exceptions, and what the console would show, such as a refused request."""
        return self.events_of("Runtime.exceptionThrown") + self.events_of("Log.entryAdded")

    def value(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)")

    def press(self, *keys):
        for key in keys:
            for kind in ("keyDown", "keyUp"):
                self.call("Input.dispatchKeyEvent", type=kind, key=key)

    def point_in(self, selector, across=0.5):
        box = self.value(
            f"""(found => (found.scrollIntoView({{block: "center"}}), found.getBoundingClientRect().toJSON()))
                (document.querySelector({json.dumps(selector)}))"""
        )
        return {"x": box["x"] + across * box["width"], "y": box["y"] + box["height"] / 2}

    def settle(self):
        self.value("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def click(self, selector, across=0.5):
        point = self.point_in(selector, across)
        for kind, buttons in (("mousePressed", 1), ("mouseReleased", 0)):
            self.call(
                "Input.dispatchMouseEvent", type=kind, button="left", buttons=buttons, clickCount=1, **point
            )
        self.settle()

    def swipe(self, selector, start, end):
        first, last = self.point_in(selector, start), self.point_in(selector, end)
        for kind, points in (("touchStart", [first]), ("touchMove", [last]), ("touchEnd", [])):
            self.call("Input.dispatchTouchEvent", type=kind, touchPoints=points)
        self.settle()

    def screenshot(self, path, **options):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot", **options)["data"]))
