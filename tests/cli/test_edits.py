"""`check --diff`, `check --fix` and `retarget`."""

import itertools
import os
import random
import re
import resource
import shutil
import signal
import struct
import subprocess

import targets
from support import CLEAN, TPUTOPO, Case, json_lines

JOB = """\
apiVersion: batch/v1
kind: Job
spec:
  parallelism: {pods}   # été
  completions: {pods}
  completionMode: Indexed
  template:
    spec:
      subdomain: s
      restartPolicy: Never
      nodeSelector:
        cloud.google.com/gke-tpu-accelerator: {label}
        cloud.google.com/gke-tpu-topology: '{shape}'
      containers:
      - resources: {{limits: {{google.com/tpu: "{chips}"}}}}"""
POOL = "gcloud container node-pools create p --machine-type={} --tpu-topology={} --num-nodes={}\n"
COUNT = re.compile(
    r"(?:parallelism: |completions: |size: |numOfHosts: |google.com/tpu: \"?|--num-nodes[= ]|--size[= ]"
    r"| node_count += )([1-9]\d*)"
)


def job(pods=4, shape="4x4", chips=4, label="tpu-v6e-slice"):
    return JOB.format(**locals())


class EditCase(Case):
    def read(self, name):
        return (self.dir / name).read_bytes().decode()


