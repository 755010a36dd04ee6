"""Firefox and WebKit over the WebDriver protocols, since Playwright drives only its own builds of them."""

import itertools
import json
import os
import shutil
import signal
import socket
import subprocess
from collections.abc import Callable
from contextlib import contextmanager, suppress
from typing import NamedTuple

import httpx
from websockets.sync.client import connect

from tests.site.browsing import PATIENCE_MILLISECONDS
from tests.support.postgres import free_port
from tests.support.required import missing
from tests.support.waiting import wait_for

SESSION = {"capabilities": {"alwaysMatch": {"acceptInsecureCerts": True}}}
SLOW_IN_FIREFOX = [
    "browser.newtab.preload",
    "browser.newtabpage.enabled",
    "browser.tabs.remote.separatePrivilegedContentProcess",
    "dom.ipc.processPrelaunch.enabled",
    "extensions.webextensions.remote",
    "fission.autostart",
    "network.process.enabled",
]


class Browser(NamedTuple):
    open: Callable
    evaluate: Callable
    perform: Callable

    def click(self, selector):
        """With the mouse, once nothing covers it."""
        script = f"""(() => {{
            const target = document.querySelector("{selector}");
            if (!target?.offsetWidth || document.querySelector(".shield, [aria-busy=true]")) return "";
            target.scrollIntoView({{block: "center"}});
            return JSON.stringify(target.getBoundingClientRect());
        }})()"""
        box = json.loads(wait_for(lambda: self.evaluate(script)))
        steps = [
            {"type": "pointerMove", "x": int(box["x"]) + 10, "y": int(box["y"]) + 10},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerUp", "button": 0},
        ]
        self.perform([{"type": "pointer", "id": "mouse", "actions": steps}])


def program(name):
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or missing(name)


@contextmanager
def listening(port, *command, **options):
    def is_listening():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            wait_for(is_listening)
            yield
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)


@contextmanager
def firefox(home):
    port, numbers = free_port(), itertools.count()
    command = [program("firefox-esr"), "--headless", "--profile", home, "--remote-debugging-port", str(port)]
    preferences = (f'user_pref("{name}", false);\n' for name in SLOW_IN_FIREFOX)
    (home / "user.js").write_text("".join(preferences))
    with (
        listening(port, *command, "about:blank", env=os.environ | {"HOME": str(home)}),
        connect(f"ws://127.0.0.1:{port}/session", proxy=None) as line,
    ):

        def call(method, **params):
            line.send(json.dumps({"id": next(numbers), "method": method, "params": params}))
            return json.loads(line.recv(PATIENCE_MILLISECONDS / 1000))

        call("session.new", **SESSION)
        tab = call("browsingContext.getTree")["result"]["contexts"][0]["context"]

        def evaluate(script):
            """None while the tab is between two pages."""
            answer = call("script.evaluate", expression=script, target={"context": tab}, awaitPromise=False)
            return answer.get("result", {}).get("result", {}).get("value")

        yield Browser(
            lambda url: call("browsingContext.navigate", context=tab, url=url, wait="complete")["result"],
            evaluate,
            lambda actions: call("input.performActions", context=tab, actions=actions)["result"],
        )


@contextmanager
def webkit(home):
    port = free_port()
    command = [program("xvfb-run"), "--auto-servernum", program("WebKitWebDriver"), f"--port={port}"]
    with (
        listening(port, *command, env=os.environ | {"HOME": str(home)}),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as driver,
    ):

        def call(path, **body):
            return driver.post(path, json=body).raise_for_status().json()["value"]

        session = f"/session/{call('/session', **SESSION)['sessionId']}"
        yield Browser(
            lambda url: call(f"{session}/url", url=url),
            lambda script: call(f"{session}/execute/sync", script=f"return {script}", args=[]),
            lambda actions: call(f"{session}/actions", actions=actions),
        )
        driver.delete(session)
