"""`doctor` on hosts that are built from captures, and `check` on what it saves."""

import itertools
import json
import os
import re
import resource
import shutil
import subprocess
import sys

from fake_host import AGENT_PORT, CAPTURES, FakeHost
from metadata_mock import MetadataMock
from support import DATA, TPUTOPO, Case, hosts, run

# A user namespace with no mapping has no right over a file but that of its mode.
WITHOUT_ROOT = ["unshare", "--user"] if os.geteuid() == 0 else []


def faults(report):
    return {(found["severity"], found["code"]) for found in report["findings"] if found["severity"] != "note"}


def said(report, code):
    return " ".join(f"{found['message']} {found['fix']}" for found in report["findings"] if found["code"] == code)


class DoctorCase(Case):
    numbers = itertools.count()

    def host(self, capture="v6e-4.gke", **options):
        return FakeHost(self.dir / f"host{next(self.numbers)}", capture, **options)

    def line(self, host, *arguments, under=(), **options):
        result = run(*under, TPUTOPO, "doctor", *arguments, "--root", host.root, "--format", "json", **options)
        self.assertEqual((result.stdout.count("\n"), result.stderr), (1, ""))
        self.assertEqual(result.returncode, int(json.loads(result.stdout)["verdict"] == "inconsistent"))
        return result.stdout

    def doctor(self, host, *arguments, **options):
        """Its report, which `check` must make again from the snapshot alone."""
        report = json.loads(self.line(host, *arguments, **options))
        again = self.report(report | {"findings": [], "verdict": "consistent"})
        self.assertEqual(again["verdict"], report["verdict"])
        self.assertEqual(*([found["message"] for found in one["findings"]] for one in (again, report)))
        return report


