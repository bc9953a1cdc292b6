"""The installed package, as its users call it."""

import dataclasses
import gc
import inspect
import json
import pickle
import re
import subprocess
import sys
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import stored_values
import tputopo
from fake_host import FakeHost
from metadata_mock import MetadataMock
from support import CLEAN, DATA, ROOT, Case, hosts, run

BIN = Path(sys.executable).parent
# Released names. Only add to these.
PUBLIC = """Block Config Detection Device Error Finding HostList Mesh MeshAxis Note Notice PathReport Plan Report
    Slice Tiling __version__ accelerate_config check_cluster check_path check_text detect detect_from device_by_id
    devices expand_host_pattern finding_codes formats gcloud_script generations jobset_manifest lightning_config
    make_mesh make_plan make_tiling named_slices parse profiles read_hosts read_hosts_file read_worker_map
    read_worker_map_file reads_yaml slurm_script smallest_slice variants_of
    Dialect Format Generation GenerationFacts Profile compile_only_devices device_at dialects facts_of parse_generation
    subslice_shapes Related SliceStatement gce_script node_pool_config lws_manifest raycluster_manifest
    pathways_manifest Changes Chore Edit FileChange plan_fixes plan_retarget Diagnosis diagnose doctor observe_host"""
GKE = {"TPU_ACCELERATOR_TYPE": "v4-16", "TPU_WORKER_HOSTNAMES": "a,b", "TPU_WORKER_ID": "1"}


@dataclass(frozen=True)
class Tpu:
    id: int
    process_index: int
    coords: tuple
    core_on_chip: int
    slice_index: int
    platform = "tpu"


