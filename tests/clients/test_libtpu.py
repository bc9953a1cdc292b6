"""Google's runtime, with no TPU: how it reads our blocks, and which devices it lists."""

import json
import random
import re
import subprocess
import tempfile
from pathlib import Path

from fake_host import FakeHost
from fence import NEWEST, OLDEST
from libtpu_lock import turn_at_libtpu
from support import CLEAN, DATA, TPUTOPO, Case, hosts, json_lines, run

HERE = Path(__file__).parent
# What another launch might have left. Each would change a flag if it reached libtpu.
HOSTILE = {
    "TPU_PROCESS_BOUNDS": "3,3,3",
    "TPU_CHIPS_PER_PROCESS_BOUNDS": "1,1,3",
    "TPU_PROCESS_ADDRESSES": "stale:1,stale:2",
    "TPU_PROCESS_PORT": "2",
    "CLOUD_TPU_TASK_ID": "77",
    "TPU_VISIBLE_CHIPS": "7",
    "TPU_VISIBLE_DEVICES": "6",
    "TPU_VISIBLE_DEVICE_PATHS": "/dev/vfio/77",
}
# And what only a profile that describes the hosts itself must survive.
ANOTHER_SLICE = {
    "TPU_ACCELERATOR_TYPE": "v5p-4096",
    "TPU_HOST_BOUNDS": "5,5,5",
    "TPU_CHIPS_PER_HOST_BOUNDS": "1,5,1",
    "TPU_TOPOLOGY_WRAP": "true,false,true",
    "WRAP": "false,true,false",
    "TPU_TOPOLOGY_ALT": "true",
    "ALT": "true",
    "TPU_WORKER_HOSTNAMES": "stale-a,stale-b",
    "TPU_WORKER_ID": "78",
    "TPU_RUNTIME_METRICS_PORTS": "1,2,3,4",
}
CHIP_CONFIGS = {"v4": "megacore", "v5p": "megachip_tccontrol", "v6e": "megachip_tccontrol", "tpu7x": "default"}
FLAT, TORUS = "false,false,false", "true,true,true"


def capture(name):
    lines = (DATA / "captures" / f"{name}.txt").read_text().splitlines()
    return dict(re.fullmatch(r"(\w+)(?:=|: ')(.*?)'?", line).groups() for line in lines)


def addresses(names, ports):
    return ",".join(f"{name}:{port}" for name in names.split(",") for port in ports)


class Libtpu(Case):
    def load(self, env, *launcher, python=NEWEST):
        """The exit status, the flags that libtpu made of its environment, and what it printed."""
        logs = Path(tempfile.mkdtemp(dir=self.dir))
        with turn_at_libtpu():
            result = run(
                *launcher,
                python,
                "-B",
                HERE / "load_libtpu.py",
                env={"TPU_SKIP_MDS_QUERY": "true", "TPU_LOG_DIR": str(logs)} | env,
            )
        log = "".join(path.read_text(errors="replace") for path in logs.glob("*INFO"))
        flags = dict(re.findall(r"argv\[\d+\]: '--(?:deepsea_|2a886c8_)?([^=']*)=(.*)'", log))
        flags |= dict(re.findall(r"\[libtpu\] init: .* (worker_id)=(\S*)", result.stderr))
        return result.returncode, flags, result.stderr

    def holds(self, job, expected, platform=None, python=NEWEST):
        """The block gives those flags alone, or over its `platform`, and also over a hostile environment."""
        stale = HOSTILE | {"TPU_PROCESS_ADDRESSES_PATH": str(self.write("stale", "stale:3,stale:4"))}
        for inherited in (platform or {}, stale | (platform or ANOTHER_SLICE)):
            status, flags, said = self.load(inherited, TPUTOPO, "exec", *job.split(), "--", python=python)
            wanted = {"hal_included_devicepaths": None} | expected
            if python == OLDEST:
                wanted.pop("worker_id", None)
            self.assertEqual((status, {name: flags.get(name) for name in wanted}), (0, wanted), (job, said))

    def host_flags(self, bounds, wrap, count, worker, chips="2,2,1", **more):
        return {
            "host_bounds": bounds,
            "chips_per_host_bounds": chips,
            "wrap": wrap,
            "slice_builder_worker_addresses": addresses(hosts(count), [8471]),
            "slice_builder_worker_port": "8471",
            "runtime_metric_service_port": "8431",
            "hal_included_devs": None,
            "worker_id": str(worker),
        } | more


