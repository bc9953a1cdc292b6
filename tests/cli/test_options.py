"""Readers go by tables and whole words, and say what they leave unread."""

from support import Case, json_lines, run

CREATE = "gcloud compute tpus tpu-vm create t --accelerator-type={}\n"
WRONG = CREATE.format("v4-12").strip()
MESH = "python3 -m MaxText.train base.yml ici_fsdp_parallelism=64"


class Options(Case):
    def found(self, text, name="a.sh"):
        self.write(name, text)
        (report,) = self.objects_of("check", name)
        return [(f["code"], f["severity"], f["line"]) for f in report["findings"] if f["severity"] != "note"]

    def objects_of(self, *arguments):
        return json_lines(self.tputopo(*arguments, "--format", "json").stdout)

    def test_a_shell_runs_the_script_that_the_real_bash_runs(self):
        options = ["-c", "-euo pipefail -c", "--norc -c", "-o errexit -xc", "+e -c", "-c -e", "-c --", "-O extglob -c"]
        options += ["--rcfile /dev/null -c", "--norc", "-e /dev/null -c"]
        for words in options:
            runs = run("bash", *words.split(), "echo ran").stdout == "ran\n"
            expected = [("invalid-accelerator", "error", 1)] * runs
            self.assertEqual(self.found(f"bash {words} '{WRONG}'\n"), expected, words)

    def test_the_flags_of_a_program_are_not_its_launcher_s(self):
        ssh = CREATE.format("v4-16") + "gcloud compute tpus tpu-vm ssh t --worker=all "
        for command, expected in [
            ("--command 'torchrun --standalone --nnodes 3 train.py'", [("world-size", "warning", 2)]),
            ("--command 'torchrun --nnodes 2 -m train --nnodes 3'", []),
            (f"-- -t -o BatchMode=yes {MESH}", [("parallelism", "error", 2)]),
            ("--command 'tputopo exec auto -- vllm serve m --headless -tp 64'", [("parallelism", "error", 2)]),
        ]:
            self.assertEqual(self.found(f"{ssh}{command}\n"), expected, command)

    def test_sbatch_lines(self):
        start = 'srun tputopo exec v5p-32 --hosts "$HOSTS" --worker auto -- true\n'
        for line, is_read in [
            ("#SBATCH -J 'a b' --exclusive -N2", True),
            ("#SBATCH -p tpu --nodes 2 # two", True),
            ("  #SBATCH --nodes=2", False),
            ("#SBATCH --comment '--nodes=2' # --nodes=2", False),
        ]:
            self.assertEqual(self.found(f"#!/bin/sh\n{line}\n{start}"), [("host-count", "warning", 2)] * is_read, line)

    def test_an_interpreter_is_known_by_its_name(self):
        for line, is_shell in [("/usr/bin/env -S bash -e", True), (" /bin/dash", True), ("/usr/share/bin/perl", False)]:
            expected = [("invalid-accelerator", "error", 2)] * is_shell
            self.assertEqual(self.found(f"#!{line}\n{WRONG}\n", "run"), expected, line)

    def test_a_key_is_known_by_its_whole_words(self):
        for key, counts in [("tpu_type", True), ("acceleratorType", True), ("TPUSize", True), ("httpurl", False)]:
            expected = [("invalid-accelerator", "error", 2)] * counts
            self.assertEqual(self.found(f'module "m" {{\n  {key} = "v4-12"\n}}\n', "a.tf"), expected, key)

    def test_text_that_is_declined_has_a_note(self):
        report = self.report(f"#!/bin/sh\n{CREATE.format('v4-8')}cat <<END | sed s/a/b/ | sh\n{WRONG}\nEND\n")
        self.assertEqual([(f["code"], f["line"]) for f in report["findings"]], [("incomplete", 4)])

    def test_only_a_default_is_called_one(self):
        for text, is_default in [(CREATE.format("${T:-v4-12}"), True), ("./launch --device_type=v4-12\n", False)]:
            (found,) = self.report(f"#!/bin/sh\n{text}")["findings"]
            self.assertEqual((found["severity"], found["message"].startswith("by default")), ("warning", is_default))
