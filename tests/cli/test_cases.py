"""Hosts files, dumps and configs after public reports, each also as people really save it."""

import itertools
import re
from pathlib import Path

import pins
from support import DATA, Case, json_lines, table

CASES = DATA / "cases"
CHECKED = [
    "reads",
    "kinds",
    "runtime",
    "verdicts",
    "platform",
    "folders",
    "diagnoses",
    "readers",
    "mismatches",
    "parts",
    "carriers",
    "hangs",
]
SAVED = {
    "as is": str.encode,
    "Windows": lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "old Mac, no last line end": lambda text: text.rstrip("\n").replace("\n", "\r").encode(),
    "empty rows at the end": lambda text: (text + "\n\n").encode(),
}


class Cases(Case):
    def variants(self, folder):
        for row in table(CASES / folder / "expected.tsv"):
            case = CASES / folder / row["file"]
            for how, save in SAVED.items():
                if case.suffix == ".environ" and how != "as is":
                    continue  # No editor saves what the kernel gives.
                for path in filter(Path.is_file, [case, *case.rglob("*")]):
                    self.write(path.relative_to(CASES / folder), save(path.read_text()))
                yield row["file"], row["arguments"].split(), row["result"], f"{row['file']}, {how}: {row['why']}"

    def test_hosts_files(self):
        for name, arguments, expected, why in itertools.chain(self.variants("hosts"), self.variants("host-order")):
            with self.subTest(why):
                result = self.tputopo("env", *arguments, "--hosts-file", name, "--worker", "0", "--format", "docker")
                if expected == "refused":
                    self.assertEqual((result.returncode, result.stdout), (2, ""))
                elif expected == "flagged":
                    self.assertRegex(result.stderr, "tputopo: (warning|error)")
                else:
                    line = expected if "=" in expected else f"TPU_WORKER_HOSTNAMES={expected}"
                    self.assertIn(line, result.stdout.splitlines(), result.stderr)
                    self.assertNotIn("warning", result.stderr)

    def check(self, folder, row, *options):
        return self.tputopo("check", row["file"], *row["arguments"].split(), *options, cwd=CASES / folder)

    def test_each_case_has_its_labelled_result(self):
        for folder in CHECKED:
            for row in table(CASES / folder / "expected.tsv"):
                with self.subTest(f"{row['file']}: {row['why']}"):
                    result = self.check(folder, row, "--format", "json")
                    reports = json_lines(result.stdout)
                    findings = [finding for report in reports for finding in report["findings"]]
                    found = {finding["severity"] for finding in findings} - {"note"}
                    verdicts = {report["verdict"] for report in reports}
                    holds = {
                        "error": "error" in found and result.returncode == 1,
                        "fails": ("error" in found or "--strict" in row["arguments"]) and result.returncode != 0,
                        "no-warning": not found and result.returncode == 0,
                        "warning": found == {"warning"},
                        "flagged": bool(found),
                        "no-error": result.returncode == 0,
                        "not-consistent": verdicts != {"consistent"} or bool(found),
                        "consistent": verdicts == {"consistent"} and not found,
                    }
                    self.assertTrue(holds[row["result"]], reports)
                    if row.get("code"):
                        self.assertIn(row["code"], [finding["code"] for finding in findings])
                    said = self.check(folder, row).stdout
                    self.assertTrue(re.search(row.get("says") or "", said), said)
                    self.assertFalse(row.get("never") and re.search(row["never"], said), said)

    def test_each_case_has_its_pinned_codes_places_and_edits(self):
        for folder in [".", *CHECKED]:
            lines = []
            for row in table(CASES / folder / "expected.tsv"):
                row.setdefault("arguments", "")
                lines += [f"$ check {row['file']} {row['arguments']}".strip()]
                lines += pins.places_and_edits(self.check(folder, row, "--format", "json").stdout)
            pins.assert_pinned(self, folder.replace(".", "cases"), lines)

    def test_the_way_that_a_case_is_saved_changes_no_finding(self):
        for folder in CHECKED:
            for name, arguments, _, why in self.variants(folder):
                command = ["check", name, *arguments, "--format", "json"]
                clean = self.tputopo(*command, cwd=CASES / folder).stdout
                self.assertEqual(pins.places(self.tputopo(*command).stdout), pins.places(clean), why)

    def test_a_script_that_passes_was_read_to_its_end(self):
        fault = "gcloud compute tpus tpu-vm create z --accelerator-type=v4-12\n"
        for path in CASES.glob("verdicts/*.sh"):
            text = path.read_text()
            self.write(path.name, text + fault)
            found = self.tputopo("check", path.name).stdout
            self.assertIn(f"{path.name}:{len(text.splitlines()) + 1}:56: error[invalid-accelerator]", found)

    def test_a_scripts_own_variables_are_not_libtpus(self):
        script = (
            "#!/bin/sh\nexport TPU_ACCELERATOR_TYPE=v7x-128 WRAP=80 ALT=text\nTPU_TOPOLOGY_WRAP=1\npython3 order.py\n"
        )
        self.assertEqual(self.codes(script) | self.codes(script, severity="warning"), set())

    def test_an_env_file_is_read_as_the_shell_would(self):
        branches = 'if [ -n "$1" ]; then\n  export TPU_WORKER_ID=0\nelse\n  export TPU_WORKER_ID=1\nfi\n'
        start = "export TPU_ACCELERATOR_TYPE=v4-16\nexport TPU_WORKER_HOSTNAMES=a,b\n"
        for text, verdict in [(branches, "consistent"), ("N=2\nexport TPU_WORKER_ID=$N\n", "inconsistent")]:
            for name in ("e.sh", "e.env"):
                self.write(name, start + text)
                self.assertIn(f"1 {verdict},", self.tputopo("check", name).stdout, name)

    def test_a_placeholder_is_one_in_every_language(self):
        for value in ("v4-XX", "YOUR_V5_TYPE", "v5p-N"):
            for text in (
                f"#!/bin/sh\ngcloud compute tpus tpu-vm create t --accelerator-type={value}\n",
                f"TPU_ACCELERATOR_TYPE={value}\n",
                f"acceleratorType: {value}\nruntimeVersion: tpu-ubuntu2204-base\n",
                f'resource "google_tpu_v2_vm" "t" {{\n  accelerator_type = "{value}"\n}}\n',
            ):
                self.assertEqual(self.report(text)["verdict"], "unknown", text)

    def test_no_format_shows_a_secret_or_a_control(self):
        self.write("controls.env", "TPU_ACCELERATOR_TYPE=v4\u009b31m\u202e-8\n")
        pod = (CASES / "reads" / "unquoted-true.yaml").read_text()
        self.write("typed.yaml", pod.replace("value: true", "value: 123123123"))
        for form in ("text", "json", "github"):
            result = self.tputopo("check", *CASES.glob("*/secret-*"), ".", "--format", form)
            self.assertIn("wrong-type", result.stdout)
            self.assertNotRegex(result.stdout + result.stderr, "SECRET123|123123123|\u009b|\u202e")

    def test_more_forms_of_hosts_file(self):
        for content in [
            "Worker;Name;Internal IP;External IP\n1;b;10.0.0.3;203.0.113.2\n;;;\n0;a;10.0.0.2;203.0.113.1\n",
            '"HOST_NAME","external_ip","internal_ip"\n"a","203.0.113.1","10.0.0.2"\n"b","","10.0.0.3"\n',
            "name\tip\na\t10.0.0.2\n\nb\t10.0.0.3\n",
            "NAME  ZONE   INTERNAL_IP  STATUS\nw-0   us-c1  10.0.0.2     RUNNING\nw-1   us-c1  10.0.0.3     RUNNING\n",
            "| host | ip |\n|---|---|\n| a | 10.0.0.2 |\n| b | 10.0.0.3 |\n",
            "127.0.0.1 localhost\n::1 localhost ip6-localhost\n10.0.0.2\ta a.internal\n10.0.0.3\tb b.internal\n",
            "[tpu]\na ansible_host=10.0.0.2 ansible_user=u\nb ansible_host=10.0.0.3\n[head]\na\n[tpu:vars]\nx=1\n",
            "[tpu]\n10.0.0.[2:3]\n",
            '["10.0.0.2", "10.0.0.3"]',
            "a,203.0.113.1,10.0.0.2\nb,203.0.113.2,10.0.0.3\n",
            "ip_address\n10.0.0.2\n10.0.0.3\n",
            "10.0.0.3,1\n10.0.0.2,0\n",
            "1: 10.0.0.3\n0: 10.0.0.2\n",
            "Internal IP   Worker no\n10.0.0.3      1\n10.0.0.2      0\n",
            "worker,ip,id\n0,10.0.0.2,2\n1,10.0.0.3,1\n",
            "slice,worker,ip\n0,1.0,10.0.0.3\n0,0.0,10.0.0.2\n",
            "name,gateway,ip\nw0,10.0.0.1,10.0.0.2\nw1,10.0.1.1,10.0.0.3\n",
            "[tpu]\nw0\tansible_host=10.0.0.2\nw1\tansible_host=10.0.0.3\n[main]\nw0\n",
            "10.0.0.2   w0\tw0.local\n10.0.0.3   w1\tw1.local\n",
            "NAME  RESTARTS    IP\nj-0   1 (2m ago)  10.0.0.2\nj-1   0           10.0.0.3\n",
            "host\n10.0.0.2\nhost\n10.0.0.3\n",
            "['10.0.0.2', '10.0.0.3']",
            "#!/bin/sh\nZONE=us-central2-b\nHOSTS='10.0.0.2 10.0.0.3'\n",
        ]:
            with self.subTest(content):
                block = self.objects("env", "v4-16", "--hosts-file", "-", "--worker", "0", stdin=content)[0]
                self.assertEqual(block["env"]["TPU_WORKER_HOSTNAMES"], "10.0.0.2,10.0.0.3")
        for words, content in [
            ("no address", "a,10.0.0.2\nb,\n"),
            ("several names", "a b\nc d\n"),
            ("at most", "a[1-999999999]"),
        ]:
            self.refused(words, "env", "v4-16", "--hosts-file", "-", "--all", stdin=content)

    def test_what_could_be_misread_is_flagged(self):
        for content in [
            "w0,10.0.0.2\n",
            "10.0.0.2,203.0.113.1\n",
            "w0,us-central2-b\n",
            "Adresse\n10.0.0.2\n",
            "w0,10.0.0.2,203.0.113.1\nw1,10.0.0.3O,203.0.113.2\n",
            "w0,10.0.0.2,203.0.113.1\nw1,,203.0.113.2\n",
            "job-10-kx 10.0.0.2\njob-2-cx 10.0.0.3\n",
            "worker,ip\n0,10.0.0.2\n2,10.0.0.3\n",
            "worker,ip\n1,10.0.0.2\n1,10.0.0.3\n",
        ]:
            result = self.tputopo("env", "v4-16", "--hosts-file", "-", "--worker", "0", stdin=content)
            self.assertRegex(result.stderr, "tputopo: (warning|error)", content)

    def test_the_whole_output_of_env_is_one_job(self):
        job = ["env", "v5p-16", "--num-slices", "2", "--hosts", "a,b,c,d", "--all"]
        for form in ("sh", "fish", "dotenv", "docker", "k8s", "json"):
            text = self.ok(*job, "--format", form)
            self.assertIn("1 consistent", self.ok("check", "--together", "--strict", "-", stdin=text), form)
        lines = self.ok(*job, "--format", "json").splitlines()
        self.assertEqual(self.codes("\n".join(lines[:3]), "--together"), {"missing-process"})

    def test_interleaved_dumps_under_prefixes(self):
        blocks = self.objects("env", "v4-16", "--hosts", "a,b", "--all")
        for prefix in ["{}: ", "[{}] ", "[pod/j-{}/main] 2026-01-02T03:04:05.678Z ", "[1,{}]<stdout>:", "w-{}  | "]:

            def log(workers, prefix=prefix):
                return "".join(
                    f"{prefix.format(n)}{name}={blocks[w]['env'][name]}\n"
                    for name in blocks[0]["env"]
                    for n, w in enumerate(workers)
                )

            self.assertEqual(self.report(log([0, 1]), "--together")["verdict"], "consistent", prefix)
            self.assertIn("duplicate-process", self.codes(log([0, 0]), "--together"), prefix)

    def test_valid_json_that_libyaml_refuses(self):
        wrong = '{"TPU_ACCELERATOR_TYPE"\n: "v4-12"'
        for text in [
            f'\t{wrong}, "a": "\x7f\x85\\ud83d\\ude00"}}',
            f'{wrong}, "{"k" * 2000}": 1}}',
            f'{{\n "a": 1\n}}\n{wrong}}}',
        ]:
            self.assertEqual(self.codes(text), {"invalid-accelerator"})

    def test_strict_says_why(self):
        good = (CASES / "reads" / "milli-chips.yaml").read_text()
        shapeless = good.replace("gke-tpu-topology: 4x4", 'gke-tpu-topology: "${SHAPE}"')
        for text, why in [("", "no verdict"), (f"{good}---\n{shapeless}", "not known: topology")]:
            result = self.tputopo("check", "--strict", "-", stdin=text)
            self.assertEqual(result.returncode, 1)
            self.assertIn(why, result.stderr)

    def test_subslices_that_ran_have_no_error(self):
        for name in ("tpu7x-32.gke.one-host", "v4-64.box-2x4x2", "v5p-32.pair", "v6e-8.half"):
            path = DATA / "captures" / f"{name}.env.txt"
            self.ok("check", path)
            self.ok("check", path, "--accelerator", name.split(".")[0])