class Fix(EditCase):
    def fixed(self, text, name="job.yaml"):
        self.write(name, text)
        self.assertIn(self.tputopo("check", "--fix", name).returncode, (0, 1))
        self.assertEqual(self.tputopo("check", "--diff", name).stdout, "")
        return self.read(name)

    def test_a_finding_with_one_remedy_says_so_and_has_its_edits(self):
        text = job(pods=16)
        self.write("job.yaml", text)
        shown = self.tputopo("check", ".").stdout
        self.assertIn("(--fix can)", shown)
        self.assertIn("can be fixed with --fix", shown)
        edits = self.report(text)["findings"][0]["edits"]
        self.assertEqual([(text.encode()[e["begin"] : e["end"]], e["text"]) for e in edits], [(b"16", "4")] * 2)
        self.assertIn("1 consistent", self.ok("check", "--fix"))
        self.assertEqual(self.read("job.yaml"), job())

    def test_a_label_and_then_the_counts_under_it(self):
        self.assertEqual(self.fixed(job(pods=2, label="tpu-v6e-podslice")), job())

    def test_two_remedies_are_none(self):
        # Four chips on a 2x4 may be a slip for 8, or one of two hosts.
        self.assertEqual(self.fixed(job(1, "2x4", 4)), job(1, "2x4", 4))

    def test_the_slice_that_is_ordered_never_changes(self):
        for text in [
            POOL.format("ct5lp-hightpu-8t", "4x4", 2),
            "gcloud compute tpus tpu-vm create t --accelerator-type v4-12",
        ]:
            self.assertEqual(self.fixed(text, "a.sh"), text)

    def test_a_variable_is_edited_unless_more_depends_on_it(self):
        use = POOL.format("ct6e-standard-4t", "4x4", "$N")
        self.assertEqual(self.fixed("N=16\n" + use, "a.sh"), "N=4\n" + use)
        for text in ["N=16\n" + use + "train --batch $((N * 8))\n", "N=$((8 * 2))\n" + use]:
            self.assertEqual(self.fixed(text, "a.sh"), text)

    def test_an_ignored_finding_is_left(self):
        text = "# tputopo: ignore=host-count\n" + POOL.format("ct6e-standard-4t", "4x4", 2)
        self.assertEqual(self.fixed(text, "a.sh"), text)

    def test_no_edit_is_kept_that_brings_an_error(self):
        text = job(pods="2", label="tpu-v6e-podslice").replace("  parallelism: 2   # été\n  completions: 2\n", "")
        self.write("a.yaml", text)
        self.write("b.yaml", job(pods=2))
        self.assertIn("a new error follows", self.tputopo("check", "--fix").stderr)
        self.assertEqual([self.read("a.yaml"), self.read("b.yaml")], [text, job()])

    def test_git_applies_the_patch_and_fix_keeps_the_form(self):
        forms = {
            "with space/a b.yaml": lambda text: text.encode(),
            'quo"te\té.yaml': lambda text: (text + "\n").encode(),
            "crlf.yaml": lambda text: text.replace("\n", "\r\n").encode(),
            "mark.yaml": lambda text: text.encode("utf-8-sig"),
            "wide.yaml": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
            "long.yaml": lambda text: "\n---\n".join([text, job(), text]).encode(),
        }
        self.succeed("git", "init", "-q")
        inside = self.dir / "inside"
        for by_patch in (True, False):
            for name, save in forms.items():
                self.write(f"inside/{name}", save(job(pods=16, chips=16))).chmod(0o750)
            if by_patch:
                result = self.tputopo("check", "--diff", inside, cwd=inside)
                self.assertEqual(result.returncode, 1)
                self.succeed("git", "apply", stdin=result.stdout.encode(errors="surrogateescape"), cwd=inside)
            else:
                self.ok("check", "--fix", cwd=inside)
                self.assertEqual({(inside / name).stat().st_mode & 0o777 for name in forms}, {0o750})
            for name, save in forms.items():
                self.assertEqual((inside / name).read_bytes(), save(job()), name)

    def test_links_are_left(self):
        target = self.write("elsewhere/job.yaml", job(pods=2))
        (self.dir / "soft.yaml").symlink_to(target)
        self.assertIn("is a link", self.tputopo("check", "--fix", "soft.yaml").stderr)
        self.assertIn(
            "is a link", self.tputopo("retarget", "--from=v6e-16", "--to=v6e-64", "--write", "soft.yaml").stderr
        )
        self.assertEqual(self.read("soft.yaml"), job(pods=2))
        self.ok("check", "--fix")
        self.assertEqual((self.read("soft.yaml"), (self.dir / "soft.yaml").is_symlink()), (job(), True))
        os.link(self.write("one.yaml", job(pods=2)), self.dir / "two.yaml")
        self.assertIn("is a link", self.tputopo("check", "--fix", "one.yaml").stderr)

    def test_bad_input_changes_nothing(self):
        self.write("job.yaml", job(pods=2))
        self.refused("cannot be edited", "check", "--fix", "-")
        self.refused("cannot read", "check", "--fix", "job.yaml", "absent.yaml")
        self.refused("--diff", "check", "--fix", "--diff")
        self.refused("needs --to", "retarget", "--from", "v6e-16", ".")
        self.refused("v6e-12", "retarget", "--from", "v6e-16", "--to", "v6e-12", "--write", ".")
        self.assertEqual(self.read("job.yaml"), job(pods=2))

    def test_with_no_room_no_file_changes(self):
        def limit_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        files = {f"{number:03}.yaml": job(pods=2) for number in range(600)} | {"z.yaml": job(pods=2) + "\n#" * 1000}
        for name, text in files.items():
            self.write(name, text)
        for is_in_place in (False, True):
            if is_in_place:
                self.set_attribute(self.dir / "z.yaml", "user.note", b"kept")
            self.refused("cannot write to z.yaml", "check", "--fix", preexec_fn=limit_size)
            self.assertEqual({name: self.read(name) for name in os.listdir(self.dir)}, files)

    def test_a_read_only_file_stops_all_of_it(self):
        files = {f"{number:03}.yaml": job() for number in range(600)}
        for name, text in files.items():
            self.write(name, text)
        (self.dir / "599.yaml").chmod(0o444)
        result = self.tputopo("retarget", "--from=v6e-16", "--to=v6e-32", "--write", ".")
        self.assertEqual(result.returncode, 1)
        self.assertIn("cannot write to 599.yaml", result.stderr)
        self.assertEqual({name: self.read(name) for name in os.listdir(self.dir)}, files)

    def set_attribute(self, path, name, value):
        try:
            os.setxattr(path, name, value)
        except OSError as error:
            self.skipTest(f"this file system takes no {name}: {error}")

    def test_every_attribute_survives(self):
        # The kernel's form of "user::rw-, user:4711:rw-, group::---, mask::rw-, other::---".
        entries = [(1, 6, -1), (2, 6, 4711), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
        acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
        paths = [self.write(name, job(pods=16)) for name in ("acl.yaml", "note.yaml", "owned.yaml", "in/plain.yaml")]
        self.set_attribute(paths[0], "system.posix_acl_access", acl)
        self.set_attribute(paths[1], "user.note", b"kept")
        self.set_attribute(paths[3].parent, "system.posix_acl_default", acl)
        if os.geteuid() == 0:
            os.chown(paths[2], 4711, 4712)

        def attributes(path):
            status = path.stat()
            return status.st_mode, status.st_uid, status.st_gid, {n: os.getxattr(path, n) for n in os.listxattr(path)}

        before = list(map(attributes, paths))
        self.ok("check", "--fix")
        self.assertEqual([path.read_text() for path in paths], [job()] * 4)
        self.assertEqual(list(map(attributes, paths)), before)

    def test_a_patch_shows_no_line_before_a_change(self):
        self.write("a.sh", "TOKEN=SECRET\n" + POOL.format("ct6e-standard-4t", "4x4", 16) + "\nKEY=SECRET\n")
        patch = self.tputopo("check", "--diff").stdout
        self.assertNotIn("SECRET", patch)
        self.succeed("git", "apply", stdin=patch)
        self.ok("check", ".")

    def test_killed_while_it_writes(self):
        names = [f"{number:03}.yaml" for number in range(200)]
        for name in names:
            self.write(name, job(pods=2))
        few_at_once = lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (16, 16))  # noqa: E731
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(
            [TPUTOPO, "check", "--fix"], cwd=self.dir, env=CLEAN, preexec_fn=few_at_once, **quiet
        ) as run:
            while self.read(names[0]) != job() and run.poll() is None:
                pass
            run.kill()
        self.assertLessEqual({self.read(name) for name in os.listdir(self.dir)}, {job(), job(pods=2)})
        self.assertEqual(self.read(names[0]), job())


