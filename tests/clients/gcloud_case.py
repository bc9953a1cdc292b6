"""The real gcloud, aimed at a mock on loopback, with folders as hosts."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import fence  # noqa: F401
from folder_hosts import REMINDER, HostsCase

SDK = Path(os.environ["TPUTOPO_GCLOUD"])


class Refusal(Exception):
    """What the service would not do."""


class Api(BaseHTTPRequestHandler):
    """A subclass has reply(path, query, body), which gives None for what does not exist."""

    def answer(self):
        path, _, query = self.path.partition("?")
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        try:
            reply = self.reply(path, query, body)
            code, message = (404, "not found") if reply is None else (200, "")
        except Refusal as refusal:
            code, message = 400, str(refusal)
        data = json.dumps({"error": {"code": code, "message": message}} if message else reply).encode()
        self.send_response(code)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PATCH = do_DELETE = answer

    def log_message(self, *arguments):
        pass


class GcloudCase(HostsCase):
    handler = Api

    def setUp(self):
        super().setUp()
        self.api = ThreadingHTTPServer(("127.0.0.1", 0), self.handler)
        self.api.store, self.api.requests, self.api.is_slow = {}, [], False
        threading.Thread(target=self.api.serve_forever, daemon=True).start()
        self.addCleanup(self.api.server_close)
        self.addCleanup(self.api.shutdown)
        address = f"http://127.0.0.1:{self.api.server_port}/"
        settings = {
            "CONFIG": str(self.dir / "config"),
            "PYTHON": str(SDK / "bin/python"),
            "CORE_PROJECT": "p",
            "CORE_ACCOUNT": "me@example.com",
            "CORE_CHECK_GCE_METADATA": "false",
            "AUTH_DISABLE_CREDENTIALS": "true",
            "CORE_DISABLE_PROMPTS": "1",
            "CORE_DISABLE_USAGE_REPORTING": "true",
            "COMPONENT_MANAGER_DISABLE_UPDATE_CHECK": "true",
            "API_ENDPOINT_OVERRIDES_TPU": address,
            "API_ENDPOINT_OVERRIDES_CONTAINER": address,
            "API_ENDPOINT_OVERRIDES_COMPUTE": f"{address}compute/v1/",
        }
        self.env |= {f"CLOUDSDK_{name}": value for name, value in settings.items()}
        self.stand_in("gcloud", f'exec {SDK}/bin/gcloud "$@"')

    def delete_as_told(self, errors):
        self.succeed("sh", "-ec", errors.split(REMINDER)[-1], env=self.env)
        self.assertEqual(self.api.store, {})
