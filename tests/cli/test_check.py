"""`check` on files as people have them, and its reports."""

import json
import os
import pty
import re

from support import DATA, Case, hosts, json_lines, table

CASES = DATA / "cases"
HALF = (CASES / "half-the-pods.yaml").read_text()
NEGATIVE = (CASES / "negative-worker.env").read_text()


def ways_to_save(text):
    yield from [text.replace("\n", "\r\n"), text.replace("\n", "\r"), text.replace("\n", "  \n"), text.rstrip()]
    yield from [f"\n\n{text}\n\n", f"\ufeff{text}"]
    yield from (text.encode(encoding) for encoding in ["utf-16", "utf-32"])
    yield f"\ufeff{text}".encode("utf-16-be")


class Verdicts(Case):
    def test_a_line_is_counted_right_wherever_it_starts(self):
        lines = {}
        for number in range(1, 80):
            comments = "".join("#" * (index % 23) + "\n" for index in range(number - 1))
            lines[self.write(f"{number}.sh", f"{comments}export TPU_WORKER_ID=-1\n").name] = number
        reports = json_lines(self.tputopo("check", *lines, "--format", "json").stdout)
        found = {report["file"]: [(f["code"], f["line"]) for f in report["findings"]] for report in reports}
        self.assertEqual(found, {name: [("worker-id", number)] for name, number in lines.items()})

    def test_cases_after_public_bug_reports_however_they_are_saved(self):
        for row in table(CASES / "expected.tsv"):
            text = (CASES / row["file"]).read_text()
            for saved in [text, *ways_to_save(text)]:
                self.assertEqual(self.report(saved)["verdict"], row["verdict"], (row["file"], saved[:40]))
            self.assertEqual(bool(self.codes(text, severity="warning")), "warn" in row["why"], row["file"])
        together = self.tputopo(
            "check", "--together", CASES / "together-a.env", CASES / "together-b.env", "--format", "json"
        )
        self.assertEqual([report["verdict"] for report in json_lines(together.stdout)], ["inconsistent"] * 2)

    def test_no_encoding_is_guessed(self):
        for encoding in ("utf-16-le", "utf-16-be"):
            for name in ("job.yaml", "w0.log"):
                self.write(name, HALF.encode(encoding))
                self.refused("save it as UTF-8", "check", name)
            self.assertIn("2 paths left out", self.ok("check", "."))
            self.refused("save it as UTF-8", "env", "v4-16", "--all", "--hosts-file=-", stdin="a\nb".encode(encoding))
        self.refused("save it as UTF-8", "check", "-", stdin=HALF.encode("utf-16")[:-1])

    def test_real_environments_have_no_fault(self):
        for path in (DATA / "captures").glob("*env.txt"):
            if re.search("one-host|box|pair|half", path.name):
                continue  # Parts of a slice, which test_cases.py has.
            self.assertEqual(self.judgement(path.read_text()), ("consistent", []), path)
        self.ok("check", "--together", *(DATA / "captures").glob("tpu7x-8.gke-numa*"))

    def test_what_real_shells_print(self):
        env = dict(line.split("=") for line in NEGATIVE.splitlines()) | {
            "KEY": "a\nTPU_WORKER_ID=0\nb",
            "QUOTE": "it's \"x",
        }
        for command in ["env -0", "export -p", "declare -x", "sh -c 'export -p'"]:
            self.assertEqual(self.codes(self.succeed("bash", "-c", command, env=env)), {"worker-id"}, command)
        self.assertEqual(self.codes(f"[me@vm ~]$ env\nWarning: banner\n{NEGATIVE}"), {"worker-id"})

    def test_all_that_we_write_passes(self):
        checked = 0
        for row in self.objects("list", "--shapes"):
            if row["hosts"] > 2 and row["chips"] != 128:
                continue
            name = [row["name"], "--topology", row["topology"], "--chips-per-host", row["chips_per_host"]] + [
                "--twisted"
            ] * row["twisted"]
            outputs = [
                self.tputopo("config", target, *name)
                for target in ["jobset", "accelerate", "lightning", "gcloud", "slurm"]
            ]
            for profile in ["host", "pjrt", "xrt", "xrt-node", "torch-tpu", "split"]:
                job = ["env", *name, "--profile", profile, "--hosts", hosts(row["hosts"])]
                job += ["--service-hosts", hosts(row["hosts"]).replace("10.", "11.")] * (profile == "xrt-node")
                forms = ["sh", "fish", "dotenv", "docker", "k8s", "json"]
                outputs += [
                    self.tputopo(*job, "--all", "--format", form) for form in (forms if row["hosts"] <= 2 else ["sh"])
                ]
            paths = [
                self.write(str(index), output.stdout) for index, output in enumerate(outputs) if output.returncode == 0
            ]
            self.ok("check", *paths)
            self.ok("check", *paths, "--accelerator", *name)
            checked += len(paths)
        self.assertGreater(checked, 400)

    def test_a_whole_job_passes_together(self):
        for profile, form in [("host", "k8s"), ("pjrt", "sh"), ("torch-tpu", "json")]:
            self.ok(
                "env",
                "tpu7x-16",
                "--hosts",
                hosts(4),
                "--num-slices",
                "2",
                "--profile",
                profile,
                "--format",
                form,
                "--out-dir",
                profile,
            )
            paths = sorted((self.dir / profile).iterdir())
            self.ok("check", "--together", "--strict", *paths)
            self.assertIn("missing-process", self.tputopo("check", "--together", *paths[1:]).stdout)

    def test_other_files_are_unknown_and_quiet(self):
        for text in [
            "",
            "# nothing",
            "A=1\n",
            "a: [1, 2]\n",
            "kind: Job\nspec: {parallelism: '2', parallelism: x}",
            "{{ if }}\n: [",
            "prose.",
            "ACCELERATOR_TYPE=a100",
        ]:
            self.assertEqual(self.judgement(text), ("unknown", []), text)

    def test_listings(self):
        whole = (DATA / "captures" / "v5litepod-16.devices.txt").read_text()
        pasted = ">>> jax.devices()\n[" + ", ".join(whole.splitlines()) + "]\n"
        for text in [whole, pasted, pasted * 4, whole.replace(", ", ",\n ")]:
            self.assertEqual(self.judgement(text, "--accelerator", "v5e-16"), ("consistent", []))
        self.assertEqual(self.report(whole)["verdict"], "unknown")
        self.assertEqual(self.codes(whole, "--accelerator", "v5e-8"), {"device-count"})
        self.assertEqual(self.codes("[CpuDevice(id=0)]", "--accelerator", "v5e-8"), {"device-count"})
        local = self.report((DATA / "captures" / "v2-8.devices.txt").read_text() * 4, "--accelerator", "v2-32")
        self.assertIn("8 devices, those of one host", local["findings"][0]["message"])
        self.assertEqual(self.codes("TPU_0(process=0,(0,0,0,0))", "--accelerator", "v4-8"), {"device-count"})
        self.assertEqual(self.report(whole.splitlines()[0] + ", ...", "--accelerator", "v5e-16")["verdict"], "unknown")

    def test_flags(self):
        self.ok(
            "check",
            "--accelerator",
            "v4-32",
            "--topology",
            "2x2x4",
            "--machine-type",
            "ct4p-hightpu-4t",
            "--host-count",
            "4",
            "--chips-per-host",
            "4",
            "--num-slices",
            "2",
            "--devices",
            "16",
            "--world-size",
            "32",
            "--strict",
        )
        self.assertEqual(self.tputopo("check", "--accelerator", "v5p-16", "--host-count", "4").returncode, 1)
        self.refused("needs files", "check")
        self.refused("v5p-8", "check", "--accelerator", "v5p-4", "-")


