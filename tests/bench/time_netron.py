"""Time Netron's drawing of a model in headless Chromium, served from its PyPI package on loopback."""

import contextlib
import http.server
import importlib.metadata
import importlib.util
import os
import signal
import subprocess
import tempfile
import threading
import time
from pathlib import Path

# Each of these would wait for the network or for a click.
START_UP_CALLS = ("await age();", "await consent();", "await telemetry();")
WATCHER = """
const drawn = () => document.body?.classList.contains('default') &&
    document.querySelector('#canvas .graph-node[transform]');
const watch = () => requestAnimationFrame(drawn() ? () => requestAnimationFrame(() => fetch('/drawn')) : watch);
watch();
"""
CHROMIUM = [
    "chromium",
    "--headless",
    "--no-sandbox",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
    "--window-size=1280,800",
]


def session_pss_mib(leader):
    """The proportional set size of every process in the session that `leader` started."""
    total = 0
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.getsid(int(folder.name)) == leader:
                lines = (folder / "smaps_rollup").read_text().splitlines()
                total += sum(int(line.split()[1]) for line in lines if line.startswith("Pss:"))
    return total / 1024


class Site(http.server.ThreadingHTTPServer):
    def __init__(self, model):
        super().__init__(("127.0.0.1", 0), Handler)
        self.model = model
        self.package = Path(importlib.util.find_spec("netron").origin).parent
        self.drawn = threading.Event()
        self.began = self.ended = 0.0

    def content(self, path):
        if path == "/data/model.onnx":
            self.began = time.monotonic()
            return self.model.read_bytes()
        if path == "/drawn":
            self.ended = time.monotonic()
            self.drawn.set()
            return b""
        if path == "/watcher.js":
            return WATCHER.encode()
        if path == "/index.html":
            additions = '<meta name="file" content="/data/model.onnx"><script src="/watcher.js"></script>'
            return (self.package / "index.html").read_text().replace("</head>", additions + "</head>").encode()
        data = (self.package / Path(path).name).read_bytes()
        for call in START_UP_CALLS if path == "/browser.js" else ():
            if call.encode() not in data:
                raise SystemExit(f"This version of Netron has no '{call}'; update START_UP_CALLS.")
            data = data.replace(call.encode(), b"")
        return data


class Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        try:
            data = self.server.content(path)
        except OSError:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", self.guess_type(path))
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


def version():
    return importlib.metadata.version("netron")


def time_netron(model, patience):
    """Returns milliseconds from the request for the model to its picture, or None past `patience` seconds, and MiB."""
    with Site(model) as site, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        command = [*CHROMIUM, f"--user-data-dir={profile}", f"http://127.0.0.1:{site.server_port}/index.html"]
        browser = subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True)
        try:
            finished = site.drawn.wait(patience)
            return (site.ended - site.began) * 1000 if finished else None, session_pss_mib(browser.pid)
        finally:
            os.killpg(browser.pid, signal.SIGKILL)
            browser.wait()
            site.shutdown()