class Package(Case):
    def test_names_and_the_command(self):
        self.assertCountEqual(tputopo.__all__, PUBLIC.split())
        self.assertEqual(self.succeed(BIN / "tputopo", "--version"), f"tputopo {tputopo.__version__}\n")
        for name in tputopo.__all__:
            self.assertTrue(getattr(tputopo, name).__doc__ or typing.get_args(getattr(tputopo, name)), name)

    def test_the_doctor_is_the_command_s(self):
        host = FakeHost(self.dir / "host", "v6e-8")
        host.start(4711, "python3", "/dev/vfio/7")
        found = tputopo.doctor("v6e-8", root=host.root)
        self.assertEqual([finding.code for finding in found.findings if finding.severity == "error"], ["chip-busy"])
        printed = json.loads(self.tputopo("doctor", "v6e-8", "--root", host.root, "--format", "json").stdout)
        self.assertEqual((found.host["chips"], found.host["generation"]), (printed["host"]["chips"], "v6e"))
        self.assertTrue(tputopo.diagnose(printed["host"], ignore=["chip-busy"]))
        self.assertTrue(tputopo.check_text(pickle.loads(pickle.dumps(found)).to_json()).has("chip-busy"))
        self.assertEqual(list(found.to_dict()), ["file", "verdict", "findings", "slices", "host"])
        self.assertRaisesRegex(tputopo.Error, "observe_host", tputopo.diagnose, {})

    def test_slices_have_the_keys_of_the_json(self):
        slices = [variant for named in tputopo.named_slices() for variant in tputopo.variants_of(named)]
        for found, row in zip(slices, self.objects("list", "--shapes"), strict=True):
            self.assertEqual(json.loads(json.dumps({key: getattr(found, key) for key in row})), row)
            self.assertEqual((eval(repr(found)), pickle.loads(pickle.dumps(found))), (found, found))
        self.assertEqual(len(set(slices)), len(slices))
        self.assertEqual(tputopo.smallest_slice("v5e", hbm_gib=1000), tputopo.parse("v5e-64"))
        self.assertEqual(tputopo.devices("v2-8")[3], tputopo.device_by_id("v2-8", 3))
        self.assertEqual(tputopo.make_tiling("v5e-64", "4x4").process_indexes[1], (2, 3, 6, 7))

    def test_parts_of_a_host(self):
        block = tputopo.make_plan("v6e-8", profile="pjrt", chips=[4, 5, 6, 7], processes_per_host=4).block(local_rank=2)
        self.assertEqual((block["TPU_PROCESS_BOUNDS"], block["TPU_VISIBLE_CHIPS"]), ("2,2,1", "6"))
        plan = "tputopo.make_plan('auto', profile='split', chips_per_job=4)"
        script = f"import tputopo; print({plan}.block(0, 1)['TPU_VISIBLE_CHIPS'])"
        env = {"TPU_ACCELERATOR_TYPE": "v6e-8", "TPU_WORKER_HOSTNAMES": "a", "TPU_WORKER_ID": "0"}
        env["TPUTOPO_SYSFS"] = str(FakeHost(self.dir / "host", "v6e-8").root / "sys")
        self.assertEqual(self.succeed(sys.executable, "-c", script, env=env), "5,6,1,0\n")

    def test_a_block_is_a_mapping_that_keeps_its_plan(self):
        block = tputopo.make_plan(
            "v4-16", profile="pjrt", hosts=(h for h in "ab"), extra_variables={"A": "\udcff"}
        ).block(1, 2)
        gc.collect()
        self.assertIsInstance(block, Mapping)
        self.assertEqual(
            (block["CLOUD_TPU_TASK_ID"], block["A"], block.host, block.get("B")), ("6", "\udcff", "b", None)
        )
        self.assertEqual(block.merged_over({block.unset[0]: "stale", "B": "1"}), {"B": "1", **block})
        self.assertIn("export CLOUD_TPU_TASK_ID=6\n", block.to_string())

    def test_values_are_immutable_and_pickle(self):
        found = tputopo.detect_from(GKE)
        plan = tputopo.make_plan(found)
        values = [
            found,
            plan,
            tputopo.make_mesh("v4-8", [4]),
            plan.block(1),
            tputopo.devices("v4-8")[0],
            tputopo.check_cluster("v4-12"),
            tputopo.jobset_manifest("v6e-8"),
        ]
        for value in [
            *values,
            tputopo.read_hosts("a\nnull"),
            tputopo.make_plan("v6e-8", profile="split", chips_per_job=4).notes[0],
        ]:
            self.assertEqual(pickle.loads(pickle.dumps(value)), value)
            with self.assertRaises(AttributeError):
                value.slice = None
        mesh = tputopo.make_mesh("v5p-128", {"data": -1, "tensor": 4}, dcn={"data": 2}, order="rings")
        self.assertEqual(json.loads(pickle.loads(pickle.dumps(mesh)).to_json())["ids"], list(mesh.ids))
        self.assertEqual((mesh.shape, mesh.axes[1].physical, len(mesh.shards("data"))), ((32, 4), (4, 1, 1, 1), 32))

    def test_bad_input_raises(self):
        with self.assertRaises(ValueError) as caught:
            tputopo.parse("v4-12")
        copy = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual((type(copy), copy.code, copy.nearest), (tputopo.Error, "no_such_size", ("v4-8", "v4-16")))
        plan = tputopo.make_plan("v4-8")
        for code, call in [
            ("out_of_range", lambda: plan.block(10**30)),
            ("out_of_range", lambda: tputopo.make_plan("v4-16", hosts="a,b").block()),
            ("out_of_range", lambda: plan.blocks_of_worker(-1)),
            ("unsupported", lambda: plan.block().to_string("xml")),
            ("unrepresentable", lambda: tputopo.parse("\ud800")),
            ("invalid_variable", lambda: tputopo.make_plan("v4-8", extra_variables={"A": "\0"})),
            ("invalid_option", lambda: tputopo.make_plan("v4-8", ports={"http": 1})),
            ("invalid_axes", lambda: tputopo.make_mesh("v4-8", [1] * 17)),
            ("device_count", lambda: tputopo.make_mesh("v4-8", [2**40])),
            ("unreadable", lambda: tputopo.check_path(self.dir / "absent")),
            ("not_detected", lambda: tputopo.detect_from({})),
        ]:
            with self.assertRaises(tputopo.Error) as caught:
                call()
            self.assertEqual(caught.exception.code, code)
        for call in [
            lambda: tputopo.parse(8),
            lambda: tputopo.make_plan("v4-16", hosts={"a", "b"}),
            lambda: tputopo.make_plan(None),
            lambda: tputopo.Slice(),
            lambda: tputopo.gcloud_script("v4-8", command="ls"),
        ]:
            self.assertRaises(TypeError, call)

    def test_checks_and_config_are_those_of_the_command(self):
        path = DATA / "cases" / "half-the-pods.yaml"
        report = tputopo.check_text(path.read_bytes(), path)
        self.assertEqual(tputopo.check_text(path.read_bytes(), "-").to_dict(), self.report(path.read_text()))
        self.assertEqual(
            (tputopo.check_path(path).files, bool(report), report.has("host-count")), ((report,), False, True)
        )
        for config, arguments in [
            (
                tputopo.gcloud_script("v5e-16", spot=True, command=["a", "b c"]),
                ["gcloud", "v5e-16", "--spot", "--", "a", "b c"],
            ),
            (tputopo.jobset_manifest("v5e-16", extra_variables={"A": "1"}), ["jobset", "v5e-16", "--set", "A=1"]),
            (
                tputopo.slurm_script("v5e-16", profile="pjrt", ports={"base": 1}),
                ["slurm", "v5e-16", "--profile", "pjrt", "--base-port", "1"],
            ),
            (tputopo.gce_script("v6e-16", flex_start=True), ["gce", "v6e-16", "--flex-start"]),
            (tputopo.node_pool_config("v6e-16", format="terraform"), ["node-pool", "v6e-16", "--format", "terraform"]),
            (tputopo.lws_manifest("v6e-16", queue="q"), ["lws", "v6e-16", "--queue", "q"]),
            (tputopo.raycluster_manifest("v6e-16", reservation="r"), ["raycluster", "v6e-16", "--reservation", "r"]),
            (tputopo.pathways_manifest("v6e-16", bucket="gs://b"), ["pathways", "v6e-16", "--bucket", "gs://b"]),
            (tputopo.accelerate_config("v5e-16"), ["accelerate", "v5e-16"]),
            (tputopo.lightning_config("v5e-16"), ["lightning", "v5e-16"]),
        ]:
            self.assertEqual(config.text, self.ok("config", *arguments))
        self.assertEqual(tputopo.read_worker_map_file(DATA / "captures" / "v6e-16.worker-map.txt"), (2, 0, 1, 3))

    def test_detect(self):
        mock = MetadataMock(
            self, {"accelerator-type": "v4-16", "agent-worker-number": "1", "worker-network-endpoints": "a,b"}
        )
        script = "import tputopo as t; d = t.detect(); print(t.make_plan(d).block()['TPU_WORKER_ID'], *d.hosts)"
        self.assertEqual(self.succeed(sys.executable, "-c", script, env=mock.env), "1 a b\n")


