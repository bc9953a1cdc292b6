"""What `config` and `completion` write, and the JSON, in the programs that read them."""

import json
import os
import pty
import re
import select
import subprocess

import jsonschema
import yaml
from fence import CLIENTS
from support import AWKWARD_VALUES, CLEAN, DATA, ROOT, Case, json_lines

LOAD = """import json, sys
from accelerate.commands.config.config_args import load_config_from_file
print(json.dumps([load_config_from_file(path).to_dict() for path in sys.argv[1:]]))"""


class Configs(Case):
    def test_accelerate_loads_it(self):
        pod = ["--tpu-use-cluster", "--name", "on", "--zone", "z: 1", "--vm", "a", "--set", 'A=it\'s "$B"']
        self.write("pod.yaml", self.ok("config", "accelerate", "v3-32", *pod))
        self.write("plain.yaml", self.ok("config", "accelerate", "v5p-32"))
        with_pod, plain = json.loads(
            self.succeed(CLIENTS / "python", "-c", LOAD, "pod.yaml", "plain.yaml", env={"HOME": str(self.dir)})
        )
        self.assertEqual(
            [plain[key] for key in ("distributed_type", "num_processes", "tpu_use_cluster")], ["XLA", 4, False]
        )
        keys = ("num_processes", "tpu_use_cluster", "tpu_name", "tpu_zone", "tpu_vm", "tpu_env")
        self.assertEqual([with_pod[key] for key in keys], [8, True, "on", "z: 1", ["a"], ['A=it\'s "$B"']])

    def test_shellcheck_accepts_the_scripts(self):
        for target in ["gcloud", "gce", "slurm"]:
            for program in [[], ["--set", "A=$B", "--", "python3", *AWKWARD_VALUES[:12], *AWKWARD_VALUES[13:]]]:
                self.succeed("shellcheck", "-", stdin=self.ok("config", target, "v5p-32", *program))
        for arguments in ["gce v6e-1", "gcloud v4-8 --queued", "node-pool tpu7x-32 --num-slices 2 --flex-start"]:
            self.succeed("shellcheck", "-", stdin=self.ok("config", *arguments.split()))
        self.succeed("shellcheck", "-", stdin=self.ok("completion", "bash"))

    def test_kubectl_keeps_every_field_of_the_job(self):
        for arguments in [
            ["v6e-1"],
            ["tpu7x-128", "--num-slices", "2", "--image", "i", "--set", "A=1", "--", "echo", "$(A) $$", "\n"],
        ]:
            jobset = yaml.safe_load(self.ok("config", "jobset", *arguments))
            spec = jobset["spec"]["replicatedJobs"][0]["template"]["spec"]
            self.write(
                "job.json",
                json.dumps({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "j"}, "spec": spec}),
            )
            decoded = json.loads(
                self.succeed(CLIENTS / "kubectl", "set", "env", "--local", "-f", "job.json", "Z=1", "-o", "json")
            )["spec"]
            container = spec["template"]["spec"]["containers"][0]
            container.setdefault("env", []).append({"name": "Z", "value": "1"})
            decoded["template"].pop("metadata")
            self.assertEqual(decoded, spec)
        self.assertEqual(container["command"], ["echo", "$$(A) $$$", "\n"])

    def test_real_output_matches_the_schemas(self):
        for name, commands in {
            "slice": [["list", "--shapes"], ["describe", "v2-8"]],
            "device": [["devices", "tpu7x-16"]],
            "block": [
                ["env", "v4-8", "--all", "--hosts", "a", "--profile", p] for p in ("host", "pjrt", "xrt", "split")
            ]
            + [
                [
                    "env",
                    "v6e-16",
                    "--all",
                    "--hosts",
                    "a,b,c,d",
                    "--subslice",
                    "2x4",
                    "--worker-map",
                    DATA / "captures/v6e-16.worker-map.txt",
                ]
            ],
            "report": [
                ["check", *(DATA / "cases").glob("*.[ey]*"), DATA / "cases/kinds"],
                ["check", "--accelerator", "v5p-4"],
            ],
            "mesh": [
                ["mesh", "v6e-8", "8"],
                ["mesh", "v5p-256", "a=-1,b=8", "--allow-split", "--dcn", "a=2", "--batch", "a"],
            ],
            "lightning": [["config", "lightning", "v3-64"]],
        }.items():
            schema = json.loads((ROOT / "schemas" / f"{name}.schema.json").read_text())
            jsonschema.Draft202012Validator.check_schema(schema)
            validator = jsonschema.Draft202012Validator(schema | {"additionalProperties": False})
            for command in commands:
                lines = json_lines(self.tputopo(*command, "--format", "json").stdout)
                self.assertTrue(lines)
                for line in lines:
                    validator.validate(line)

    def typed(self, shell, setup, keys):
        """The arguments that an interactive shell passes to tputopo after `keys`, with their tabs, are typed."""
        terminal, side = pty.openpty()
        self.addCleanup(os.close, terminal)
        self.addCleanup(os.close, side)
        env = CLEAN | {"HOME": str(self.dir), "TERM": "xterm", "PS1": "prompt> "}
        process = subprocess.Popen(
            ["setsid", "--ctty", *shell], stdin=side, stdout=side, stderr=side, env=env, cwd=self.dir
        )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)

        def type_until(text, pattern):
            os.write(terminal, text.encode())
            seen = ""
            while not re.search(pattern, seen, re.DOTALL):
                self.assertTrue(select.select([terminal], [], [], 20)[0], seen)
                seen += os.read(terminal, 4096).decode()
            return re.search(pattern, seen, re.DOTALL)

        type_until(f'{setup}; tputopo() {{ echo G""OT "$@" END; }}; echo RE""ADY\n', "READY.*prompt> ")
        return type_until(f"tputopo {keys}\n", "GOT (.*) END")[1]

    def test_completion_in_real_shells(self):
        self.write("manifest.yaml", "")
        self.write("_tputopo", self.ok("completion", "zsh"))
        for shell, setup in [
            (["bash", "--norc", "-i"], "source <(tputopo completion bash)"),
            (["zsh", "-fi"], "autoload -U compinit; compinit -u -D; source <(tputopo completion zsh)"),
            (["zsh", "-fi"], "fpath=($PWD $fpath); autoload -U compinit; compinit -u -D"),
        ]:
            self.assertEqual(
                self.typed(shell, setup, "conf\tsl\tv4-409\t--prof\tpj\t"), "config slurm v4-4096 --profile pjrt"
            )
            self.assertEqual(self.typed(shell, setup, "che\tmani\t"), "check manifest.yaml")
