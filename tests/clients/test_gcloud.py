"""The scripts of `config gcloud`, run by the real gcloud against a mock of the API on loopback."""

import json
import re
import shlex
import sys
from pathlib import Path

from fence import NEWEST
from gcloud_case import SDK, Api, GcloudCase, Refusal
from launch_trials import LaunchTrials
from support import AWKWARD_VALUES
from test_jax import ON_CPU, expected, results

NODE = "projects/p/locations/z/nodes/tpu-job"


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
            if self.server.is_slow and path in store:
                return store[path] | {"state": {"state": "WAITING_FOR_RESOURCES"} if "queued" in path else "CREATING"}
            return store.get(path)
        elif self.command == "DELETE":
            self.delete(path, query)
        elif path.endswith(":start"):
            node = store[path.removesuffix(":start")]
            if node["state"] != "STOPPED":  # https://docs.cloud.google.com/tpu/docs/spot
                raise Refusal("a pre-empted TPU cannot be started")
            node["state"] = "READY"
        response = store.get(path) or next(reversed(store.values()), {})
        return {"name": "projects/p/locations/z/operations/op", "done": True, "response": response}

    def delete(self, path, query):
        store = self.server.store
        # https://docs.cloud.google.com/tpu/docs/queued-resources
        if store[path]["state"] == {"state": "ACTIVE"} and "force=true" not in query.lower():
            raise Refusal("an active queued resource can be deleted only by force")
        for spec in store.pop(path).get("tpu", {}).get("nodeSpec", []):
            store.pop(f"{spec['parent']}/nodes/{spec['nodeId']}", None)

    def create(self, path, body, number=0):
        if path in self.server.store:  # https://google.aip.dev/133
            raise Refusal("it exists already")
        if "queuedResources" not in path:
            endpoints = [
                {"ipAddress": f"10.0.{number}.{n}", "accessConfig": {"externalIp": f"10.1.{number}.{n}"}}
                for n in (0, 1)
            ]
            given = {"name": path, "id": "1", "state": "READY", "apiVersion": "V2", "networkEndpoints": endpoints}
            self.server.store[path] = body | given
            return
        spec = body["tpu"]["nodeSpec"][0]
        many = spec.get("multisliceParams")
        names = [f"{many['nodeIdPrefix']}-{n}" for n in range(many["nodeCount"])] if many else [spec["nodeId"]]
        # gcloud expects the service to have listed each node.
        listed = {"nodeSpec": [{"nodeId": name, "parent": spec["parent"], "node": spec["node"]} for name in names]}
        self.server.store[path] = {"name": path, "state": {"state": "ACTIVE"}, "tpu": listed}
        for index, name in enumerate(names):
            self.create(f"{spec['parent']}/nodes/{name}", spec["node"], index)


class TpuVm(LaunchTrials, GcloudCase):
    handler, order, hosts = TpuApi, "gcloud v4-16 --spot", 2

    def check_order(self, node):
        self.assertEqual(
            (node["acceleratorType"], node["runtimeVersion"], node["schedulingConfig"]["spot"]),
            ("v4-16", "tpu-ubuntu2204-base", True),
        )

    def pre_empt(self):
        self.api.store[NODE]["state"] = "PREEMPTED"


class Multislice(LaunchTrials, GcloudCase):
    handler, order, hosts, devices = TpuApi, "gcloud v5p-16 --num-slices 2 --spot", 4, 16

    def check_order(self, request):
        self.assertEqual(request["tpu"]["nodeSpec"][0]["multisliceParams"]["nodeCount"], 2)

    def pre_empt(self):
        self.api.store[NODE.replace("nodes", "queuedResources")]["state"] = {"state": "SUSPENDED"}


