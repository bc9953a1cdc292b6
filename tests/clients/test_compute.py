"""The scripts of `config gce` and `config node-pool`, run by the real gcloud against a mock on loopback."""

import json
import sys

from gcloud_case import Api, GcloudCase
from support import AWKWARD_VALUES

ZONE = "projects/p/zones/us-central1-ai1a"
GROUP = f"{ZONE}/instanceGroupManagers/tpu-job"
POLICY = "projects/p/regions/us-central1/resourcePolicies/tpu-job"
TEMPLATE = "projects/p/global/instanceTemplates/tpu-job"
POOLS = "projects/p/locations/us-central1/clusters/lab/nodePools"


class Cloud(Api):
    """Keeps what is created. A group is ready once the script has waited for it."""

    def reply(self, path, query, body):
        store, path = self.server.store, path.split("v1/", 1)[1]
        parent, _, verb = path.rpartition("/")
        if "/operations/" in path:
            return self.done(self.server.last)
        if verb == "listManagedInstances":
            hosts = [name for name in store if "/instances/" in name]
            found = [{"instance": store[name]["selfLink"], "instanceStatus": store[name]["status"]} for name in hosts]
            return {"managedInstances": found} if parent in store else None
        if verb == "start":
            store[parent]["status"] = "RUNNING"
            return self.done(parent)
        if self.command == "DELETE":
            for name in [name for name in store if name == path or (path == GROUP and "/instances/" in name)]:
                del store[name]
            return self.done(path)
        if self.command == "POST" and verb != "setCommonInstanceMetadata":
            body = body.get("nodePool", body)
            self.server.requests.append(body)
            return self.done(self.create(f"{path}/{body['name']}", body))
        if path == GROUP and path in store:
            (wiring,) = store[path]["status"]["appliedAcceleratorTopologies"]
            wiring["state"] = "ACTIVE" if self.server.slept.exists() else "ACTIVATING"
        if verb in ("tpu-job", "tpu-job-0", "tpu-job-1") or "/instances/" in path:
            return store.get(path)
        return self.done("projects/p") if self.command == "POST" else {"name": verb, "selfLink": self.link(path)}

    def link(self, path):
        return f"http://127.0.0.1:{self.server.server_port}/compute/v1/{path}"

    def done(self, path):
        self.server.last = path
        scope = "/".join(path.split("/")[: 4 if "/zones/" in path or "/regions/" in path else 2])
        link = self.link(f"{scope}{'/global' * (scope == 'projects/p')}/operations/op")
        operation = {"name": "op", "status": "DONE", "selfLink": link, "targetLink": self.link(path)}
        operation |= {kind: self.link(scope) for kind in ("zone", "region") if f"/{kind}s/" in scope}
        return operation | {"operationType": "insert" if path in self.server.store else "delete"}

    def create(self, path, body):
        store = self.server.store
        store[path] = body | {"selfLink": self.link(path)}
        if "/instances/" in path:
            interface = {"accessConfigs": [{"natIP": f"10.0.0.{len(store)}"}]}
            store[path] |= {"id": len(store), "status": "RUNNING", "networkInterfaces": [interface], "metadata": {}}
        if path == GROUP:
            store[path]["status"] = {"isStable": True, "appliedAcceleratorTopologies": [{"state": None}]}
            for host in range(body["targetSize"]):
                self.create(f"{ZONE}/instances/tpu-job-h{host}", {"name": f"tpu-job-h{host}"})
        return path