class OneWay(Case):
    """What Python once decided for itself."""

    def test_a_hosts_file_brings_its_shape_and_its_warnings(self):
        described = tputopo.read_hosts_file(DATA / "cases/hosts/describe-4x4x16.yaml")
        self.assertEqual(tputopo.make_plan("v4-512", hosts=described).block(0)["TPU_HOST_BOUNDS"], "2,2,16")
        self.assertRaisesRegex(tputopo.Error, "4x4x16", tputopo.make_plan, "v4-4x8x8", hosts=described)
        self.assertEqual(
            [notice.severity for notice in tputopo.make_plan("v4-16", hosts=["a", "null"]).notices], ["warning", "note"]
        )

    def test_a_map_of_an_earlier_slice_is_refused(self):
        path = self.write("map", "".join(f"worker={w} process_index={1 - w} host=old-w-{w}\n" for w in (0, 1)))
        found = tputopo.read_worker_map_file(path)
        plan = tputopo.make_plan("v4-16", hosts="old-w-0,old-w-1", worker_map=found)
        self.assertEqual((found, pickle.loads(pickle.dumps(plan))), ((1, 0), plan))
        with self.assertRaisesRegex(tputopo.Error, "make the map again"):
            tputopo.make_plan("v4-16", hosts="new-w-0,new-w-1", worker_map=found)

    def test_a_coordinator_needs_a_slice_id(self):
        plan = tputopo.make_plan("v4-16", num_slices=2, coordinator="c", hosts=["a", "b"])
        for call in (plan.blocks, lambda: plan.block(0), lambda: plan.blocks_of_worker(0)):
            self.assertRaisesRegex(tputopo.Error, "slice_id=", call)
        self.assertEqual(plan.block(0, slice_id=1)["MEGASCALE_SLICE_ID"], "1")

    def test_a_worker_map_may_be_a_dict(self):
        plan = tputopo.make_plan("v4-16", profile="pjrt", hosts="a,b", worker_map={1: 0, 0: 1})
        self.assertEqual(plan.block(0)["MASTER_ADDR"], "b")
        self.assertRaisesRegex(
            tputopo.Error, "worker 0", tputopo.make_plan, "v4-16", hosts="a,b", worker_map={1: 0, 2: 1}
        )

    def test_a_wrong_type_names_its_argument(self):
        plan = tputopo.make_plan("v4-8")
        first = {"name": "v4-8", "slice": "v4-8", "generation": "v4", "axes": [4], "pattern": "w", "shape": "2x2x1"}
        first |= {"id": 0, "text": "v4", "path": "a", "variables": {}, "parent": {}, "coords": (0, 0)}
        first |= {"host": {"snapshot_version": 1, "chips": []}, "old": "v4-8", "new": "v4-16", "bucket": "b"}
        functions = [getattr(tputopo, name) for name in tputopo.__all__ if name.islower() and name != "parse"]
        for function in [*filter(callable, functions), plan.block, plan.block().merged_over, plan.block().to_string]:
            parameters = [
                p
                for p in inspect.signature(function).parameters.values()
                if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
            ]
            needed = {p.name: first[p.name] for p in parameters if p.default is p.empty}
            # These took any truth value in an earlier release.
            for name in {p.name for p in parameters} - {"together", "allow_split", "contiguous"}:
                with self.assertRaisesRegex(TypeError, name, msg=function.__name__):
                    function(**{**needed, name: 1.5})
        self.assertRaisesRegex(TypeError, "spot must be True or False", tputopo.gcloud_script, "v4-8", spot=1)
        for name in ("name", "topology", "chips_per_host", "twisted"):
            self.assertRaisesRegex(TypeError, f"^{name} must", tputopo.parse, **{"name": "v4-8", name: 1.5})

    def test_functions_can_be_pickled(self):
        self.succeed(sys.executable, "-c", "import pickle, tputopo; pickle.dumps(tputopo.parse)")
        for function in [
            *filter(callable, (getattr(tputopo, n) for n in tputopo.__all__ if n.islower())),
            tputopo.Slice.to_json,
        ]:
            self.assertIs(pickle.loads(pickle.dumps(function)), function)
        self.assertIn("v4-8", pickle.loads(pickle.dumps(tputopo.parse("v4-8").to_json))())
        self.assertTrue(pickle.loads(pickle.dumps(tputopo.parse("v5p-4x4x8_untwisted"))).untwisted)

    def test_pickles_of_each_release_open_whole(self):
        for release, added in [("df8ba80", []), ("9c1191a", stored_values.values_of_format_3())]:
            stored = pickle.loads((DATA / f"stored/{release}.pickle").read_bytes())
            self.assertEqual(stored, stored_values.values() + added)
            self.assertEqual(stored[4]["TPU_RUNTIME_METRICS_PORTS"], "9000,9001,9002,9003")
        self.assertEqual(tputopo.diagnose(stored[-1].host).verdict, "consistent")

    def test_apply_warns_once_jax_has_started(self):
        script = "import jax, tputopo; {}; tputopo.make_plan('v4-8').block().apply()"
        for before, warns in [("pass", False), ("jax.devices()", True)]:
            result = run(sys.executable, "-c", script.format(before), env={"JAX_PLATFORMS": "cpu"})
            self.assertEqual((result.returncode, "already started" in result.stderr), (0, warns), result.stderr)

    def test_to_jax_refuses_the_devices_of_another_job(self):
        def tpus(name, slices=1):
            return [
                Tpu(**vars(device), slice_index=index) for index in range(slices) for device in tputopo.devices(name)
            ]

        for code, mesh, devices in [
            ("topology_mismatch", tputopo.make_mesh("v4-512", [256]), tpus("v4-4x4x16")),
            ("slice_count", tputopo.make_mesh("v4-16", [8]), tpus("v4-8", 2)),
            ("slice_count", tputopo.make_mesh("v4-8", [4], dcn=[2]), tpus("v4-16")),
        ]:
            with self.assertRaises(tputopo.Error) as caught:
                mesh.to_jax(devices)
            self.assertEqual(caught.exception.code, code)
        mesh = tputopo.make_mesh("v4-16", [2, 4], dcn=[2, 1])
        placed = mesh.to_jax(tpus("v4-16", 2)[::-1]).devices.flat
        self.assertEqual([(device.slice_index, device.id) for device in placed], list(zip(mesh.slices, mesh.ids)))


