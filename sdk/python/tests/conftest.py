import json
import os
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

MAIN = Path(__file__).parents[3] / "dist/services/cli/main.js"


@pytest.fixture(autouse=True)
def no_ambient_server(monkeypatch: pytest.MonkeyPatch) -> None:
    for name in ("STILLROOM_URL", "STILLROOM_TOKEN"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def url(tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    """The built server, under a temporary HOME and on a port that the system chooses."""
    home = tmp_path_factory.mktemp("home")
    config, address = home / ".config/stillroom/config.yaml", home / ".local/share/stillroom/service.json"
    config.parent.mkdir(parents=True)
    config.write_text("ports: {memory: 0}\n")
    env = {"HOME": str(home), "PATH": os.environ["PATH"]}
    with subprocess.Popen(["node", MAIN, "serve", "memory"], env=env, cwd=home) as server:
        try:
            deadline = time.monotonic() + 60
            while not address.exists():
                assert server.poll() is None and time.monotonic() < deadline, "No server. Run `npm run build` first."
                time.sleep(0.05)
            yield json.loads(address.read_text())["url"]
        finally:
            server.terminate()


class Trickle(BaseHTTPRequestHandler):
    """Never finishes a reply, and never falls silent for long either."""

    def do_POST(self) -> None:
        self.send_response(200)
        self.end_headers()
        with suppress(OSError):
            for _ in range(500):
                self.wfile.write(b" ")
                time.sleep(0.01)


@pytest.fixture
def slow_url() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), Trickle) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