class Reports(Case):
    def test_text(self):
        self.write("a.yaml", HALF)
        lines = self.tputopo("check", "a.yaml").stdout.splitlines()
        self.assertRegex(lines[0], r"^a\.yaml:11:22: error\[host-count\]: parallelism is 4, but .* 8 hosts")
        self.assertEqual(lines[1][4:], HALF.splitlines()[10])
        self.assertEqual(lines[1][lines[2].index("^")], "4")
        self.assertIn("fix: make it 8", lines[3])
        self.assertEqual(lines[4], "1 checked: 0 consistent, 1 inconsistent, 0 unknown; 1 error, 0 warnings")

    def test_colour_only_on_a_terminal(self):
        for env, coloured in [({}, True), ({"NO_COLOR": "1"}, False)]:
            reader, writer = pty.openpty()
            self.tputopo("check", "-", stdin=HALF, stdout=writer, env=env)
            self.assertEqual(b"\x1b[" in os.read(reader, 4096), coloured)
            os.close(reader)
            os.close(writer)

    def test_github(self):
        self.write("a,b:\n.yaml", HALF)
        output = self.tputopo("check", "--format", "github", "a,b:\n.yaml").stdout
        self.assertRegex(
            output, r"^::error file=a%2Cb%3A%0A\.yaml,line=11,col=22,title=host-count::parallelism[^\n]*%0Afix[^\n]*\n$"
        )

    def test_ignore_strict_and_unreadable_files(self):
        self.assertEqual(self.report(HALF, "--ignore", "host-count")["verdict"], "consistent")
        self.refused("did you mean host-count?", "check", "-", "--ignore", "hostcount")
        self.assertEqual(self.tputopo("check", "--strict", CASES / "hosts-in-replicas.yaml").returncode, 1)
        self.assertEqual(self.tputopo("check", "--strict", "-").returncode, 1)
        result = self.tputopo("check", "absent", "-", "--format", "json", stdin=HALF)
        self.assertEqual((result.returncode, json.loads(result.stdout)["verdict"]), (2, "inconsistent"))
        self.refused("standard input:2:2: not valid YAML", "check", "-", stdin="a: [1\nb: 2\n")
        self.refused("not tabs", "check", "-", stdin="a:\n\tb: 2\n")
        self.refused("Markdown fence", "check", self.write("pasted.yaml", f"```yaml\n{HALF}```\n"))
        self.refused("UTF-8", "check", "-", stdin=b"a: caf\xe9 x\n")
        self.refused("not text", "check", "-", stdin=b"\x7fELF\x02\x01\x01\0\0\0")

    def test_no_secret_is_echoed(self):
        variables = [
            {"name": "TOKEN", "value": "hunter2"},
            {"name": "TPU_WORKER_ID", "value": "-1"},
            {"name": "KEY", "value": "hunter2"},
        ]
        for text in [
            "TOKEN=hunter2\0TPU_WORKER_ID=-1\0KEY=hunter2\0",
            "export TOKEN=hunter2 TPU_WORKER_ID=-1 KEY=hunter2",
            "TPU_WORKER_ID=-1 KEY=hunter2",
            "TPU_WORKER_ID='-1\nKEY=hunter2'\n",
            "TPU_WORKER_ID=-1 # KEY=hunter2",
            "TPU_WORKER_ID=-1 # KEY: hunter2",
            "TPU_WORKER_ID= KEY=hunter2",
            "TPU_WORKER_ID='0,KEY=hunter2'",
            "TPU_WORKER_ID=-1 python train.py --token hunter2",
            json.dumps({"env": variables}),
        ]:
            result = self.tputopo("check", "-", stdin=text)
            self.assertEqual(result.returncode, 1, text)
            self.assertNotIn("hunter2", result.stdout + result.stderr)