class OneHost(DoctorCase):
    def test_a_sound_host_gets_a_table_and_one_line(self):
        for capture, chips in zip(CAPTURES, (4, 1, 4, 8, 4)):
            host = self.host(capture)
            report = self.doctor(host, host.slice)
            self.assertEqual((report["verdict"], report["findings"]), ("consistent", []))
            self.assertEqual(report["host"]["generation"], host.slice.split("-")[0])
            self.assertEqual(len(report["host"]["chips"]), chips)
            _, *rows, last = self.ok("doctor", host.slice, "--root", host.root).splitlines()
            self.assertEqual({row.split()[1]: row.split()[4] for row in rows}, host.nodes)
            self.assertEqual({row.split()[-1] for row in rows}, {"free"})
            self.assertRegex(last, r"^tpu-vm: .* no fault found$")
            self.assertEqual(faults(self.doctor(host)), set())

    def test_each_fault_on_each_capture(self):
        def first(host):
            return next(iter(host.nodes))

        def unbind(host):
            (host.root / host.folder(first(host)) / "driver").unlink()
            (host.root / host.nodes[first(host)][1:]).unlink()

        plants = {
            "chip-count": lambda host: host.remove_chip(first(host)),
            "generation-mismatch": lambda host: host.set_ids("0x0062" if "v2" not in host.slice else "0x005e"),
            "chip-driver": unbind,
            "chip-access": lambda host: (host.root / host.nodes[first(host)][1:]).unlink(),
            "chip-busy": lambda host: host.start(4711, "python3", host.nodes[first(host)]),
        }
        for capture, (code, plant) in itertools.product(CAPTURES, plants.items()):
            with self.subTest(capture=capture, code=code):
                plant(host := self.host(capture))
                self.assertEqual(faults(self.doctor(host, host.slice)), {("error", code)})

    def test_without_a_slice(self):
        host = self.host()
        host.remove_chip("0000:00:05.0")
        self.assertIn("no v6e host has that many", said(self.doctor(host), "chip-count"))
        self.assertIn("--chips-per-host 4", said(self.doctor(self.host(), "v6e-8"), "chip-count"))
        self.assertEqual(self.tputopo("doctor", "--root", self.write("empty/x", "").parent).returncode, 1)
        self.refused("is no folder", "doctor", "--root", "nowhere")
        self.refused("v6e-3", "doctor", "v6e-3")

    def test_half_a_chip_of_tpu7x(self):
        host = self.host("tpu7x-8")
        (host.root / "sys/bus/pci/devices/0000:c0:02.1").unlink()
        self.assertIn("0000:c0:02 has 1 PCI function", said(self.doctor(host, host.slice), "chip-count"))

    def test_tpu_8_is_named_and_otherwise_unknown(self):
        for device, name in [("0x007c", "tpu8t"), ("0x0083", "tpu8i")]:
            (host := self.host()).set_ids(device)
            report = self.doctor(host)
            self.assertEqual((report["verdict"], report["host"]["generation"]), ("unknown", name))

    def test_functions_that_are_only_like_a_tpu_are_not_counted(self):
        host = self.host()
        host.add_function("0000:00:09.0", {"vendor": "0x1ae0", "device": "0x006e"}, False)
        host.add_function("0000:00:0a.0", {"vendor": "0x15b3", "device": "0x006f", "vfio_group": "96"}, False)
        report = self.doctor(host, host.slice)
        self.assertEqual((faults(report), report["host"]["tpu_like"]), (set(), ["0000:00:09.0"]))

    def test_a_container_with_the_chips_that_its_bounds_ask_for(self):
        host = self.host("v6e-8")
        for node in list(host.nodes.values())[4:]:
            (host.root / node[1:]).unlink()
        self.assertEqual(faults(self.doctor(host, "v6e-4")), set())
        self.assertEqual(faults(self.doctor(host, "v6e-8")), {("error", "chip-access")})
        self.assertEqual(faults(self.doctor(host)), {("warning", "chip-access")})

    def test_what_this_user_may_not_use_or_see(self):
        host = self.host()
        host.start(77, "python3", "/dev/vfio/1")
        for path in ("proc/77/fd", "dev/vfio/2"):
            (host.root / path).chmod(0)
            self.addCleanup((host.root / path).chmod, 0o700)
        report = self.doctor(host, host.slice, under=WITHOUT_ROOT)
        self.assertEqual(faults(report), {("error", "chip-access")})
        self.assertIn("may not read and write /dev/vfio/2", said(report, "chip-access"))
        self.assertEqual([chip["functions"][0]["holders"] for chip in report["host"]["chips"]], [None] * 4)
        self.assertNotIn("free", run(*WITHOUT_ROOT, TPUTOPO, "doctor", "--root", host.root).stdout)

    def test_a_container_does_not_know_that_a_chip_is_free(self):
        (host := self.host()).link("proc/self/ns/pid", "pid:[4026532999]")
        self.assertNotIn("free", self.ok("doctor", "--root", host.root))

    def test_the_accel_driver_names_an_owner_that_proc_hides(self):
        host = self.host("v2-8")
        host.write("sys/class/accel/accel2/is_device_owned", "1")
        host.write("sys/class/accel/accel2/device_owner", "31337")
        self.assertIn("pid 31337 holds /dev/accel2", said(self.doctor(host), "chip-busy"))

    def test_a_real_process_with_a_node_and_the_lock(self):
        host = self.host()
        host.use_real("proc")
        lock = host.root / "tmp/libtpu_lockfile"
        hold = "import fcntl, sys\na, b = map(open, sys.argv[1:], 'ww')\nfcntl.lockf(b, fcntl.LOCK_EX); input('\\n')"
        command = [sys.executable, "-uc", hold, host.root / "dev/vfio/2", lock]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
            holder.stdout.readline()
            busy = said(self.doctor(host), "chip-busy")
            holder.communicate(b"\n")
        self.assertRegex(busy, rf"^python\S* \(pid {holder.pid}\) holds /dev/vfio/2, and libtpu's lock")
        self.assertEqual(said(self.doctor(host), "chip-busy"), "")
        lock.chmod(0)
        self.assertIn("another user's", said(self.doctor(host, under=WITHOUT_ROOT), "chip-busy"))

    def test_the_setup(self):
        host = self.host("tpu7x-8")
        host.write("sys/kernel/mm/transparent_hugepage/enabled", "always [madvise] never")
        report = self.doctor(host, host.slice)
        self.assertEqual([(one["severity"], one["code"]) for one in report["findings"]], [("note", "huge-pages")])
        host.write("proc/sys/kernel/osrelease", "5.19.0-1022-gcp")
        host.write("proc/self/status", "CapEff:\t00000000a80425fb")
        host.listen(8471, 22)
        host.start(90, "nc", "socket:[8471]")
        report = self.doctor(
            host, host.slice, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_MEMLOCK, (65536,) * 2)
        )
        codes = {"host-setup", "locked-memory", "no-agent", "port-taken"}
        self.assertEqual(faults(report), {("warning", code) for code in codes})
        self.assertIn("nc (pid 90) listens on port 8471", said(report, "port-taken"))
        self.assertIn("64 KiB", said(report, "locked-memory"))
        self.assertNotIn(str(AGENT_PORT), said(self.doctor(host, env={"VBAR_CONTROL_SERVICE_URL": "n:1"}), "no-agent"))
        self.assertNotIn("port-taken", self.ok("doctor", "--root", host.root, "--ignore", "port-taken"))

    def test_an_environment_that_contradicts_the_slice(self):
        for variables, code in [
            ({"TPU_ACCELERATOR_TYPE": "v4-32"}, "generation-mismatch"),
            ({"TPU_ACCELERATOR_TYPE": "v6e-32"}, "topology-mismatch"),
            ({"TPU_WORKER_ID": "7", "TPU_WORKER_HOSTNAMES": hosts(4)}, "worker-id"),
            ({"TPU_VISIBLE_CHIPS": "6"}, "visible-chips"),
        ]:
            self.assertIn(("error", code), faults(self.doctor(self.host(), "v6e-16", env=variables)), variables)

    def test_a_host_that_cannot_join_is_not_sound(self):
        pod = {"TPU_ACCELERATOR_TYPE": "v6e-16", "TPU_WORKER_ID": "1", "TPU_WORKER_HOSTNAMES": hosts(4)}
        alone = {"TPU_PROCESS_BOUNDS": "1,1,1", "TPU_CHIPS_PER_PROCESS_BOUNDS": "2,2,1", "TPU_WORKER_ID": "0"}
        for variables, expected in [
            (pod, set()),
            (pod | {"JAX_PLATFORMS": "tpu,cpu", "PJRT_DEVICE": "TPU"}, set()),
            (pod | {"JAX_PLATFORMS": "cpu"}, {("error", "invalid-value")}),
            (pod | {"PJRT_DEVICE": "CPU"}, {("error", "invalid-value")}),
            (pod | {"JAX_PLATFORMS": "cpu", "PJRT_DEVICE": "TPU"}, {("warning", "invalid-value")}),
            (pod | {"TPU_VISIBLE_CHIPS": "0"}, {("error", "visible-chips")}),
            (pod | {"TPU_WORKER_HOSTNAMES": ""}, {("error", "missing-variable")}),
            (alone, {("warning", "part-of-slice")}),
            ({}, {("warning", "missing-variable")}),
        ]:
            self.assertEqual(faults(self.doctor(self.host(), "v6e-16", env=variables)), expected, variables)
        ((host := self.host()).root / "dev/vfio/vfio").unlink()
        self.assertIn("--device /dev/vfio/vfio", said(self.doctor(host), "chip-access"))

    def test_a_lock_file_that_is_protected_even_from_root(self):
        if os.geteuid() != 0:
            self.skipTest("only root can give a file to another user")
        (host := self.host()).write("tmp/libtpu_lockfile", "")
        os.chown(host.root / "tmp/libtpu_lockfile", 1234, 1234)
        for setting, expected in [("0", set()), ("2", {("error", "chip-busy")})]:
            host.write("proc/sys/fs/protected_regular", setting)
            self.assertEqual(faults(self.doctor(host, host.slice)), expected)

    def test_port_8080_counts_only_where_megascale_has_it(self):
        (host := self.host()).listen(AGENT_PORT, 8080)
        job = {"MEGASCALE_NUM_SLICES": "2", "MEGASCALE_SLICE_ID": "0", "MEGASCALE_COORDINATOR_ADDRESS": "a"}
        self.assertEqual(faults(self.doctor(host, host.slice, env=job)), {("warning", "port-taken")})
        self.assertEqual(faults(self.doctor(host, host.slice, env=job | {"MEGASCALE_PORT": "8081"})), set())

    def test_no_secret_is_printed(self):
        (host := self.host()).start(5, "evil\x1b[2J", "/dev/vfio/0")
        secrets = dict.fromkeys(["HF_TOKEN", "RANK", "TOPOLOGY", "WORKER_ID", "ACCELERATOR_TYPE", "ALT"], "secret")
        for form in ("text", "json"):
            printed = self.tputopo("doctor", "--root", host.root, "--format", form, env=secrets).stdout
            self.assertIn("pid 5", printed)
            self.assertNotRegex(printed, "secret|\x1b")

    def test_it_opens_no_device_and_writes_nothing(self):
        self.assertTrue(shutil.which("strace"), "install strace")
        host, trace = self.host("v6e-8"), self.dir / "trace"
        no_leak_check = {"ASAN_OPTIONS": "detect_leaks=0"}
        for root in (["--root", host.root], []):
            run("strace", "-fyo", trace, TPUTOPO, "doctor", *root, env=no_leak_check)
            calls = trace.read_text()
            self.assertIn("sys/bus/pci/devices", calls)
            self.assertNotRegex(calls, r'open\w*\(.*"[^"]*/dev[/"]|O_(WRONLY|RDWR|CREAT)')
            self.assertNotRegex(calls, r"\b(mkdir|unlink|rename|chmod|symlink|truncate|flock|kill)\w*\(")
            # Standard output is a pipe here, and so is what a sanitizer writes to.
            self.assertEqual(set(re.findall(r"\bwrite\(\d+<([^:>]*)", calls)), {"pipe"})