class Blocks(Libtpu):
    def test_the_captured_slices(self):
        for name, source, count in [
            ("v4-256", "v4-256.tpu-env", 32),
            ("v6e-16", "v6e-16.gke.env", 4),
            ("v6e-1", "v6e-1.gce.tpu-env", 1),
        ]:
            real = capture(source)
            expected = self.host_flags(
                real["HOST_BOUNDS"], real["WRAP"], count, count - 1, real["CHIPS_PER_HOST_BOUNDS"]
            )
            if name == "v4-256":
                expected |= {"twist": real["ALT"], "ici_resilient": real["ENABLE_ICI_RESILIENCY"]}
            for python in (NEWEST, OLDEST):
                self.holds(f"{name} --hosts {hosts(count)} --worker {count - 1}", expected, python=python)

    def test_every_generation(self):
        cube = {"twist": "false", "ici_resilient": "true"}
        for name, count, bounds, wrap, more in [
            ("v2-32", 4, "2,2,1", None, {}),
            ("v3-64", 8, "2,4,1", None, {}),
            ("v4-32", 4, "1,1,4", FLAT, {"twist": "false", "ici_resilient": "false"}),
            ("v4-4x4x16", 64, "2,2,16", TORUS, cube),
            ("v5e-128", 32, "4,8,1", "false,true,false", {}),
            ("v5p-128", 16, "2,2,4", TORUS, cube),
            ("v5p-4x4x8_twisted", 32, "2,2,8", TORUS, {"twist": "true"}),
            ("v6e-256", 64, "8,8,1", "true,true,false", {}),
            ("tpu7x-512", 64, capture("tpu7x-512.pathways.env")["TPU_HOST_BOUNDS"], TORUS, cube),
        ]:
            config = {"chip_config_name": CHIP_CONFIGS.get(name.split("-")[0])}
            self.holds(
                f"{name} --hosts {hosts(count)} --worker 1", self.host_flags(bounds, wrap, count, 1, **more, **config)
            )
        self.holds(
            f"v5e-8 --hosts {hosts(1)}",
            self.host_flags("1,1,1", FLAT, 1, 0, capture("v5litepod-8.kaggle.env")["TPU_CHIPS_PER_HOST_BOUNDS"]),
        )

    def test_half_a_host(self):
        real = capture("tpu7x-8.gke-numa1.env")
        expected = self.host_flags(
            real["TPU_HOST_BOUNDS"], FLAT, 1, real["TPU_WORKER_ID"], real["TPU_CHIPS_PER_HOST_BOUNDS"]
        )
        expected |= {
            "slice_builder_worker_addresses": addresses(hosts(1), [8471, 8472]),
            "runtime_metric_service_port": "8432",
        }
        expected |= {
            "slice_builder_worker_port": real["TPU_PROCESS_PORT"],
            "hal_included_devs": real["TPU_VISIBLE_CHIPS"],
        }
        self.holds(f"tpu7x-8 --hosts {hosts(1)} --processes-per-host 2 --local-rank 1", expected)

    def test_a_subslice_and_two_slices(self):
        worker_map = DATA / "captures/v6e-16.worker-map.txt"  # Workers 0 to 3 are processes 2, 0, 1 and 3.
        expected = self.host_flags("1,2,1", FLAT, 2, 1, slice_builder_worker_addresses="b:8471,a:8471")
        part = f"v6e-16 --hosts a,b,c,d --subslice 2x4 --worker-map {worker_map} --worker 0"
        self.holds(part, expected)
        self.holds(part, expected, platform=capture("v6e-16.gke.env"))
        per_chip = {"host_bounds": "2,4,1", "slice_builder_worker_addresses": addresses("b,a", range(8476, 8480))}
        self.holds(f"{part} --profile pjrt --local-rank 0", per_chip, platform=capture("v6e-16.gke.env"))
        expected = self.host_flags("1,1,2", FLAT, 2, 1, slice_builder_worker_addresses="c:8471,d:8471")
        self.holds("v5p-16 --hosts a,b,c,d --num-slices 2 --slice-id 1 --worker 1", expected)

    def test_pjrt(self):
        platform = capture("v6e-16.gke.env")
        expected = self.host_flags(
            "4,4,1", FLAT, 4, 0, "1,1,1", hal_included_devs="2", slice_builder_worker_port="8478"
        )
        expected |= {
            "slice_builder_worker_addresses": addresses(hosts(4), range(8476, 8480)),
            "runtime_metric_service_port": "8433",
        }
        job = f"v6e-16 --hosts {hosts(4)} --profile pjrt --worker 0 --local-rank 2"
        for python in (NEWEST, OLDEST):
            self.holds(job, expected, platform=platform, python=python)
        self.holds(f"{job} --no-metadata", expected | {"chip_config_name": CHIP_CONFIGS["v6e"]})
        chiplets = {
            "host_bounds": "2,2,2,2",
            "hal_included_devs": "7",
            "chip_config_name": "default",
            "runtime_metric_service_port": "8438",
        }
        self.holds(f"tpu7x-16 --hosts {hosts(2)} --profile pjrt --worker 1 --local-rank 7 --no-metadata", chiplets)

    def test_split_gives_each_job_its_own_chips_and_ports(self):
        for rank, chips in enumerate(["0,1", "2,3"]):
            expected = self.host_flags("1,1,1", None, 1, 0, "1,2,1", hal_included_devs=chips, twist=None)
            expected |= {
                "slice_builder_worker_addresses": f"localhost:{8476 + rank}",
                "slice_builder_worker_port": str(8476 + rank),
            }
            expected |= {"runtime_metric_service_port": str(8431 + rank), "wrap": FLAT, "twist": "false"}
            for python in (NEWEST, OLDEST):
                self.holds(f"v4-256 --profile split --chips-per-job 2 --local-rank {rank}", expected, python=python)
        self.holds(
            "v4-256 --profile split --chips-per-job 4",
            self.host_flags("1,1,1", FLAT, 1, 0, slice_builder_worker_addresses="localhost:8471"),
        )

    def test_torch_tpu_and_xrt_with_no_metadata(self):
        # torch_tpu goes on to derive a process's bounds and addresses, which outrank those of its host.
        flags = {"wrap": TORUS, "chip_config_name": CHIP_CONFIGS["v5p"], "hal_included_devs": None, "worker_id": "3"}
        self.holds(f"v5p-128 --hosts {hosts(16)} --profile torch-tpu --worker 3 --local-rank 1 --no-metadata", flags)
        self.holds(
            f"v4-32 --hosts {hosts(4)} --profile xrt --worker 3 --no-metadata", self.host_flags("1,1,4", FLAT, 4, 3)
        )

    def test_the_remedy_for_a_list_that_is_too_long(self):
        job = [
            "v5p-12288",
            "--host-pattern",
            "a-long-name-of-a-jobset-0-{worker}.subdomain",
            "--profile",
            "pjrt",
            "--worker",
            "0",
            "--local-rank",
            "0",
        ]
        self.refused("TPU_PROCESS_ADDRESSES_PATH", "exec", *job, "--", "true")
        listed = self.objects("env", *job)[0]["env"]["TPU_PROCESS_ADDRESSES"]
        remedy = ["--unset", "TPU_PROCESS_ADDRESSES", f"--set=TPU_PROCESS_ADDRESSES_PATH={self.write('list', listed)}"]
        status, _, said = self.load({}, TPUTOPO, "exec", *job, *remedy, "--")
        self.assertEqual(status, 0)
        self.assertIn("worker_addresses=(6144)[", said)