class Compute(GcloudCase):
    handler = Cloud

    def setUp(self):
        super().setUp()
        self.env["ZONE"] = "us-central1-ai1a"
        self.api.slept = self.dir / "slept"

    def test_a_group_twice_and_after_a_pre_emption(self):
        # Each host waits for the other, so hosts that ran in turn would never end.
        meet = 'echo "$ADDRESS" >> runs; until [ $(($(wc -l < runs) % 2)) = 0 ]; do :; done; exit "$(cat status)"'
        script = self.ok("config", "gce", "tpu7x-16", "--spot", "--", "sh", "-c", meet)
        self.write("status", "0")
        self.launch(script)
        template, policy, group = self.api.requests
        host = template["properties"]
        self.assertEqual(host["machineType"], "tpu7x-standard-4t")
        self.assertIn("ubuntu-accel-2404-amd64-tpu-tpu7x", host["disks"][0]["initializeParams"]["sourceImage"])
        expected = {"provisioningModel": "SPOT", "instanceTerminationAction": "STOP", "onHostMaintenance": "TERMINATE"}
        self.assertLessEqual(expected.items(), host["scheduling"].items())
        self.assertEqual(policy["workloadPolicy"], {"type": "HIGH_THROUGHPUT", "acceleratorTopology": "2x2x2"})
        self.assertEqual(
            [group["targetSize"], group["targetSizePolicy"], group["instanceLifecyclePolicy"]],
            [2, {"mode": "BULK"}, {"defaultActionOnFailure": "DO_NOTHING"}],
        )
        self.assertTrue(group["resourcePolicies"]["workloadPolicy"].endswith(POLICY))
        self.assertTrue(group["instanceTemplate"].endswith(TEMPLATE))
        self.assertEqual(
            (len(set(self.lines("runs"))), len(self.lines("smoked")), self.lines("slept")), (2, 4, ["slept"])
        )

        self.api.store[f"{ZONE}/instances/tpu-job-h1"]["status"] = "TERMINATED"
        self.write("status", "7")
        self.launch(script, status=7)
        self.assertEqual(
            (len(self.api.requests), self.api.store[f"{ZONE}/instances/tpu-job-h1"]["status"]), (3, "RUNNING")
        )

        self.api.store = {name: value for name, value in self.api.store.items() if "/instances/" not in name}
        delete = self.launch(script, status=7)
        self.assertEqual(self.api.requests[3:], [group])
        self.succeed("sh", "-ec", delete, env=self.env)
        self.assertEqual(self.api.store, {})

    def test_one_host_gets_the_text_of_its_command(self):
        record = "import json, os, sys; open('runs', 'a').write(json.dumps([sys.argv[1:], os.environ['A']]) + '\\n')"
        job = ["--set", "A=it's $B", "--", sys.executable, "-c", record, *AWKWARD_VALUES]
        script = self.ok("config", "gce", "v6e-8", "--flex-start", "--zone", self.env.pop("ZONE"), *job)
        self.launch(script)
        self.api.store[f"{ZONE}/instances/tpu-job"]["status"] = "TERMINATED"
        self.launch(script)
        (instance,) = self.api.requests
        self.assertTrue(instance["machineType"].endswith("/ct6e-standard-8t"))
        self.assertEqual(
            [instance["scheduling"][key] for key in ("provisioningModel", "maxRunDuration")],
            ["FLEX_START", {"seconds": str(7 * 24 * 3600)}],
        )
        self.assertEqual([json.loads(line) for line in self.lines("runs")], [[AWKWARD_VALUES, "it's $B"]] * 2)

    def test_a_reservation(self):
        self.launch(self.ok("config", "gce", "v5p-8", "--reservation", "held", "--project", "p"))
        (instance,) = self.api.requests
        self.assertEqual(instance["scheduling"]["provisioningModel"], "RESERVATION_BOUND")
        self.assertEqual(instance["reservationAffinity"]["values"], ["held"])

    def test_pools_with_a_workload_policy(self):
        script = self.ok("config", "node-pool", "tpu7x-128", "--cluster", "lab", "--num-slices", "2", "--flex-start")
        self.launch(script)
        delete = self.launch(script)
        self.assertEqual(list(self.api.store), [POLICY, f"{POOLS}/tpu-job-0", f"{POOLS}/tpu-job-1"])
        policy, pool, _ = self.api.requests
        self.assertEqual(policy["workloadPolicy"]["acceleratorTopology"], "4x4x4")
        self.assertEqual(
            [pool["placementPolicy"]["policyName"], pool["autoscaling"]["maxNodeCount"], pool["config"]["flexStart"]],
            ["tpu-job", 16, True],
        )
        self.succeed("sh", "-ec", delete, env=self.env)
        self.assertEqual(self.api.store, {})

    def test_pools_with_a_shape_or_with_none(self):
        self.env["CLUSTER"] = "lab"
        for arguments in ["v5e-16 --spot", "v6e-4 --num-slices 3 --reservation held"]:
            self.api.store = {}
            self.launch(self.ok("config", "node-pool", *arguments.split()))
        shaped, single = self.api.requests
        self.assertEqual(
            [shaped["placementPolicy"]["tpuTopology"], shaped["initialNodeCount"], shaped["config"]["spot"]],
            ["4x4", 4, True],
        )
        self.assertEqual(shaped["locations"], ["us-central1-ai1a"])
        self.assertEqual(
            [
                single.get("placementPolicy"),
                single["initialNodeCount"],
                single["config"]["reservationAffinity"]["values"],
            ],
            [None, 3, ["held"]],
        )
