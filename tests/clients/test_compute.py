"""The scripts of `config gce` and `config node-pool`, run by the real gcloud against a mock on loopback."""

from gcloud_case import Api, GcloudCase, Refusal
from launch_trials import LaunchTrials
from support import wait_until

ZONE = "projects/p/zones/us-central1-ai1a"
GROUP = f"{ZONE}/instanceGroupManagers/tpu-job"
POLICY = "projects/p/regions/us-central1/resourcePolicies/tpu-job"
TEMPLATE = "projects/p/global/instanceTemplates/tpu-job"
POOLS = "projects/p/locations/us-central1/clusters/lab/nodePools"
WRITES_TO_BUCKETS = "https://www.googleapis.com/auth/devstorage.read_write"
NO_QUOTA = "Quota 'TPUS' exceeded."


class Cloud(Api):
    """Keeps what is created."""

    def reply(self, path, query, body):
        store, path = self.server.store, path.split("v1/", 1)[1]
        parent, _, verb = path.rpartition("/")
        if "/operations/" in path:
            return self.done(self.server.last)
        if verb == "listManagedInstances":
            hosts = [name for name in store if "/instances/" in name]
            found = [{"instance": store[name]["selfLink"], "instanceStatus": store[name]["status"]} for name in hosts]
            return {"managedInstances": found} if parent in store else None
        if verb in ("start", "resume"):  # https://docs.cloud.google.com/compute/docs/tpus/tpus-and-migs
            raise Refusal("a TPU instance cannot be stopped, started or resumed")
        if self.command == "DELETE":
            # https://docs.cloud.google.com/compute/docs/instance-templates/get-list-delete-instance-templates
            if path == TEMPLATE and GROUP in store:
                raise Refusal("a group uses the template")
            for name in [name for name in store if name == path or (path == GROUP and "/instances/" in name)]:
                del store[name]
            return self.done(path)
        if self.command == "POST" and verb != "setCommonInstanceMetadata":
            body = body.get("nodePool", body)
            self.server.requests.append(body)
            return self.done(self.create(f"{path}/{body['name']}", body))
        if self.server.is_slow and path in store:
            trying = {"bulkInstanceOperation": {"lastProgressCheck": {"error": {"errors": [{"message": NO_QUOTA}]}}}}
            waiting = {"isStable": False} | trying if path == GROUP else "PROVISIONING" if POOLS in path else "PENDING"
            return store[path] | ({} if path in (POLICY, TEMPLATE) else {"status": waiting})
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
        if path in store:  # https://google.aip.dev/133
            raise Refusal("it exists already")
        store[path] = body | {"selfLink": self.link(path)}
        if "/instances/" in path:
            interface = {"accessConfigs": [{"natIP": f"10.0.0.{len(store)}"}]}
            store[path] |= {"id": len(store), "status": "RUNNING", "networkInterfaces": [interface], "metadata": {}}
        if POOLS in path:
            store[path]["status"] = "RUNNING"
        if path == GROUP:
            store[path]["status"] = {"isStable": True, "appliedAcceleratorTopologies": [{"state": "ACTIVE"}]}
            for host in range(body["targetSize"]):
                self.create(f"{ZONE}/instances/tpu-job-h{host}", {"name": f"tpu-job-h{host}"})
        return path


class ComputeCase(GcloudCase):
    handler = Cloud

    def setUp(self):
        super().setUp()
        self.env["ZONE"] = "us-central1-ai1a"

    def check_host(self, host):
        self.assertIn(WRITES_TO_BUCKETS, host["serviceAccounts"][0]["scopes"])
        self.assertEqual(host["disks"][0]["initializeParams"]["diskSizeGb"], "100")