class Check(Libtpu):
    def test_where_libtpu_exits_check_has_an_error(self):
        rng = random.Random(19)
        jobs = [
            "v3-32",
            "v4-128",
            "v5e-16",
            "v5p-16",
            "v6e-8",
            "tpu7x-16",
            "v4-16 --profile pjrt --no-metadata",
            "v6e-4 --profile split",
        ]
        blocks = [self.objects("env", *job.split(), "--host-pattern", "h{worker}", "--all")[-1]["env"] for job in jobs]
        changes = [
            str.upper,
            lambda value: value.replace(",", ", "),
            lambda value: value.replace(",", "x"),
            lambda value: value.replace(",", ";", 1),
            lambda value: value.replace("false", "0").replace("true", "1"),
            lambda value: value.rpartition(",")[0],
            lambda value: f"{value},",
            lambda value: f"{value},{value}",
            lambda value: f'"{value}"',
            lambda value: f"+{value}",
            lambda value: f"{value}.0",
            lambda value: "auto",
            lambda value: "no",
        ]
        exits = survivals = 0
        for _ in range(300):
            block = dict(rng.choice(blocks))
            name = rng.choice([name for name in block if re.search("BOUNDS|WRAP|ALT|RESILIENCY|S_PORT", name)])
            block[name] = rng.choice(changes)(block[name])
            if name in ("WRAP", "ALT"):
                del block[f"TPU_TOPOLOGY_{name}"]
            status, _, said = self.load(block)
            # As `env -0` prints it, so that quotes and blanks are part of the value.
            errors = self.codes("".join(f"{name}={value}\0" for name, value in block.items()))
            exits += status != 0
            survivals += status == 0
            if status != 0:
                self.assertTrue(errors, (name, block[name], said))
                self.assertIn("startup-error", self.codes(said, severity="warning"), said)
            elif re.search("WRAP|ALT|RESILIENCY|METRICS", name) and not re.fullmatch("auto|1|TRUE", block[name]):
                self.assertEqual(errors, set(), (name, block[name]))
        self.assertGreater(min(exits, survivals), 80)

    def test_the_names_that_libtpu_misreads_are_those_that_check_warns_of(self):
        for generation, names in [
            ("v4-128", ["V4-128", "v4", "tpu-v4-128", "v4-4x4x4", "tpuv4:4x4x4", "tpu-v4-podslice"]),
            ("v5e-256", ["v5e-256", "v5lite-256", "v5litepod-256", "v5e:16x16"]),
            ("v6e-8", ["v6e-8-1", "v6e-2x4"]),
            ("tpu7x-128", ["v7x-128", "7x-128", "tpu7x", "TPU7X-128"]),
        ]:
            block = self.objects("env", generation, "--host-pattern", "h{worker}", "--worker", "0")[0]["env"]
            for name in names:
                env = block | {"TPU_ACCELERATOR_TYPE": name}
                warned = self.codes("".join(f"{key}={value}\n" for key, value in env.items()), severity="warning")
                self.assertEqual(warned, set() if "wrap" in self.load(env)[1] else {"invalid-accelerator"}, name)

    def test_the_doctor_finds_libtpu_by_its_lock(self):
        host = FakeHost(self.dir / "host", "v6e-4.gke")
        host.use_real("proc")
        host.use_real("tmp")
        script = HERE / "load_libtpu.py"
        stay = f"import runpy\ntry: runpy.run_path({str(script)!r})\nexcept SystemExit: print(flush=True); input()"
        env = CLEAN | self.objects("env", "v6e-4")[0]["env"] | {"TPU_LOG_DIR": str(self.dir)}
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with turn_at_libtpu(), subprocess.Popen([NEWEST, "-c", stay], env=env, **streams) as holder:
            holder.stdout.readline()
            printed = self.tputopo("doctor", "--root", host.root).stdout
            holder.communicate(b"\n")
        self.assertIn(f"(pid {holder.pid}) holds libtpu's lock", printed)

    def test_check_reads_what_libtpu_prints(self):
        blocks = [block["env"] for block in self.objects("env", "v4-128", "--hosts", hosts(16), "--all")]
        self.assertEqual(self.report(self.load(blocks[3])[2])["verdict"], "consistent")
        self.assertEqual(self.codes(self.load(blocks[3] | {"TPU_HOST_BOUNDS": ""})[2]), {"address-count"})
        self.assertIn("bounds-mismatch", self.codes(self.load(blocks[3] | {"TPU_HOST_BOUNDS": "4,4,4"})[2]))
        self.assertIn("missing-process", self.codes(self.load(blocks[0])[2] + self.load(blocks[1])[2], "--together"))
        rank = self.objects("env", "v4-128", "--hosts", hosts(16), "--profile", "pjrt", "--all")[-1]["env"]
        self.assertEqual(self.codes(self.load(rank)[2]), set())
        for change, words in [
            ({"LIBTPU_INIT_ARGS": "--xla_tpu_no_such_flag=1"}, "does not know"),
            ({"TPU_TOPOLOGY_WRAP": "1,1,1"}, "exits on its value"),
            ({"TPU_WORKER_HOSTNAMES": "a:8471,b:8471"}, "has a port"),
        ]:
            self.assertIn(words, self.ok("check", "-", stdin=self.load(blocks[0] | change)[2]))