class Retarget(EditCase):
    def move(self, old, new, files, status=0):
        for name, text in files.items():
            self.write(name, text)
        result = self.tputopo("retarget", "--from", old, "--to", new, "--write", ".")
        self.assertEqual((result.returncode, result.stdout), (status, ""), result.stderr)
        return [self.read(name) for name in files], result.stderr

    def test_each_tool_gets_its_own_name(self):
        script = (
            "gcloud compute tpus tpu-vm create t --accelerator-type={} --version {} --zone us-west4-a\n"
            "xpk workload create --cluster c --workload w --tpu-type={} --command ls\n"
            "python3 -m MaxText.train_compile base.yml compile_topology={} compile_topology_num_slices=1\n"
        )
        before = script.format("v5litepod-16", "v2-alpha-tpuv5-lite", "v5litepod-16", "v5e-16")
        files = {"a.sh": before, "a.yaml": job(label="tpu-v5-lite-podslice"), "other.yaml": job()}
        after, left = self.move("v5e-16", "v5p-64", files)
        expected = script.format("v5p-64", "v2-alpha-tpuv5", "v5p-64", "v5p-64")
        self.assertEqual(after, [expected, job(8, "2x4x4", 4, "tpu-v5p-slice"), job()])
        self.assertIn("the zone us-west4-a stays", left)

    def test_the_patch_is_the_same_move(self):
        self.write("job.yaml", job())
        patch = self.ok("retarget", "--from", "v6e-16", "--to", "v6e-8", "job.yaml")
        self.assertEqual(self.read("job.yaml"), job())
        self.succeed("git", "apply", stdin=patch)
        self.assertEqual(self.read("job.yaml"), job(1, "2x4", 8))

    def test_parallelism_is_listed_with_sizes_that_fit(self):
        run = "python3 -m MaxText.train base.yml ici_fsdp_parallelism=4 ici_tensor_parallelism=4"
        script = f"xpk workload create --cluster c --workload w --tpu-type=%s --command '{run}'\n"
        after, left = self.move("v6e-16", "v6e-64", {"a.sh": script % "v6e-16"}, status=1)
        self.assertEqual(after, [script % "v6e-64"])
        self.assertIn("ici_fsdp_parallelism=16 ici_tensor_parallelism=4", left)

    def test_a_key_or_a_policy_is_listed_and_not_added(self):
        single = job(1, "2x2").replace("  parallelism: 1   # été\n  completions: 1\n", "")
        after, left = self.move("v6e-4", "v6e-16", {"a.yaml": single}, status=1)
        self.assertEqual(after, [single.replace("2x2", "4x4")])
        self.assertRegex(left, r"a.yaml:[1-9].*parallelism.* must be 4 on v6e-16; add the key")
        after, left = self.move("v6e-64", "tpu7x-32", {"a.sh": POOL.format("ct6e-standard-4t", "8x8", 16)}, status=1)
        self.assertEqual(after, [POOL.format("tpu7x-standard-4t", "2x2x4", 4)])
        self.assertIn("needs a workload policy", left)

    def test_what_cannot_be_traced_is_listed(self):
        files = {"a.sh": POOL.format("ct6e-standard-4t", "4x4", "$(cat n)"), "a.py": 'tpu = "v6e-16"\n'}
        after, left = self.move("v6e-16", "v6e-64", files, status=1)
        self.assertEqual(after, [POOL.format("ct6e-standard-4t", "8x8", "$(cat n)"), files["a.py"]])
        self.assertIn("--num-nodes could not be traced", left)
        self.assertIn("a.py:1:8: v6e-16 stays", left)

    def test_a_literal_that_another_slice_shares_moves_neither(self):
        script = "T=4x4\n" + POOL.format("ct6e-standard-4t", "$T", 4) + POOL.format("ct5lp-hightpu-4t", "$T", 4)
        after, left = self.move("v6e-16", "v6e-64", {"a.sh": script}, status=1)
        self.assertEqual(after, [script])
        self.assertIn("it is also used at a.sh:3", left)

    def test_a_variable_moves_where_it_is_defined(self):
        use = ". ./env.sh\n" + POOL.format("$M", "$T", "$N")
        after, _ = self.move("v6e-16", "v4-64", {"a.sh": use, "env.sh": "M=ct6e-standard-4t T=4x4\nN=4\n"})
        self.assertEqual(after, [use, "M=ct4p-hightpu-4t T=2x4x4\nN=8\n"])


