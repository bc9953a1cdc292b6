"""The scripts of `config gcloud`, run by the real gcloud against a mock of the API on loopback."""

import json
import os
import re
import shlex
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import fence  # noqa: F401
from support import AWKWARD_VALUES, CLEAN, Case

SDK = Path(os.environ["TPUTOPO_GCLOUD"])
# As sshd would: everything after the address goes to a shell.
SSH = (
    "while [ $# -gt 0 ]; do case $1 in *@10.*) shift; break ;; esac; shift; done\n"
    '[ "$1" != -- ] || shift\nexec bash -c "$*"'
)


class Api(BaseHTTPRequestHandler):
    """Keeps what is created. Each node has two hosts."""

    def answer(self):
        path, _, query = self.path.removeprefix("/v2/").partition("?")
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        store, reply = self.server.store, None
        if created := re.search(r"(?:nodeId|queuedResourceId)=([\w-]+)", query):
            self.server.requests.append(body)
            path = f"{path}/{created[1]}"
            self.create(path, body)
        elif "compute/v1" in path:
            reply = {"name": "p", "commonInstanceMetadata": {}}
        elif path.endswith("getGuestAttributes"):
            reply = {"guestAttributes": []}
        elif self.command == "GET":
            reply = store.get(path)
        done = {
            "name": "projects/p/locations/z/operations/op",
            "done": True,
            "response": store.get(path) or list(store.values())[-1],
        }
        data = json.dumps(reply or done).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def create(self, path, body):
        if "queuedResources" not in path:
            endpoints = [{"ipAddress": f"10.0.0.{n}", "accessConfig": {"externalIp": f"10.1.0.{n}"}} for n in (1, 2)]
            self.server.store[path] = body | {
                "name": path,
                "id": "1",
                "state": "READY",
                "apiVersion": "V2",
                "networkEndpoints": endpoints,
            }
            return
        spec = body["tpu"]["nodeSpec"][0]
        many = spec.get("multisliceParams")
        names = [f"{many['nodeIdPrefix']}-{n}" for n in range(many["nodeCount"])] if many else [spec["nodeId"]]
        # gcloud expects the service to have listed each node.
        listed = {"nodeSpec": [{"nodeId": name, "parent": spec["parent"], "node": spec["node"]} for name in names]}
        self.server.store[path] = {"name": path, "state": {"state": "ACTIVE"}, "tpu": listed}
        for name in names:
            self.create(f"{spec['parent']}/nodes/{name}", spec["node"])

    do_GET = do_POST = do_PATCH = answer

    def log_message(self, *arguments):
        pass