class Devices(Case):
    def test_its_listing_is_ours(self):
        rows = [row for row in self.objects("list", "--shapes") if row["generation"] != "tpu7"]
        largest = {row["generation"]: row["name"] for row in rows}.values()
        named = {row["name"]: row for row in reversed(rows)}
        # Every shape, twist and layout up to 256 chips, and above that the default of each name.
        chosen = [
            row
            for row in rows
            if row["chips"] <= 256 or named[row["name"]] is row and (row["chips"] <= 1024 or row["name"] in largest)
        ]

        asked = []
        for row in chosen:
            settings = {key: row[key] for key in ("chip_config_name", "chips_per_host_bounds", "wrap")}
            asked.append([row["compiler_name"], settings])
        with turn_at_libtpu():
            lines = "".join(json.dumps(case) + "\n" for case in asked)
            env = {"TPU_SKIP_MDS_QUERY": "true", "JAX_PLATFORMS": "cpu", "TPU_LOG_DIR": str(self.dir)}
            listings = json_lines(self.succeed(NEWEST, "-B", HERE / "libtpu_devices.py", stdin=lines, env=env))
        for row, theirs in zip(chosen, listings, strict=True):
            shape = [
                "--topology",
                row["topology"],
                "--chips-per-host",
                row["chips_per_host"],
                *["--twisted"] * row["twisted"],
            ]
            ours = [list(device.values()) for device in self.objects("devices", row["name"], *shape)]
            self.assertTrue(ours == theirs, (row["name"], shape))
        self.assertGreater(len(chosen), 100)
