"""A metadata server on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PREFIX = "/computeMetadata/v1/instance/attributes/"


class MetadataMock(ThreadingHTTPServer):
    """A value is text, a status, or a function that takes the request handler. Any other key is 404."""

    def __init__(self, case, values):
        super().__init__(("127.0.0.1", 0), Handler)
        self.values, self.asked = values, []
        address = f"127.0.0.1:{self.server_port}"
        self.env = {"GCE_METADATA_HOST": address, "GCE_METADATA_IP": address}
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        case.addCleanup(self.server_close)
        case.addCleanup(self.shutdown)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        key = self.path.removeprefix(PREFIX)
        self.server.asked.append(key)
        value = self.server.values.get(key, 404) if self.headers["Metadata-Flavor"] == "Google" else 403
        if callable(value):
            value(self)
        elif isinstance(value, int):
            self.send_error(value)
        else:
            self.send_response(200)
            self.send_header("Content-Length", str(len(value)))
            self.end_headers()
            self.wfile.write(value.encode())

    def log_message(self, *arguments):
        pass