class Gcloud(Case):
    def setUp(self):
        super().setUp()
        self.api = ThreadingHTTPServer(("127.0.0.1", 0), Api)
        self.api.store, self.api.requests = {}, []
        threading.Thread(target=self.api.serve_forever, daemon=True).start()
        self.addCleanup(self.api.server_close)
        self.addCleanup(self.api.shutdown)
        for name, body in {"ssh": SSH, "python3": "echo smoke >> smoked"}.items():
            self.write(name, f"#!/bin/sh\n{body}\n").chmod(0o755)
        settings = {
            "CONFIG": str(self.dir / "config"),
            "PYTHON": str(SDK / "bin/python"),
            "CORE_PROJECT": "p",
            "CORE_CHECK_GCE_METADATA": "false",
            "AUTH_DISABLE_CREDENTIALS": "true",
            "CORE_DISABLE_PROMPTS": "1",
            "CORE_DISABLE_USAGE_REPORTING": "true",
            "COMPONENT_MANAGER_DISABLE_UPDATE_CHECK": "true",
            "API_ENDPOINT_OVERRIDES_TPU": f"http://127.0.0.1:{self.api.server_port}/",
            "API_ENDPOINT_OVERRIDES_COMPUTE": f"http://127.0.0.1:{self.api.server_port}/compute/v1/",
        }
        self.env = {f"CLOUDSDK_{name}": value for name, value in settings.items()}
        self.env |= {"HOME": str(self.dir), "ZONE": "z", "PATH": f"{self.dir}:{CLEAN['PATH']}:{SDK}/bin"}

    def test_create_smoke_test_and_job(self):
        record = (
            "import json, os, sys; "
            "open('runs', 'a').write(json.dumps([sys.argv[1:], os.environ['A']]) + '\\n'); "
            "sys.exit(255)"
        )
        script = self.ok(
            "config",
            "gcloud",
            "v4-16",
            "--spot",
            "--set",
            "A=it's $B",
            "--",
            sys.executable,
            "-c",
            record,
            *AWKWARD_VALUES,
        )
        self.write("script", script)
        self.succeed("sh", "-c", "sh script; test $? = 254", env=self.env)
        node = self.api.requests[0]
        self.assertEqual(
            (node["acceleratorType"], node["runtimeVersion"], node["schedulingConfig"]["spot"]),
            ("v4-16", "tpu-ubuntu2204-base", True),
        )
        # Once on each worker: with status 255 gcloud would have run it ten times.
        self.assertEqual(
            [json.loads(line) for line in (self.dir / "runs").read_text().split("\n")[:-1]],
            [[AWKWARD_VALUES, "it's $B"]] * 2,
        )
        self.assertEqual((self.dir / "smoked").read_text(), "smoke\n" * 4)
        for form in ("yaml", "json", "value(networkEndpoints[].ipAddress)", "csv(networkEndpoints[].ipAddress)"):
            described = self.succeed(
                "gcloud",
                "compute",
                "tpus",
                "tpu-vm",
                "describe",
                "tpu-job",
                "--zone=z",
                f"--format={form}",
                env=self.env,
            )
            block = self.objects("env", "v4-16", "--hosts-file", "-", "--worker", "0", stdin=described)[0]
            self.assertEqual(block["env"]["TPU_WORKER_HOSTNAMES"], "10.0.0.1,10.0.0.2", described)

    def test_multislice_as_a_queued_resource(self):
        script = self.ok(
            "config", "gcloud", "v5p-16", "--num-slices", "2", "--reserved", "--", "sh", "-c", "echo ran >> runs"
        )
        self.succeed("sh", self.write("script", script), env=self.env)
        self.assertEqual(self.api.requests[0]["tpu"]["nodeSpec"][0]["multisliceParams"]["nodeCount"], 2)
        self.assertEqual((self.dir / "runs").read_text(), "ran\n" * 4)

    def test_every_slice_gets_a_command_that_gcloud_takes_or_a_refusal(self):
        kinds = {}
        for row in self.objects("list", "--shapes"):
            shape = [row["name"], "--topology", row["topology"], "--chips-per-host", row["chips_per_host"]] + [
                "--twisted"
            ] * row["twisted"]
            result = self.tputopo("config", "gcloud", *shape)
            if result.returncode != 0:
                self.assertRegex(result.stderr, "config jobset|multislice")
                continue
            create = re.search(r"^gcloud .*create.*\n.*", result.stdout, re.MULTILINE)[0]
            # The client does not look at a name or a topology, so one command stands for all that differ only there.
            kinds.setdefault(re.sub(r"(accelerator-type|topology|version)=\S+", "", create), create)
        flags = next(SDK.rglob("command_lib/compute/tpus/flags.yaml")).read_text()
        for create in kinds.values():
            if " alpha " in create:
                # conda-forge's gcloud lacks the alpha track, but has the table of its choices.
                self.assertIn(f"arg_value: {re.search(r'--type=(v[0-9a-z]+)', create)[1]}\n", flags)
                continue
            self.succeed("sh", "-c", create, env=self.env)
            self.assertIn(
                self.api.requests[-1].get("acceleratorType") or self.api.requests[-1]["acceleratorConfig"]["topology"],
                " ".join(shlex.split(create)),
            )
        self.assertEqual(len(kinds), 3)