class AsPython(Case):
    def test_a_slice_stands_for_its_name_and_a_tuple_for_a_shape(self):
        pod, flat = tputopo.parse("v4-512", topology=(4, 4, 16)), tputopo.parse("v5e-64")
        self.assertEqual((f"{pod:>8}|{pod}", tputopo.parse(pod), pod.spelling), ("  v4-512|v4-512", pod, "v4-4x4x16"))
        self.assertEqual(tputopo.parse("v5e", topology=flat.chip_bounds), flat)
        self.assertEqual(tputopo.named_slices(flat), tputopo.named_slices("v5e"))
        self.assertEqual(tputopo.smallest_slice("ct6e-standard-4t", chips=8).hosts, 2)
        self.assertTrue(tputopo.check_cluster("tpu-v6e-slice", topology=(4, 4, 1), hosts=4))
        for shape in [(4, 4), (4, 4, 1), tputopo.parse("v5e-16")]:
            self.assertEqual(tputopo.make_tiling(flat, shape), tputopo.make_tiling(flat, "4x4"))
            self.assertEqual(
                tputopo.make_plan(flat, hosts=hosts(16), subslice=shape, worker_map=range(16)).block(0)["TPU_TOPOLOGY"],
                "4x4",
            )
        self.assertEqual(tputopo.subslice_shapes(flat), ("2x2", "2x4", "4x4", "4x8", "8x8"))
        self.assertEqual(
            tputopo.device_at("v5e-16", (2, 1)), tputopo.Device(id=6, process_index=1, coords=(2, 1, 0), core_on_chip=0)
        )
        self.assertEqual(
            (tputopo.facts_of("TPU v5 lite").bf16_tflops_per_chip, tputopo.parse_generation("TPU-V7X")), (197, "tpu7x")
        )

    def test_values_come_back_from_their_dicts(self):
        for value in [
            tputopo.parse("v5p-4x4x8_twisted"),
            tputopo.parse("v6e-8", chips_per_host=4),
            tputopo.devices("v2-8")[1],
            tputopo.facts_of("v4"),
        ]:
            self.assertEqual(type(value)(**json.loads(json.dumps(value.to_dict()))), value)
        self.assertEqual(tputopo.Slice(name="v4-512", topology="4x4x16").chip_bounds, (4, 4, 16))
        self.assertRaisesRegex(tputopo.Error, "hosts is not that", tputopo.Slice, "v4-8", hosts=2)
        self.assertEqual(dataclasses.replace(tputopo.devices("v2-8")[1], id=9).id, 9)
        for value in stored_values.values():
            json.dumps(value.to_dict())

    def test_the_literal_types_are_the_modules_lists(self):
        for kind in ("Generation", "Profile", "Format", "Dialect"):
            self.assertEqual(typing.get_args(getattr(tputopo, kind)), getattr(tputopo, f"{kind.lower()}s"))

    def test_mypy_knows_the_results_and_takes_any_str(self):
        good = "def f(text: str) -> None: t.make_plan(text, profile=text).block().to_string(text); t.named_slices(text)"
        bad = [
            "t.parse('v4-8').generation == 'v5litepod'",
            "t.make_plan('v4-8').profile == 'hots'",
            "t.devices('v4-8')[0].id = 1",
        ]
        bad += [
            "t.make_plan('v4-8').processes = 1",
            "t.make_plan('v4-8').block().worker = 1",
            "t.parse('v4-8').hosts = 1",
        ]
        said = run(
            sys.executable,
            "-m",
            "mypy",
            "--strict",
            self.write("use.py", "\n".join(["import tputopo as t", good, *bad])),
            cwd=self.dir,
        ).stdout
        self.assertEqual(re.findall(r"use.py:(\d+): error", said), [str(line) for line in range(3, 3 + len(bad))], said)

    def test_a_stored_mesh_keeps_its_order(self):
        settings = {
            "axes": ((None, 8), (None, 8)),
            "dcn": (),
            "num_slices": None,
            "order": "jax",
            "allow_split": False,
            "contiguous": False,
        }
        stored = tputopo.Mesh("tpu7x-64", settings)  # What a pickle of release 0.2 calls.
        self.assertEqual(stored.ids, tputopo.make_mesh("tpu7x-64", [8, 8], order="jax-0.10").ids)
        self.assertNotEqual(stored.ids, tputopo.make_mesh("tpu7x-64", [8, 8]).ids)


