"""What looks wrong in a script or a module and is not, and faults that hide in unusual places."""

from scripts import CREATE, POOL, TRAIN, ScriptCase

BAD = "error:invalid-accelerator"
WORKLOAD = "xpk workload create --tpu-type=v5p-32"


class Doubts(ScriptCase):
    def test_a_branch_may_be_meant_for_another_value(self):
        self.expect(
            "run.sh",
            [
                (f"T=h100-8\nif [[ $T == v* ]]; then {CREATE}=$T; fi", "unknown"),
                (f'T=h100-8\nif [ "$T" = h100-8 ]; then :; elif x; then :; else {CREATE}=$T; fi', "unknown"),
                (f"T=h100-8\ncase $T in\n h*) :;;\n v*) {CREATE}=$T;;\nesac", "unknown"),
                (f'T=h100-8\n[ "$T" != h100-8 ] && {CREATE}=$T', "unknown"),
                (f'T=v4-12\nif [ -n "$T" ]; then {CREATE}=$T; fi', BAD),
                (f"T=v4-12\nif [[ $T == v* ]]; then :; fi\nif x; then {CREATE}=$T; fi", BAD),
            ],
        )

    def test_a_finding_points_at_where_its_value_was_written(self):
        text = f"#!/bin/sh\nA=x T='v4-12'\nU=$T\n{CREATE}=$U\n"
        self.write("run.sh", text)
        shown = self.tputopo("check", "run.sh").stdout
        self.assertRegex(shown, r"(?s)run.sh:2:8: error\[invalid-accelerator\].*run.sh:4:56: it is used here")
        for line in (1, 3):
            lines = text.splitlines()
            lines.insert(line, "# tputopo: ignore=invalid-accelerator")
            self.assertEqual(self.codes("\n".join(lines)), set())

    def test_what_is_not_shell_gets_a_note_and_hides_nothing(self):
        report = self.report(f"#!/bin/sh\necho it's\n{CREATE}=v4-12\n")
        found = [(one["severity"], one["code"], one["line"], one["column"]) for one in report["findings"]]
        self.assertEqual(found, [("note", "unreadable", 2, 1), ("error", "invalid-accelerator", 3, 56)])

    def test_values_that_change_out_of_sight(self):
        use = f"\n{POOL} --num-nodes=$N"
        self.expect(
            "run.sh",
            [
                ("N=1; ((N*=4))" + use, "consistent"),
                ("N=1; let N=N+3" + use, "consistent"),
                ("N=1; ((M = N * 4))" + use, "error:host-count"),
                ("N=1; export $(xargs < .env)" + use, "warning:host-count"),
                ('N=1; for A in "$@"; do export "$K"="$V"; done' + use, "warning:host-count"),
                (f"N=1; f() {{ {use}; }}\nsource other.sh; f", "consistent"),
                (f'A=(--num-nodes=1); A[0]=--num-nodes=4; {POOL} "${{A[@]}}"', "consistent"),
            ],
        )

    def test_text_that_never_runs(self):
        self.expect(
            "run.sh",
            [
                (f": <<'END'\n#!/bin/sh\n{CREATE}=v4-12\nEND", "unknown"),
                (f"{CREATE}=v4-8\nexit 0\n{CREATE}=v4-12", "consistent"),
                (f"x || exit 1\n{CREATE}=v4-12", BAD),
                (f"cat <<END | sed s/12/8/ | sh\n#!/bin/sh\n{CREATE}=v4-12\nEND", "unknown"),
                (f"{CREATE}=YOUR_V5_TYPE", "unknown"),
                ("gcloud alpha compute tpus tpu-vm create t --type=v5p --topology=$T", "unknown"),
            ],
        )
        self.expect(
            "a.md",
            [
                (f"<!--\n```sh\n{CREATE}=v4-12\n```\n-->", "unknown"),
                (f"1. ```sh\n   ls\n   ```\n\n```sh\n{CREATE}=v4-12\n```", BAD),
                ("```console\n$ gcloud compute tpus tpu-vm create t \\\n> --accelerator-type=v4-12\n```", BAD),
            ],
        )

    def test_a_description_of_a_variable_is_not_its_value(self):
        described = "TPU_WORKER_ID: A number for each\npod.\n\nTPU_WORKER_HOSTNAMES: Comma-separated host names"
        self.expect(
            "a.md",
            [
                (f"```\n{described}\n```", "unknown"),
                ("```\nTPU_WORKER_ID: first\nTPU_WORKER_HOSTNAMES: a,b\n```", "error:invalid-value"),
            ],
        )
        self.assertEqual(self.codes("TPU_WORKER_ID=not a number\nTPU_WORKER_HOSTNAMES=a,b\n"), {"invalid-value"})

    def test_settings_from_outside_the_command(self):
        train = f"{TRAIN} ici_fsdp_parallelism=4"
        self.expect(
            "run.sh",
            [
                (f'{WORKLOAD} --command "{train}"', "error:parallelism"),
                (f'{WORKLOAD} --env M_ICI_TENSOR_PARALLELISM=4 --command "{train}"', "consistent"),
                (f'{WORKLOAD} --env=M_ICI_TENSOR_PARALLELISM=2 --command "{train}"', "error:parallelism"),
                (f'{WORKLOAD} --env-file a.env --command "{train}"', "warning:parallelism"),
                (f'{WORKLOAD} --command "env JAX_PLATFORMS=cpu {train}"', "consistent"),
                (f"{WORKLOAD} --command \"JAX_PLATFORMS=cpu bash -c '{train}'\"", "consistent"),
                (f'{WORKLOAD} --command "{train} ..."', "warning:parallelism"),
                (
                    f'xpk cluster create --cluster=$C --tpu-type=v4-8\n{WORKLOAD} --cluster "${{C}}"',
                    "warning:no-matching-pool",
                ),
            ],
        )

    def test_the_private_names_of_a_module(self):
        pool = 'tpu_machine_type = "ct5p-hightpu-4t"\ntpu_topology = "2x2x4"\n'
        self.expect(
            "a.tfvars",
            [
                (pool + 'node_count = 3\ncpu_machine_type = "e2-standard-8"\n', "consistent"),
                (pool + "tpu_node_count = 3\n", "error:host-count"),
                (pool + 'tpu_driver_version = "v2-20240101"\n', "consistent"),
                ('instance_type = "v2-1"\n', "warning:invalid-accelerator"),
                ('tpu_type = "v4-12"\n', BAD),
            ],
        )

    def test_the_image_of_skypilot(self):
        text = "resources:\n  accelerators: tpu-v6e-8\n  accelerator_args: {runtime_version: tpu-ubuntu2204-base}\n"
        self.expect("sky.yaml", [(text, "warning:runtime-version")])

    def test_logs_that_never_say_tpu(self):
        self.write("worker.log", "RuntimeError: No jellyfish device found\n")
        self.assertIn("startup-error", self.tputopo("check", ".").stdout)
        self.expect("entries.json", [('[{"textPayload": "No jellyfish device found"}]', "warning:startup-error")])

    def test_a_command_that_gives_a_value_is_not_shown(self):
        for value in ("$(curl -u me:SECRET x)", "`curl -u me:SECRET x`", "v4-8\\ --token=SECRET"):
            shown = self.tputopo("check", "--verbose", self.write("run.sh", f"{CREATE}={value}\n")).stdout
            self.assertIn("--accelerator-type", shown)
            self.assertNotIn("SECRET", shown)

    def test_lines_after_a_continuation_in_a_here_document(self):
        text = f"#!/bin/sh\nsh <<END\nls \\\n -l \\\n -a\n{CREATE}=v4-12\nEND\n"
        self.assertEqual(self.report(text)["findings"][0]["line"], 6)