class Properties(EditCase):
    def write_all(self, requests):
        shutil.rmtree(self.dir / "all", ignore_errors=True)
        files = {}
        for number, arguments in enumerate(requests):
            name = f"all/{number}/{'job.sh' if arguments[0] == 'slurm' else targets.file_name(arguments)}"
            files[name] = self.ok("config", *arguments)
            self.write(name, files[name])
        return files

    def test_a_broken_count_comes_back(self):
        generator = random.Random(24)
        slurm = [["slurm", name, "--", "train"] for name in ("v4-32", "v6e-64")]
        requests = itertools.chain(targets.workloads(), targets.orders(), slurm)
        # One host may be any number of slices, and a 2x4 is one host or two.
        files = self.write_all(one for one in requests if not {"v4-8", "v5e-1", "v6e-8", "tpu7x-8"} & set(one))
        broken = 0
        for name, text in files.items():
            if counts := list(COUNT.finditer(text)):
                begin, end = generator.choice(counts).span(1)
                self.write(name, text[:begin] + str(int(text[begin:end]) + generator.choice([1, 3, 101])) + text[end:])
                broken += 1
        self.assertGreater(broken, 80)
        self.tputopo("check", "--fix")
        for name, text in files.items():
            self.assertEqual(self.read(name), text, name)

    def test_there_and_back(self):
        generator = random.Random(24)
        slices = ["v4-32", "v4-512", "v5e-16", "v5e-256", "v5p-64", "v5p-4x4x16", "v6e-32", "tpu7x-16", "tpu7x-256"]
        kinds = [*targets.WORKLOADS, "node-pool", "node-pool --format terraform", "gce", "gcloud", "slurm"]

        def requests(name, other):
            pair = f"{name} {other}"
            # Some routes lack a generation, and two have only a name to say a shape with.
            lacks = {"gce": "v4-|v5e", "gcloud": "tpu7x|4x4x16", "slurm": "4x4x16"}
            for kind in kinds:
                if not re.search(lacks.get(kind, "^$"), pair):
                    yield [*kind.split(), name, *(["--", "train"] if kind == "slurm" else [])]

        def stated():
            reports = json_lines(self.tputopo("check", "all", "--format", "json").stdout)
            self.assertNotIn("inconsistent", [report["verdict"] for report in reports])
            return {
                report["file"]: {(s["name"], s["topology"]) for s in report["slices"] if s["name"]}
                for report in reports
            }

        for old, new in generator.sample(list(itertools.permutations(slices, 2)), 24):
            with self.subTest(old=old, new=new):
                self.write_all(requests(new, old))
                expected = stated()
                files = self.write_all(requests(old, new))
                # Only tpu7x has a workload policy, which a person must add or remove.
                status = int(old.startswith("tpu7x") != new.startswith("tpu7x"))
                there = self.tputopo("retarget", "--from", old, "--to", new, "--write", "all")
                self.assertEqual(there.returncode, status, there.stderr)
                self.assertEqual(stated(), expected)
                back = self.tputopo("retarget", "--from", new, "--to", old, "--write", "all")
                self.assertEqual(back.returncode, status, back.stderr)
                self.assertEqual({name: self.read(name) for name in files}, files)


class OwnScripts(Case):
    def test_several_launch_scripts_in_one_folder_all_move(self):
        def scripts(name):
            jobs = [
                [target, name, "--workdir", ".", "--", "python3", f"{n}.py"]
                for target in ("gce", "gcloud")
                for n in "ab"
            ]
            return {f"{n}.sh": self.ok("config", *job) for n, job in enumerate(jobs)}

        for name, text in scripts("v6e-16").items():
            self.write(name, text)
        self.ok("retarget", "--from", "v6e-16", "--to", "v6e-32", "--write", ".")
        self.assertEqual({path.name: path.read_text() for path in self.dir.iterdir()}, scripts("v6e-32"))