class WithOtherPrograms(Case):
    def test_apply_forms_a_jax_cluster_and_a_mesh_shards_an_array(self):
        env = CLEAN | {
            "JAX_PLATFORMS": "cpu",
            "JAX_FORCE_TPU_INIT": "1",
            "XLA_FLAGS": "--xla_force_host_platform_device_count=4",
        }
        command = [sys.executable, Path(__file__).with_name("jax_worker.py")]
        workers = [subprocess.Popen([*command, str(n)], env=env, stdout=subprocess.PIPE, text=True) for n in range(2)]
        for worker in workers:
            self.addCleanup(worker.kill)
        results = [json.loads(worker.communicate(timeout=200)[0].splitlines()[-1]) for worker in workers]
        self.assertEqual([result["total"] for result in results], [28, 28])
        mesh = tputopo.make_mesh("v4-16", {"data": 2, "model": 4})
        self.assertEqual([result["rows"] for result in results], [list(shards) for shards in mesh.shards("data")])

    def test_examples_and_snippets(self):
        show = ["sh", "-c", "echo $CLOUD_TPU_TASK_ID$TPU_VISIBLE_DEVICES"]
        output = self.succeed(
            sys.executable,
            ROOT / "examples/launcher.py",
            "v4-16",
            hosts(2),
            "1",
            *show,
            env={"TPU_VISIBLE_DEVICES": "stale"},
        )
        self.assertEqual(sorted(output.split()), ["4", "5", "6", "7"])
        one_fails = ["sh", "-c", "[ $CLOUD_TPU_TASK_ID = 2 ] && exit 3; exec sleep 600"]
        self.assertEqual(run(sys.executable, ROOT / "examples/launcher.py", "v4-8", "a", "0", *one_fails).returncode, 3)
        self.assertIn("v5litepod-64: 8x8, 16 hosts", self.succeed(sys.executable, ROOT / "examples/lookup.py", "1000"))
        self.assertIn(
            "4 passed",
            self.succeed(
                sys.executable,
                "-B",
                "-m",
                "pytest",
                "-p",
                "no:cacheprovider",
                ROOT / "examples/test_cluster_configs.py",
            ),
        )
        pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
        # test_compiler.py runs the one that needs libtpu.
        snippets = [
            s
            for page in pages
            for s in re.findall(r"^```python\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
            if "compile_only" not in s
        ]
        self.assertGreater(len(snippets), 4)
        for snippet in snippets:
            env = GKE | {"JAX_PLATFORMS": "cpu", "XLA_FLAGS": "--xla_force_host_platform_device_count=8"}
            self.succeed(sys.executable, "-c", snippet, cwd=ROOT / "examples", env=env | {"TPU_SKIP_MDS_QUERY": "true"})

    def test_types(self):
        self.succeed(
            sys.executable, "-m", "mypy", "--strict", *ROOT.glob("examples/*.py"), ROOT / "bench/python_bench.py"
        )
        self.succeed(sys.executable, "-m", "mypy", "--strict", "-p", "tputopo")

    def test_edits_are_values_that_the_caller_applies(self):
        right = tputopo.jobset_manifest("v6e-32").text.encode("utf-16")
        wrong = right.decode("utf-16").replace("parallelism: 8", "parallelism: 32").encode("utf-16")
        path = self.write("job.yaml", wrong)
        (edit,) = tputopo.check_path(path).findings[0].edits
        self.assertEqual((wrong[edit.begin : edit.end], edit.text), ("32".encode("utf-16-le"), "8"))
        changes = tputopo.plan_fixes(path)
        self.assertEqual((changes.files, changes.report.ok), ((tputopo.FileChange(str(path), wrong, right),), True))
        self.assertEqual((path.read_bytes(), pickle.loads(pickle.dumps(changes))), (wrong, changes))
        path.write_bytes(right)
        moved = tputopo.plan_retarget("v6e-32", tputopo.parse("tpu7x-32"), self.dir)
        self.assertIn("tpu7x", moved.files[0].after.decode("utf-16"))
        self.assertIn("workload policy", json.dumps(moved.to_dict()["left"]))
