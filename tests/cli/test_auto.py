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

    def test_exec_with_the_platforms_own_name_is_auto(self):
        def started(name, *options):
            result = self.tputopo("exec", name, *options, "--", "env", env=server)
            self.assertEqual(result.returncode, 0, result.stderr)
            return result

        server = MetadataMock(self, VM).env
        for options in [[], ["--worker", "auto"], ["--hosts", "x,y", "--worker", "1"]]:
            named = started("v4-16", *options)
            self.assertEqual(named.stdout, started("auto", *options).stdout)
            self.assertNotIn("TPU_SKIP_MDS_QUERY", named.stdout + named.stderr)
        # In another order of the hosts, the platform's number would be that of the wrong one.
        turned = started("v4-16", "--hosts", "10.0.0.3,10.0.0.2", "--worker", "auto")
        self.assertIn("TPU_WORKER_ID=0\n", turned.stdout)
        other = started("v5p-16", "--hosts", "x,y", "--worker", "1")
        self.assertIn("TPU_SKIP_MDS_QUERY=true", other.stdout)
        self.assertRegex(other.stderr, "note: .*torch_xla's spawn picks the wrong master")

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
        self.write("job.yaml", self.ok("config", "jobset", "v4-32"))
        for command in [
            "retarget --from v4-32 --to auto job.yaml",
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


POD = {"TPU_ACCELERATOR_TYPE": "v4-16", "TPU_WORKER_HOSTNAMES": "a,b", "TPU_WORKER_ID": "1"}


class OneReading(Case):
    """`auto` and `check` read an environment alike, and as libtpu does."""

    def auto(self, env, values=None, *arguments):
        return self.objects("env", "auto", *arguments, env=MetadataMock(self, values or {}).env | env)[0]["env"]

    def check_codes(self, env):
        return self.codes("".join(f"{name}={value}\n" for name, value in env.items()))

    def test_bounds_give_the_shape(self):
        pod = {"TPU_ACCELERATOR_TYPE": "v4-512", "TPU_WORKER_HOSTNAMES": hosts(64), "TPU_WORKER_ID": "1"}
        for bounds in [
            {"TPU_HOST_BOUNDS": "2,2,16"},
            {"TPU_PROCESS_BOUNDS": "2,2,16"},
            {"TPU_HOST_BOUNDS": "2,4,8", "TPU_PROCESS_BOUNDS": "2,2,16"},
        ]:
            self.assertEqual(self.auto(pod | bounds)["TPU_HOST_BOUNDS"], "2,2,16", bounds)
        named_by_server = self.auto(
            pod | {"TPU_ACCELERATOR_TYPE": "", "TPU_HOST_BOUNDS": "2,2,16"}, {"accelerator-type": "v4-512"}
        )
        self.assertEqual(named_by_server["TPU_TOPOLOGY"], "4x4x16")

    def test_auto_refuses_the_bounds_that_check_refuses(self):
        for name in ("TPU_HOST_BOUNDS", "TPU_PROCESS_BOUNDS", "TPU_CHIPS_PER_HOST_BOUNDS"):
            for value in ("1,1,2", "2,1,1", "1,2,1", "2,2,1", "1,4,1", "2,2,2", "1x1x2", "1,1"):
                env = POD | {name: value}
                if self.check_codes(env):
                    self.refused("contradicts itself", "env", "auto", env=env)
        self.assertEqual(self.check_codes(POD | {"TPU_HOST_BOUNDS": "2,1,1"}), {"bounds-mismatch"})

    def test_a_subslice_that_keeps_its_parents_name_or_topology(self):
        part = POD | {"TPU_HOST_BOUNDS": "1,1,2", "TPU_CHIPS_PER_HOST_BOUNDS": "2,2,1"}
        for stale in [{"TPU_ACCELERATOR_TYPE": "v4-64", "TPU_TOPOLOGY": "2x2x2"}, {"TPU_TOPOLOGY": "2x4x4"}]:
            self.assertEqual(self.check_codes(part | stale), set())
            block = self.auto(part | stale)
            self.assertEqual(
                [block[f"TPU_{name}"] for name in ("ACCELERATOR_TYPE", "TOPOLOGY", "WORKER_ID")],
                ["v4-16", "2x2x2", "1"],
            )
        alone = POD | {"TPU_HOST_BOUNDS": "1,1,1", "TPU_WORKER_HOSTNAMES": "localhost", "TPU_WORKER_ID": "0"}
        self.assertEqual(self.auto(alone)["TPU_ACCELERATOR_TYPE"], "v4-8")
        pair = dict(line.split("=") for line in capture("v5p-32.pair.env").split())
        block = self.auto(pair, {"accelerator-type": "v5p-32", "agent-worker-number": "3"})
        self.assertEqual(
            [block[f"TPU_{name}"] for name in ("ACCELERATOR_TYPE", "WORKER_ID", "PROCESS_PORT")],
            ["v5p-16", "0", "8477"],
        )

    def test_a_subslice_keeps_its_wraparound(self):
        cube = {"TPU_ACCELERATOR_TYPE": "v4-128", "TPU_WORKER_HOSTNAMES": hosts(16), "TPU_WORKER_ID": "1"}
        self.assertEqual(self.auto(cube | {"TPU_TOPOLOGY_WRAP": "true,true,false"})["WRAP"], "true,true,false")
        self.assertEqual(self.auto(cube)["WRAP"], "true,true,true")

    def test_a_leftover_does_not_make_a_worker_a_job_of_its_own(self):
        for leftover in [{"ACCELERATOR_TYPE": "v4-8"}, {"TPU_PROCESS_BOUNDS": "1,1,1"}]:
            block = self.auto(leftover, VM)
            self.assertEqual((block["TPU_WORKER_ID"], block["TPU_WORKER_HOSTNAMES"]), ("1", "10.0.0.2,10.0.0.3"))
        for words, env in [
            ("says v4-8", {"TPU_ACCELERATOR_TYPE": "v4-8"}),
            ("contradicts", {"TPU_TOPOLOGY": "2x2x1"}),
            ("contradicts", {"TPU_HOST_BOUNDS": "1,1,1"}),
        ]:
            self.refused(words, "env", "auto", env=MetadataMock(self, VM).env | env)
        for peers in [{"TPU_WORKER_ID": "1"}, {"TPU_WORKER_HOSTNAMES": "a,b"}]:
            self.refused("has one host", "env", "auto", env={"ACCELERATOR_TYPE": "v4-8"} | peers)

    def test_the_name_that_libtpu_takes_wins(self):
        self.assertEqual(self.auto(POD | {"TPU_PROCESS_ADDRESSES": "c:8471,d:8471"})["TPU_WORKER_HOSTNAMES"], "c,d")
        self.assertEqual(self.auto(POD | {"CLOUD_TPU_TASK_ID": "0"})["TPU_WORKER_ID"], "1")
        self.assertEqual(self.auto(POD | {"TPU_WORKER_ID": "", "CLOUD_TPU_TASK_ID": "1"})["TPU_WORKER_ID"], "1")
        torus = {"TPU_ACCELERATOR_TYPE": "v4-256", "TPU_WORKER_HOSTNAMES": hosts(32), "TPU_WORKER_ID": "1"}
        self.assertEqual(self.auto(torus | {"TPU_TOPOLOGY_ALT": "false", "ALT": "true"})["ALT"], "false")
        self.assertEqual(self.auto(torus | {"ALT": "true"})["TPU_TOPOLOGY_ALT"], "true")

    def test_within_a_pjrt_process_it_finds_the_host(self):
        rank = self.objects(
            "env", "v4-16", "--hosts", "a,b", "--profile", "pjrt", "--worker", "1", "--local-rank", "2"
        )[0]
        block = self.auto(rank["env"] | {"TPU_ACCELERATOR_TYPE": "v4-16"})
        self.assertEqual((block["TPU_WORKER_ID"], block.get("TPU_PROCESS_PORT")), ("1", None))

    def test_ports_are_kept(self):
        moved = POD | {"TPU_PROCESS_PORT": "9000", "TPU_PROCESS_ADDRESSES": "a:9000,b:9000"}
        for ports in ("9100,9200,9300,9400", "8431,8432,8433,8434,8435,8436,8437,8438"):
            env = moved | {"TPU_RUNTIME_METRICS_PORTS": ports}
            self.assertEqual({name: self.auto(env)[name] for name in env}, env)
        self.assertEqual(self.auto(env, {}, "--metrics-port", "1")["TPU_RUNTIME_METRICS_PORTS"], "1,2,3,4")
        self.assertNotIn("TPU_RUNTIME_METRICS_PORTS", self.auto(env, {}, "--unset", "TPU_RUNTIME_METRICS_PORTS"))

    def test_device_paths_are_a_selector(self):
        for profile in ("host", "pjrt", "split", "torch-tpu"):
            self.assertIn(
                "TPU_VISIBLE_DEVICE_PATHS", self.objects("env", "v5p-8", "--profile", profile, "--all")[0]["unset"]
            )
        job = {"TPU_CHIPS_PER_PROCESS_BOUNDS": "1,1,1", "TPU_PROCESS_BOUNDS": "1,1,1", "TPU_VISIBLE_CHIPS": "0"}
        self.assertEqual(self.check_codes(job | {"TPU_VISIBLE_DEVICE_PATHS": "/dev/vfio/12"}), set())
        self.assertEqual(
            self.check_codes(job | {"TPU_VISIBLE_DEVICE_PATHS": "/dev/vfio/0,/dev/vfio/1"}), {"visible-chips"}
        )

    def test_a_busy_server_gets_the_whole_deadline(self):
        for status in (503, 429):

            def busy_at_first(handler, status=status):
                if handler.server.asked.count("accelerator-type") == 8:
                    handler.server.values["accelerator-type"] = "v4-16"
                handler.send_error(status)

            self.assertEqual(self.auto({}, VM | {"accelerator-type": busy_at_first})["TPU_WORKER_ID"], "1")

    def test_a_key_that_is_not_needed_may_fail(self):
        for status in (403, 500):
            self.assertEqual(self.auto({}, VM | {"worker-id": status})["TPU_WORKER_ID"], "1")
            self.assertEqual(
                self.auto({}, VM | {"tpu-env": "ACCELERATOR_TYPE: 'v4-16'", "accelerator-type": status})[
                    "TPU_WORKER_ID"
                ],
                "1",
            )
        self.assertEqual(self.auto({}, VM | {"worker-network-endpoints": 403}, "--hosts", "x,y")["TPU_WORKER_ID"], "1")

    def test_the_first_cause_is_kept_when_the_server_is_down_too(self):
        for words in ("TPU_HOST_BOUNDS is 2,1,1", "127.0.0.1:9"):
            self.refused(words, "env", "auto", env=POD | {"TPU_HOST_BOUNDS": "2,1,1"})
