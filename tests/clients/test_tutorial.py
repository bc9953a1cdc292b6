"""The `shell-session` transcripts of the manual, typed as a user would type them.

gcloud is real and talks to a mock. The hosts are folders, on which train.py runs in the real JAX on CPUs.
"""

import re
import shutil

import yaml
from fake_host import FakeHost
from fence import NEWEST, OLDEST
from folder_hosts import JAX
from gcloud_case import GcloudCase
from support import ROOT, TPUTOPO, hosts, run
from test_compute import ComputeCase
from test_gcloud import NODE, TpuApi
from test_jax import ON_CPU

# The mock gives the four hosts of a group the addresses 10.0.0.4 to 10.0.0.7. Our own variables stand in for
# those of Google's metadata server.
ON_A_HOST = """export WORKER=$((${ADDRESS##*.} - 4))
eval "$(tputopo env v6e-16 --num-slices 1 --hosts 127.0.0.1,127.0.0.2,127.0.0.3,127.0.0.4 --worker $WORKER 2>/dev/null)"
"""


def transcripts(page, heading=""):
    """Each command from a heading on, with the lines that are shown below it."""
    text = (ROOT / page).read_text().partition(heading or "#")[2]
    text = text.partition("\n## ")[0] if heading else text
    shown = "".join(re.findall(r"^```shell-session\n(.*?)^```", text, re.MULTILINE | re.DOTALL))
    return re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", shown, re.MULTILINE)


class Reader:
    def type_in(self, steps):
        """Checks that each line shown is printed, where "..." is any text. Gives the commands that failed."""
        self.assertTrue(steps)
        folder, failed = self.dir, {}
        for command, shown in steps:
            if command.startswith("cd "):
                folder /= command.split()[1]
                continue
            # The mock has one zone.
            command, shown = (
                text.replace("us-east5-b", "us-central1-ai1a").replace("us-east5", "us-central1")
                for text in (command, shown)
            )
            result = run("bash", "-c", f"exec 2>&1; {command}", env=self.env, cwd=folder, timeout=900)
            for line in shown.splitlines():
                pattern = ".*".join(map(re.escape, line.split("...")))
                self.assertRegex(result.stdout, f"(?m)^{pattern}$", command)
            if result.returncode != 0:
                failed[command] = result.returncode
        return failed

    def hang_without_worker_2(self, first_address):
        for worker in range(4):
            host = FakeHost(self.dir / f"roots/{worker}", "v6e-4.gke", f"vm-w-{worker}")
            if worker != 2:
                host.start(4711, "python3", *host.nodes.values(), command=["python3", "train.py"], age=600)
        self.write(
            "sshrc",
            f"""worker=$((${{ADDRESS##*.}} - {first_address}))
            eval "$(tputopo env v6e-16 --hosts {hosts(4)} --worker $worker 2>/dev/null)"
            set -- "$* --root $TRIAL/roots/$worker" """,
        )


class OnComputeEngine(Reader, ComputeCase):
    def use_jax(self, python):
        self.env |= ON_CPU | {"DEVICES": "16", "XLA_FLAGS": "--xla_force_host_platform_device_count=4"}
        self.write("sshrc", ON_A_HOST)
        self.stand_in("uname", 'echo "tpu-job-h$WORKER"')
        self.stand_in("pip", 'cat "$3" >>"$TRIAL/installed"')
        # The smoke test would refuse CPUs, so it alone gets the stand-in for JAX.
        self.write("site/jax.py", JAX.replace('"ADDRESS"', '"WORKER"'))
        self.stand_in("python3", f'[ "$1" = train.py ] || exec /usr/bin/python3 "$@"; PYTHONPATH= exec {python} "$@"')

    def test_the_launch_of_the_readme(self):
        self.use_jax(OLDEST)  # Google's image has Python 3.10, for which pip finds this JAX.
        shutil.copy(ROOT / "examples/train.py", self.write("job/requirements.txt", "jax[tpu]\n").parent)
        self.assertEqual(self.type_in([("cd job", ""), *transcripts("README.md", "## Launch a job")]), {})
        self.assertEqual(self.lines("installed"), ["jax[tpu]"] * 4)

    def test_the_tutorial(self):
        self.use_jax(NEWEST)
        self.write("tputopo/examples/train.py", (ROOT / "examples/train.py").read_text())
        shutil.copy(TPUTOPO, self.write("tputopo/dist/tputopo-linux-x86_64", ""))
        # No cluster runs here. test_operators and test_kubernetes give such manifests to the real code.
        self.stand_in("kubectl", 'echo "$*" >>"$TRIAL/kubectl"; test -s "$3"')
        failed = self.type_in(transcripts("docs/tutorial.md"))
        self.assertEqual(failed, {"sh crash.sh > crash.log 2>&1": 137, "tputopo check --together crash.log": 1})
        self.assertEqual(self.lines("kubectl"), ["apply -f job.yaml", "delete -f job.yaml"])
        self.assertEqual(yaml.safe_load((self.dir / "first-job/job.yaml").read_text())["kind"], "JobSet")
        created = [request["name"] for request in self.api.requests]
        self.assertEqual(len(created), 3 + 1 + 3, "three runs share a slice; then come a pool and a second slice")
        self.assertEqual(self.api.store, {}, "a reader who follows every step is billed no more")

    def test_the_hang_of_the_readme(self):
        self.env["DEVICES"] = "16"
        self.launch(self.ok("config", "gce", "v6e-16"))
        self.hang_without_worker_2(first_address=4)
        self.assertEqual(list(self.type_in(transcripts("README.md", "## Find the host")).values()), [1])


class OnTheTpuApi(Reader, GcloudCase):
    handler = TpuApi

    def test_the_hang_of_the_manual(self):
        endpoints = [{"accessConfig": {"externalIp": f"10.1.0.{worker}"}} for worker in range(4)]
        node = {"id": "1", "state": "READY", "apiVersion": "V2", "networkEndpoints": endpoints}
        self.api.store[NODE] = node | {"name": NODE}
        self.env["CLOUDSDK_COMPUTE_ZONE"] = "z"
        self.hang_without_worker_2(first_address=0)
        self.assertEqual(list(self.type_in(transcripts("docs/hangs.md")).values()), [1])