class Instance(LaunchTrials, ComputeCase):
    order, hosts = "gce v6e-8 --flex-start", 1

    def check_order(self, instance):
        self.check_host(instance)
        self.assertTrue(instance["machineType"].endswith("/ct6e-standard-8t"))
        self.assertEqual(
            [instance["scheduling"][key] for key in ("provisioningModel", "maxRunDuration")],
            ["FLEX_START", {"seconds": str(7 * 24 * 3600)}],
        )

    def pre_empt(self):
        self.api.store[f"{ZONE}/instances/tpu-job"]["status"] = "TERMINATED"

    def test_a_request_that_expires(self):
        self.api.is_slow = True
        process = self.start(self.script())
        wait_until(lambda: self.lines("paused"))
        self.api.store = {}
        self.assertIn("has expired", process.communicate(timeout=120)[1])


class Group(LaunchTrials, ComputeCase):
    order, hosts, devices = "gce tpu7x-16 --spot", 2, 16

    def check_order(self, template, policy, group):
        host = template["properties"]
        self.check_host(host)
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

    def pre_empt(self):
        # https://docs.cloud.google.com/compute/docs/tpus/tpus-and-migs
        self.api.store[GROUP]["status"]["appliedAcceleratorTopologies"] = [{"state": "FAILED"}]

    def test_it_says_once_why_it_waits_and_takes_no_template_of_other_settings(self):
        self.api.is_slow = True
        process = self.start(self.script())
        wait_until(lambda: len(self.lines("paused")) > 1, seconds=240)
        process.terminate()
        self.assertEqual(process.communicate(timeout=120)[1].count(NO_QUOTA), 1)
        self.api.store = {TEMPLATE: self.api.store[TEMPLATE]}
        self.assertIn("instance-templates", self.launch(self.ok("config", "gce", "tpu7x-16"), status=1).stderr)
        self.assertEqual(list(self.api.store), [TEMPLATE])

    def test_an_old_gcloud_makes_nothing(self):
        self.stand_in("gcloud", '[ "$1" = version ] && echo "Google Cloud SDK 528.0.0" || touch asked')
        self.assertIn("needs gcloud 562 or later", self.launch(self.script(), status=1).stderr)
        self.assertFalse((self.dir / "asked").exists())


class Compute(ComputeCase):
    def test_a_reservation(self):
        self.env["DEVICES"] = "4"
        self.launch(self.ok("config", "gce", "v5p-8", "--reservation", "held", "--project", "p"))
        (instance,) = self.api.requests
        self.assertEqual(instance["scheduling"]["provisioningModel"], "RESERVATION_BOUND")
        self.assertEqual(instance["reservationAffinity"]["values"], ["held"])

    def test_a_pool_that_is_slow_has_failed_or_is_anothers(self):
        script = self.ok("config", "node-pool", "v6e-16", "--cluster", "lab")
        self.api.is_slow = True
        process = self.start(script)
        wait_until(lambda: self.lines("paused"))
        self.api.store[f"{POOLS}/tpu-job"] |= {"status": "ERROR", "statusMessage": "out of stock"}
        self.api.is_slow = False
        self.assertIn("tpu-job is ERROR: out of stock", process.communicate(timeout=120)[1])
        self.assertEqual(process.returncode, 1)
        errors = self.launch(self.ok("config", "node-pool", "v6e-32", "--cluster", "lab"), status=1).stderr
        self.assertIn("another --name", errors)
        self.assertNotIn("delete", errors)

    def test_pools_with_a_workload_policy(self):
        script = self.ok("config", "node-pool", "tpu7x-128", "--cluster", "lab", "--num-slices", "2", "--flex-start")
        self.launch(script)
        errors = self.launch(script).stderr
        self.assertEqual(list(self.api.store), [POLICY, f"{POOLS}/tpu-job-0", f"{POOLS}/tpu-job-1"])
        policy, pool, _ = self.api.requests
        self.assertEqual(policy["workloadPolicy"]["acceleratorTopology"], "4x4x4")
        self.assertEqual(
            [pool["placementPolicy"]["policyName"], pool["autoscaling"]["maxNodeCount"], pool["config"]["flexStart"]],
            ["tpu-job", 16, True],
        )
        self.assertIn(WRITES_TO_BUCKETS, pool["config"]["oauthScopes"])
        self.delete_as_told(errors)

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
