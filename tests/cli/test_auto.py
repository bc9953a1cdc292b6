"""SLICE `auto`, against a mock of the metadata server."""

import contextlib
import json

from metadata_mock import MetadataMock
from support import DATA, Case, hosts


def capture(name):
    return (DATA / "captures" / f"{name}.txt").read_text()


GKE = dict(line.split("=", 1) for line in capture("v6e-16.gke.env").splitlines() if "=" in line)
VM = {
    "accelerator-type": "v4-16",
    "agent-worker-number": "1",
    "worker-network-endpoints": "a:1:10.0.0.2,unknown:unknown:10.0.0.3",
}


class Auto(Case):
    def block(self, values, *arguments, env=None):
        return self.objects("env", "auto", *arguments, env=MetadataMock(self, values).env | (env or {}))[0]

    def fails(self, words, values, env=None):
        self.refused(words, "env", "auto", env=MetadataMock(self, values).env | (env or {}))

    def test_gke_needs_no_server_and_loses_nothing(self):
        mock = MetadataMock(self, VM)
        result = self.tputopo("env", "auto", "--format", "json", env=GKE | mock.env)
        block = json.loads(result.stdout)["env"]
        self.assertEqual((block, mock.asked), ({name: GKE[name] for name in block}, []))
        self.assertIn("auto: v6e-16 (4x4), worker 0 of 4, from the environment", result.stderr)

    def test_a_tpu_vm(self):
        block = self.block(VM)
        self.assertEqual(
            [block["env"][name] for name in ("TPU_WORKER_HOSTNAMES", "TPU_WORKER_ID")], ["10.0.0.2,10.0.0.3", "1"]
        )
        # The platform worked without it, and torch_xla picks the wrong master under it.
        self.assertNotIn("TPU_SKIP_MDS_QUERY", block["env"])
        self.assertEqual(self.block(VM, "--worker", "0")["worker"], 0)
        self.assertEqual(self.block(VM, "--hosts", "x,y")["env"]["TPU_WORKER_HOSTNAMES"], "x,y")
        self.assertEqual(self.block(VM, "--profile", "pjrt", "--local-rank", "2")["env"]["CLOUD_TPU_TASK_ID"], "6")

    def test_each_dialect(self):
        for values, expected in [
            ({"tpu-env": capture("v4-256.tpu-env")}, ("v4-256", "4x4x8", 32, False)),
            (
                {"tpu-env": capture("tpu7x-16.gce.tpu-env"), "accelerator-type": "v7x-16", "worker-id": "1"},
                ("tpu7x-16", "2x2x2", 2, False),
            ),
            ({"tpu-env": capture("v6e-8.gce-2vm.tpu-env")}, ("v6e-8", "2x4", 2, False)),
            ({"accelerator-type": "v6e-8", "worker-network-endpoints": "a,b"}, ("v6e-8", "2x4", 2, False)),
            (
                {"tpu-env": "ACCELERATOR_TYPE: 'v5p-512'\nTOPOLOGY: '4x4x16'", "accelerator-type": "v5p-512"},
                ("v5p-512", "4x4x16", 64, False),
            ),
            (
                {"tpu-env": "ACCELERATOR_TYPE: 'v4-512'\nHOST_BOUNDS: '2,2,16'\nCHIPS_PER_HOST_BOUNDS: '2,2,1'"},
                ("v4-512", "4x4x16", 64, False),
            ),
            ({"tpu-env": "ACCELERATOR_TYPE: 'v4-256'\nALT: 'true'"}, ("v4-256", "4x4x8", 32, True)),
            (
                {
                    "kube-labels": (
                        "a=b,cloud.google.com/gke-tpu-accelerator=tpu-v5-lite-podslice,"
                        "cloud.google.com/gke-tpu-topology=4x8"
                    )
                },
                ("v5litepod-32", "4x8", 8, False),
            ),
        ]:
            found = self.objects("describe", "auto", env=MetadataMock(self, values).env)[0]
            self.assertEqual(tuple(found[key] for key in ("name", "topology", "hosts", "twisted")), expected)

    def test_a_name_alone_does_not_hide_a_custom_shape(self):
        env = {"TPU_ACCELERATOR_TYPE": "v4-512", "TPU_WORKER_ID": "0", "TPU_WORKER_HOSTNAMES": hosts(64)}
        block = self.block({"tpu-env": "ACCELERATOR_TYPE: 'v4-512'\nTOPOLOGY: '4x4x16'"}, env=env)
        self.assertEqual(block["env"]["TPU_TOPOLOGY"], "4x4x16")

    def test_split_stays_within_half_a_host(self):
        half = dict(line.split("=") for line in capture("tpu7x-8.gke-numa1.env").split())
        block = self.block({}, "--profile", "split", env=half | {"TPU_ACCELERATOR_TYPE": "tpu7x-8"})
        self.assertEqual(block["env"]["TPU_VISIBLE_CHIPS"], "2,3")

    def test_multislice(self):
        place = {
            "MEGASCALE_NUM_SLICES": "4",
            "MEGASCALE_SLICE_ID": "2",
            "MEGASCALE_COORDINATOR_ADDRESS": "10.9.0.1:8081",
        }
        block = self.block(VM | {"tpu-env": "".join(f"{name}: '{value}'\n" for name, value in place.items())})
        self.assertEqual(({name: block["env"][name] for name in place}, block["slice"]), (place, 2))

    def test_every_command_takes_it(self):
        env = MetadataMock(self, VM).env
        for command in [
            "list auto",
            "devices auto",
            "draw auto",
            "mesh auto 8",
            "config jobset auto",
            "check --accelerator auto --host-count 2",
        ]:
            self.assertEqual(self.ok(*command.split(), env=env), self.ok(*command.replace("auto", "v4-16").split()))
        self.assertEqual(self.ok("exec", "auto", "--", "printenv", "TPU_WORKER_ID", env=env), "1\n")

    def test_bad_values_are_never_data(self):
        poisoned = {
            "TPU_WORKER_HOSTNAMES": "WARNING: could not determine TPU worker hostnames",
            "TPU_PROCESS_ADDRESSES": "",
        }
        self.assertEqual(self.block(VM, env=poisoned)["env"]["TPU_WORKER_HOSTNAMES"], "10.0.0.2,10.0.0.3")
        self.fails("nothing says", {})
        self.fails("web page", {"accelerator-type": "<html>v4-8</html>"})
        self.fails("not a list of hosts", VM | {"worker-network-endpoints": "Service Unavailable"})

    def test_contradictions(self):
        self.fails("the environment says v4-32", VM, {"TPU_ACCELERATOR_TYPE": "v4-32"})
        self.fails("sources disagree", VM, {"TPU_WORKER_ID": "0"})
        self.fails("another order", VM, {"TPU_WORKER_HOSTNAMES": "10.0.0.3,10.0.0.2"})
        self.fails("MEGASCALE_SLICE_ID", VM | {"tpu-env": "MEGASCALE_SLICE_ID: '1'"}, {"MEGASCALE_SLICE_ID": "0"})
        self.fails("it has 3 hosts", VM | {"worker-network-endpoints": hosts(3)})

    def test_a_broken_server(self):
        def cut_off(handler):
            handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nv4-8")

        def endless(handler):
            with contextlib.suppress(OSError):
                handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n" + b"v" * 2**21)

        self.fails("answered 403", VM | {"tpu-env": 403})
        self.fails("cut off", VM | {"accelerator-type": cut_off})
        self.fails("1 MiB", VM | {"accelerator-type": endless})
        self.fails("did not answer in time", VM | {"tpu-env": lambda handler: handler.rfile.read(1)})
        self.refused("127.0.0.1:9", "env", "auto")

    def test_a_passing_error_is_tried_again(self):
        def fails_once(handler):
            handler.server.values["accelerator-type"] = "v4-16"
            handler.send_error(503)

        self.assertEqual(self.block(VM | {"accelerator-type": fails_once})["worker"], 1)

    def test_exec_warns_on_another_slice(self):
        self.assertIn("belongs to a v6e-16", self.tputopo("exec", "v6e-4", "--", "true", env=GKE).stderr)
        self.assertNotIn("belongs", self.tputopo("exec", "v6e-4", "--profile", "split", "--", "true", env=GKE).stderr)