class Together(DoctorCase):
    def lines(self, count=4, name="v6e-16", changed=None):
        """One for each worker. `changed` has other variables for some."""
        common = {"TPU_ACCELERATOR_TYPE": name, "TPU_WORKER_HOSTNAMES": hosts(count)}
        own = [common | {"TPU_WORKER_ID": str(n)} | (changed or {}).get(n, {}) for n in range(count)]
        return [self.line(self.host(name=f"vm-w-{n}"), env=variables) for n, variables in enumerate(own)]

    def test_a_sound_slice_however_it_was_saved(self):
        lines = self.lines()
        noise = "SSH: Attempting to connect to worker 0...\nWarning: Permanently added {host}\n"
        for text in [
            "".join(lines),
            noise + noise.join(lines),
            "".join(f"[pod/w-{n}/main] {line}" for n, line in enumerate(lines)).replace("\n", "\r\n"),
            json.dumps([json.loads(line) for line in lines], indent=2),
            "".join(lines).encode("utf-16"),
        ]:
            self.assertEqual(self.judgement(text, "--together"), ("consistent", []))
        self.ok("check", "--together", *(self.write(f"{n}.json", line) for n, line in enumerate(lines)))

    def test_hosts_that_did_not_report(self):
        first, _, third, last = self.lines()
        report = self.report(last + first, "--together")
        self.assertEqual(faults(report), {("error", "missing-process")})
        self.assertRegex(
            said(report, "missing-process"), r"^worker 1 \(10.0.0.2\), worker 2 \(10.0.0.3\) did not report, but"
        )
        report = self.report(first + third[:-40] + "\n" + last, "--together")
        self.assertEqual(faults(report), {("error", "missing-process"), ("warning", "unreadable")})

    def test_the_odd_one_out_is_named_even_if_it_comes_first(self):
        for odd in (0, 2):
            other = {"TPU_WORKER_HOSTNAMES": hosts(4).replace("10.0.0.4", "10.0.9.9")}
            (found,) = self.report("".join(self.lines(changed={odd: other})), "--together")["findings"]
            self.assertRegex(found["message"], rf"^worker {odd} \(vm-w-{odd}\): .*10.0.9.9.* 3 others have")
        lines = [self.line(self.host("v6e-8" if n == 0 else "v6e-4.gke", name=f"vm{n}")) for n in range(3)]
        self.assertRegex(said(self.report("".join(lines), "--together"), "workers-disagree"), "^vm0: .*8 x v6e")

    def test_a_host_s_own_fault_names_it(self):
        lines = self.lines()
        report = json.loads(lines[2])
        del report["host"]["chips"][0]
        (found,) = self.report("".join([*lines[:2], json.dumps(report) + "\n", lines[3]]), "--together")["findings"]
        self.assertRegex(found["message"], r"^worker 2 \(vm-w-2\): this host has 3 chips")

    def test_hosts_that_know_their_place_from_the_metadata_server(self):
        lines = []
        for worker in (0, 1, 3):
            tpu_env = f"ACCELERATOR_TYPE: 'v6e-16'\nWORKER_ID: '{worker}'\n"
            endpoints = ",".join(f"unknown:unknown:{address}" for address in hosts(4).split(","))
            server = MetadataMock(self, {"tpu-env": tpu_env, "worker-network-endpoints": endpoints})
            lines.append(self.line(self.host(), env=server.env))
        (found,) = self.report("".join(lines), "--together")["findings"]
        self.assertIn("worker 2 (10.0.0.3)", found["message"])

    def test_a_stored_snapshot_and_one_from_a_later_release(self):
        stored = (DATA / "stored/snapshots-1.jsonl").read_text()
        codes = {"chip-busy", "missing-process"}
        self.assertEqual(self.codes(stored, "--together"), codes)
        later = stored.replace('"snapshot_version":1', '"snapshot_version":99')
        self.refused("with the tputopo that made it", "check", "-", stdin=later)