class Gcloud(GcloudCase):
    handler = TpuApi

    def test_gcloud_connects_again_to_the_same_job_on_a_tpu_that_was_stopped(self):
        record = "import json, sys; open('runs', 'a').write(json.dumps(sys.argv[1:])); sys.exit(255)"
        script = self.ok("config", "gcloud", "v4-16", "--", sys.executable, "-c", record, *AWKWARD_VALUES)
        self.launch(self.ok("config", "gcloud", "v4-16"))
        self.api.store[NODE]["state"] = "STOPPED"
        self.write(
            "sshrc", 'case $* in *.job\\ *) if mkdir cut 2>/dev/null; then bash -c "$*" 2>&-; exit 255; fi ;; esac'
        )
        self.assertIn("Retrying", self.launch(script, status=254).stderr)
        self.assertEqual(list(map(json.loads, self.on_hosts("runs"))), [AWKWARD_VALUES] * 2)
        self.assertEqual(len(self.api.requests), 1)

        describe = ["gcloud", "compute", "tpus", "tpu-vm", "describe", "tpu-job", "--zone=z"]
        for form in ("yaml", "json", "value(networkEndpoints[].ipAddress)", "csv(networkEndpoints[].ipAddress)"):
            described = self.succeed(*describe, f"--format={form}", env=self.env)
            block = self.objects("env", "v4-16", "--hosts-file", "-", "--worker", "0", stdin=described)[0]
            self.assertEqual(block["env"]["TPU_WORKER_HOSTNAMES"], "10.0.0.0,10.0.0.1", described)

    def test_real_jax_runs_the_copied_script_as_one_job(self):
        # CPUs stand in for the chips, and our own block for the platform's metadata. The smoke test would refuse
        # CPUs, so it alone gets the stand-in for JAX.
        block = "tputopo env v4-16 --num-slices 1 --hosts 127.0.0.1,127.0.0.2 --worker ${ADDRESS##*.} 2>/dev/null"
        self.write("sshrc", f'eval "$({block})"')
        self.env |= ON_CPU
        self.write("code/train.py", Path(__file__).with_name("jax_worker.py").read_text())
        job = ["--workdir", "code", "--set", "PYTHONPATH=", "--", NEWEST, "train.py", "120"]
        script = self.ok("config", "gcloud", "v4-16", *job)
        output = re.sub(r"(?m)^\[vm-w-\d w\d\] ", "", self.launch(script).stdout)
        self.assertEqual(sorted(results(output)), expected(1, 2))

        self.stand_in("python3", f'PYTHONPATH= exec {NEWEST} "$@"')
        self.assertIn("The smoke test found 1 cpu devices, and not 8", self.launch(script, status=1).stderr)

    def test_every_slice_gets_a_command_that_gcloud_takes_or_a_refusal(self):
        kinds = {}
        for row in self.objects("list", "--shapes"):
            shape = [row["name"], "--topology", row["topology"], "--chips-per-host", row["chips_per_host"]] + [
                "--twisted"
            ] * row["twisted"]
            result = self.tputopo("config", "gcloud", *shape)
            if result.returncode != 0:
                self.assertRegex(result.stderr, "config jobset|config gce|multislice|default shape")
                continue
            create = re.search(r"(gcloud .*create.*\n.*) \\\n", result.stdout)[1]
            # The client does not look at a name or a topology, so one command stands for all that differ only there.
            kinds.setdefault(re.sub(r"(accelerator-type|topology|version)=\S+", "", create), create)
        flags = next(SDK.rglob("command_lib/compute/tpus/flags.yaml")).read_text()
        for create in kinds.values():
            if " alpha " in create:
                # conda-forge's gcloud lacks the alpha track, but has the table of its choices.
                self.assertIn(f"arg_value: {re.search(r'--type=(v[0-9a-z]+)', create)[1]}\n", flags)
                continue
            self.api.store = {}
            self.succeed("sh", "-c", create, env=self.env)
            self.assertIn(
                self.api.requests[-1].get("acceleratorType") or self.api.requests[-1]["acceleratorConfig"]["topology"],
                " ".join(shlex.split(create)),
            )
        self.assertEqual(len(kinds), 3)
