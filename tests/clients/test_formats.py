"""Each format reads back unchanged in the programs that it is for, or was refused."""

import ctypes
import glob
import itertools
import json
import random

import dotenv
import yaml
from fence import CLIENTS
from support import AWKWARD_VALUES, Case

XRT = ["env", "v4-16", "--profile", "xrt", "--hosts", "a,b", "--worker", "0"]
CHANCE = random.Random(2)
VALUES = AWKWARD_VALUES + ["".join(CHANCE.choices("'\"\\$`\n\t #{}()=é\x01an", k=5)) for _ in range(400)]


class Formats(Case):
    def carried(self, form, at_least):
        """A file with every value that the format accepts, and the variables that it should give."""
        sets = [f"--set=V{index}={value}" for index, value in enumerate(VALUES)]
        accepted = [option for option in sets if self.tputopo(*XRT, option, "--format", form).returncode == 0]
        self.assertGreaterEqual(len(accepted), at_least * len(VALUES))
        expected = self.objects(*XRT)[0]["env"] | dict(option.split("=", 2)[1:] for option in accepted)
        self.assertIn(";", expected["XRT_TPU_CONFIG"])
        return self.write("block", self.ok(*XRT, *accepted, "--format", form)), expected

    def test_shells(self):
        for shell in ["dash", "bash", "zsh", "fish"]:
            form, source = ("fish", "source") if shell == "fish" else ("sh", ".")
            path, expected = self.carried(form, 1)
            self.write("host", self.ok("env", "v4-8", "--format", form))
            env = {"HOME": str(self.dir), "TPU_PROCESS_PORT": "stale"}
            dump = self.succeed(shell, "-c", f"{source} ./host && {source} {path} && env -0", env=env)
            read = dict(record.split("=", 1) for record in dump.split("\0") if record)
            self.assertEqual({name: read.get(name) for name in expected}, expected, shell)
            self.assertNotIn("TPU_PROCESS_PORT", read)
        self.assertFalse((self.dir / "pwned").exists())

    def test_python_dotenv(self):
        path, expected = self.carried("dotenv", 0.7)
        self.assertEqual(dict(dotenv.dotenv_values(path)), expected)

    def test_docker_compose(self):
        _, expected = self.carried("dotenv", 0.7)
        self.write("compose.yaml", "services: {s: {image: i, env_file: block}}")
        config = json.loads(
            self.succeed(
                CLIENTS / "docker-compose", "-p", "p", "config", "--format", "json", env={"HOME": str(self.dir)}
            )
        )
        # compose prints a dollar doubled.
        self.assertEqual(
            {name: value.replace("$$", "$") for name, value in config["services"]["s"]["environment"].items()}, expected
        )

    def test_systemd(self):
        path, expected = self.carried("dotenv", 0.7)
        library = ctypes.CDLL(glob.glob("/usr/lib/*/systemd/libsystemd-shared-*.so")[0])
        strings = ctypes.POINTER(ctypes.c_char_p)()
        self.assertGreaterEqual(library.load_env_file(None, bytes(path), ctypes.byref(strings)), 0)
        self.assertEqual(dict(string.decode().split("=", 1) for string in itertools.takewhile(bool, strings)), expected)

    def test_kubectl_env_file(self):
        path, expected = self.carried("docker", 0.6)
        created = self.succeed(
            CLIENTS / "kubectl", "create", "configmap", "c", f"--from-env-file={path}", "--dry-run=client", "-o", "json"
        )
        self.assertEqual(json.loads(created)["data"], expected)

    def test_kubectl_env_list(self):
        path, expected = self.carried("k8s", 0.9)
        container = "".join(f"    {line}\n" for line in path.read_text().split("\n"))
        self.write(
            "pod.yaml",
            f"apiVersion: v1\nkind: Pod\nmetadata: {{name: p}}\nspec:\n  containers:\n  - name: c\n{container}",
        )
        pod = json.loads(
            self.succeed(CLIENTS / "kubectl", "set", "env", "--local", "-f", "pod.yaml", "Z=1", "-o", "json")
        )
        for variables in [pod["spec"]["containers"][0]["env"][:-1], yaml.safe_load(path.read_text())["env"]]:
            self.assertEqual({item["name"]: item.get("value", "") for item in variables}, expected)
