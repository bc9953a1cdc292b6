"""A real kube-apiserver takes the pods that `config` writes, and rejects what `check` does."""

import json
import os
import subprocess
from pathlib import Path

import fence  # noqa: F401
import yaml
from support import DATA, Case, run, wait_until
from targets import workloads

BIN = Path(os.environ["TPUTOPO_KUBERNETES"]) / "bin"
SERVER = """--etcd-servers=http://127.0.0.1:2379 --cert-dir=certs --bind-address=127.0.0.1 --advertise-address=127.0.0.1
--endpoint-reconciler-type=none --service-cluster-ip-range=10.0.0.0/24 --service-account-key-file=sa.key
--service-account-signing-key-file=sa.key --service-account-issuer=https://localhost --token-auth-file=tokens.csv
--disable-admission-plugins=ServiceAccount"""
CLIENT = "--server=https://127.0.0.1:6443 --certificate-authority=certs/apiserver.crt --token=test"
JOB = """apiVersion: batch/v1
kind: Job
metadata: {name: j}
spec:
  parallelism: 4
  completions: 4
  completionMode: Indexed
  template:
    spec:
      subdomain: s
      restartPolicy: Never
      nodeSelector:
        cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
        cloud.google.com/gke-tpu-topology: 4x4
        spot: "true"
      containers:
      - name: main
        image: i
        env: [{name: A, value: text}]
        resources: {limits: {google.com/tpu: 4}}
"""
CHANGES = [
    *(("parallelism: 4", f"parallelism: {n}") for n in ["4.0", "04", "0x4", "+4", '"4"']),
    *(("tpu: 4", f"tpu: {n}") for n in ["4.0", "4000m", '"4"', "4500m"]),
    *(
        ("value: text", f"value: {v}")
        for v in [
            "true",
            "True",
            "yes",
            "OFF",
            "n",
            "12",
            "-1.5",
            "1e3",
            "0x1f",
            '"12"',
            "tRue",
            "1.2.3",
            "4x4",
            "null",
        ]
    ),
    ("limits:", "requests:"),
    ("{limits:", "{requests: {google.com/tpu: 2}, limits:"),
    ("  completions: 4\n", ""),
    ('"true"', "true"),
]


def pods_and_jobs(workload):
    """What the operator would hand to the server, with the restart policy of a StatefulSet or of KubeRay."""
    spec = workload["spec"]
    if workload["kind"] == "Service":
        yield workload
    for job in spec.get("replicatedJobs", []):
        yield {"apiVersion": "batch/v1", "kind": "Job", "spec": job["template"]["spec"]}
    groups = [spec.get("headGroupSpec", {}), *spec.get("workerGroupSpecs", []), spec.get("leaderWorkerTemplate", {})]
    for group in groups:
        for template in filter(None, map(group.get, ["template", "leaderTemplate", "workerTemplate"])):
            yield {"apiVersion": "v1", "kind": "Pod", "spec": template["spec"]}


class Kubernetes(Case):
    def kubectl(self, *arguments, stdin=""):
        return run(BIN / "kubectl", *CLIENT.split(), *arguments, stdin=stdin, cwd=self.dir, env={"HOME": str(self.dir)})

    def submit(self, text):
        return self.kubectl("create", "--dry-run=server", "--validate=strict", "-f", "-", stdin=text)

    def test_against_the_server(self):
        self.succeed("openssl", "genrsa", "-out", "sa.key", "2048")
        self.write("tokens.csv", "test,admin,1,system:masters\n")
        for command in [
            [BIN / "etcd", "--data-dir", "data", "--unsafe-no-fsync"],
            [BIN / "kube-apiserver", *SERVER.split()],
        ]:
            daemon = subprocess.Popen(
                command, cwd=self.dir, env={}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
            self.addCleanup(daemon.wait)
            self.addCleanup(daemon.kill)
        wait_until(lambda: self.submit(JOB).returncode == 0)

        objects = [
            json.dumps(one | {"metadata": {"name": "j"}})
            for arguments in [*workloads(), ["jobset", "tpu7x-18432"]]
            for document in yaml.safe_load_all(self.ok("config", *arguments))
            for one in pods_and_jobs(document)
        ]
        result = self.submit("\n".join(objects))
        self.assertEqual((result.stdout.count("created"), result.stderr), (len(objects), ""))

        cases = [
            (DATA / "cases/reads" / f"{name}.yaml").read_text()
            for name in ("requests-only", "unquoted-true", "milli-chips")
        ]
        for text in [JOB.replace(old, new) for old, new in CHANGES] + cases:
            result = self.submit(text)
            with self.subTest(text):
                self.assertEqual(
                    self.report(text)["verdict"], "inconsistent" if result.returncode else "consistent", result.stderr
                )
