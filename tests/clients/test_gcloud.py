"""The scripts of `config gcloud`, run by the real gcloud against a mock of the API on loopback."""

import json
import re
import shlex
import sys

from gcloud_case import SDK, Api, GcloudCase
from support import AWKWARD_VALUES


class TpuApi(Api):
    """Keeps what is created. Each node has two hosts."""

    def reply(self, path, query, body):
        store, path = self.server.store, path.removeprefix("/v2/")
        if created := re.search(r"(?:nodeId|queuedResourceId)=([\w-]+)", query):
            self.server.requests.append(body)
            path = f"{path}/{created[1]}"
            self.create(path, body)
        elif "compute/v1" in path:
            return {"name": "p", "commonInstanceMetadata": {}}
        elif path.endswith("getGuestAttributes"):
            return {"guestAttributes": []}
        elif self.command == "GET" and "/operations/" not in path:
            return store.get(path)
        elif self.command == "DELETE":
            del store[path]
        elif path.endswith(":start"):
            store[path.removesuffix(":start")]["state"] = "READY"
        response = store.get(path) or next(reversed(store.values()), {})
        return {"name": "projects/p/locations/z/operations/op", "done": True, "response": response}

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


class Gcloud(GcloudCase):
    handler = TpuApi

    def test_it_can_run_again(self):
        script = self.ok("config", "gcloud", "v4-16", "--spot", "--", "sh", "-c", "echo ran >> runs")
        self.launch(script)
        for state, creations in [("STOPPED", 1), ("PREEMPTED", 2)]:
            self.api.store["projects/p/locations/z/nodes/tpu-job"]["state"] = state
            delete = self.launch(script)
            self.assertEqual(len(self.api.requests), creations)
        self.assertEqual(self.lines("runs"), ["ran"] * 6)
        self.succeed("sh", "-ec", delete, env=self.env)
        self.assertEqual(self.api.store, {})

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
        self.launch(script)
        self.launch(script)
        self.assertEqual(len(self.api.requests), 1)
        self.assertEqual(self.api.requests[0]["tpu"]["nodeSpec"][0]["multisliceParams"]["nodeCount"], 2)
        self.assertEqual((self.dir / "runs").read_text(), "ran\n" * 8)

    def test_every_slice_gets_a_command_that_gcloud_takes_or_a_refusal(self):
        kinds = {}
        for row in self.objects("list", "--shapes"):
            shape = [row["name"], "--topology", row["topology"], "--chips-per-host", row["chips_per_host"]] + [
                "--twisted"
            ] * row["twisted"]
            result = self.tputopo("config", "gcloud", *shape)
            if result.returncode != 0:
                self.assertRegex(result.stderr, "config jobset|multislice|default shape")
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
