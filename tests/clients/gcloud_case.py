"""The real gcloud, aimed at a mock on loopback, with a stand-in for ssh."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import fence  # noqa: F401
from support import CLEAN, Case, run

SDK = Path(os.environ["TPUTOPO_GCLOUD"])
# As sshd would: everything after the address goes to a shell.
SSH = (
    "while [ $# -gt 0 ]; do case $1 in *@10.*) ADDRESS=${1#*@}; shift; break ;; esac; shift; done\n"
    '[ "$1" != -- ] || shift\nexport ADDRESS\nexec bash -c "$*"'
)


class Api(BaseHTTPRequestHandler):
    """A subclass has reply(path, query, body), which gives None for what does not exist."""

    def answer(self):
        path, _, query = self.path.partition("?")
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        reply = self.reply(path, query, body)
        data = json.dumps({"error": {"code": 404, "message": "not found"}} if reply is None else reply).encode()
        self.send_response(404 if reply is None else 200)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PATCH = do_DELETE = answer

    def log_message(self, *arguments):
        pass


class GcloudCase(Case):
    handler = Api

    def setUp(self):
        super().setUp()
        self.api = ThreadingHTTPServer(("127.0.0.1", 0), self.handler)
        self.api.store, self.api.requests = {}, []
        threading.Thread(target=self.api.serve_forever, daemon=True).start()
        self.addCleanup(self.api.server_close)
        self.addCleanup(self.api.shutdown)
        for name, body in {"ssh": SSH, "python3": "echo smoke >> smoked", "sleep": "echo slept >> slept"}.items():
            self.write(name, f"#!/bin/sh\n{body}\n").chmod(0o755)
        address = f"http://127.0.0.1:{self.api.server_port}/"
        settings = {
            "CONFIG": str(self.dir / "config"),
            "PYTHON": str(SDK / "bin/python"),
            "CORE_PROJECT": "p",
            "CORE_CHECK_GCE_METADATA": "false",
            "AUTH_DISABLE_CREDENTIALS": "true",
            "CORE_DISABLE_PROMPTS": "1",
            "CORE_DISABLE_USAGE_REPORTING": "true",
            "COMPONENT_MANAGER_DISABLE_UPDATE_CHECK": "true",
            "API_ENDPOINT_OVERRIDES_TPU": address,
            "API_ENDPOINT_OVERRIDES_CONTAINER": address,
            "API_ENDPOINT_OVERRIDES_COMPUTE": f"{address}compute/v1/",
        }
        self.env = {f"CLOUDSDK_{name}": value for name, value in settings.items()}
        self.env |= {"HOME": str(self.dir), "ZONE": "z", "PATH": f"{self.dir}:{SDK}/bin:{CLEAN['PATH']}"}

    def launch(self, script, status=0):
        """Runs a script, and gives the commands by which it says to delete what it made."""
        result = run("sh", self.write("script", script), env=self.env, cwd=self.dir)
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stderr.split("until you delete what this made:\n")[1]

    def lines(self, name):
        return (self.dir / name).read_text().splitlines()
