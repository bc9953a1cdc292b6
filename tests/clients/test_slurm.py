"""The scripts of `config slurm`, on a real Slurm of four nodes."""

import json
import os
import subprocess
import sys

import fence  # noqa: F401
from support import AWKWARD_VALUES, CLEAN, Case, run, wait_until

# Neither the names nor their order say anything of the addresses, and the names do not resolve.
NODES = {"w1": "127.0.0.14", "w2": "127.0.0.13", "w9": "127.0.0.12", "w10": "127.0.0.11"}
SETTINGS = """ClusterName=t
SlurmctldHost=ctl(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={0}/munge.sock
StateSaveLocation={0}
SlurmdSpoolDir={0}/%n
SlurmctldPidFile={0}/ctld.pid
SlurmdPidFile={0}/%n.pid
SlurmctldLogFile={0}/ctld.log
SlurmdLogFile={0}/%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
ReturnToService=2
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
"""
SHOW = [
    sys.executable,
    "-c",
    (
        "import json, os, sys; "
        "json.dump([sys.argv[1:], dict(os.environ)], open(os.environ['SLURMD_NODENAME'] + '.json', 'w'))"
    ),
]


class Slurm(Case):
    def start(self, *command):
        daemon = subprocess.Popen(
            command, env=CLEAN | self.env, cwd=self.dir, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        self.addCleanup(daemon.wait)
        self.addCleanup(daemon.kill)

    def setUp(self):
        super().setUp()
        self.env = {"SLURM_CONF": str(self.dir / "slurm.conf"), "PATH": f"{CLEAN['PATH']}:/usr/sbin"}
        # With 127.0.0.1 alone, Slurm resolves no address at all.
        self.succeed("sh", "-ec", "ip address replace 127.0.0.2/8 dev lo; hostname ctl")
        self.succeed("mount", "--bind", self.write("hosts", "127.0.0.1 localhost ctl\n"), "/etc/hosts")
        self.addCleanup(run, "sh", "-c", "umount /etc/hosts; hostname localhost")
        lines = [
            f"NodeName={name} NodeAddr={address} NodeHostname={name} Port={17001 + n} CPUs=8"
            for n, (name, address) in enumerate(NODES.items())
        ]
        self.write(
            "slurm.conf", SETTINGS.format(self.dir) + "\n".join([*lines, "PartitionName=p Nodes=ALL Default=YES\n"])
        )
        self.write("cgroup.conf", "CgroupPlugin=cgroup/v1\n")
        self.write("munge.key", os.urandom(1024)).chmod(0o600)
        files = {"key-file": "key", "socket": "sock", "pid-file": "pid", "seed-file": "seed", "log-file": "log"}
        self.start("munged", "-F", "-f", *(f"--{flag}={self.dir}/munge.{ending}" for flag, ending in files.items()))
        wait_until((self.dir / "munge.sock").exists)
        self.start("slurmctld", "-D")
        for name in NODES:
            (self.dir / name).mkdir()
            self.start("unshare", "--uts", "sh", "-c", f"hostname {name}; exec slurmd -D -N {name}")
        wait_until(lambda: run("sinfo", "-h", "-t", "idle", "-o", "%D", env=self.env).stdout.strip() == "4")

    def test_each_node_gets_its_block_and_every_word(self):
        colons = [":", *AWKWARD_VALUES, ":"]
        job = ["config", "slurm", "v4-16", "--num-slices", "2", "--set", "A=: $B"]
        # sbatch takes a lone colon among its own arguments for itself.
        for script, arguments, words in [
            (self.ok(*job, "--", *SHOW, *colons), [], colons),
            (self.ok(*job), [*SHOW, *AWKWARD_VALUES], AWKWARD_VALUES),
        ]:
            result = run(
                "sbatch", "--wait", "-o", "out", self.write("job", script), *arguments, env=self.env, cwd=self.dir
            )
            self.assertEqual(
                result.returncode, 0, result.stderr + "".join(path.read_text() for path in self.dir.glob("out"))
            )
            addresses = list(NODES.values())
            for n, name in enumerate(NODES):
                seen, env = json.loads((self.dir / f"{name}.json").read_text())
                (self.dir / f"{name}.json").unlink()
                place = [env[key] for key in ("MEGASCALE_SLICE_ID", "TPU_WORKER_ID", "TPU_WORKER_HOSTNAMES", "A")]
                self.assertEqual(
                    (seen, place), (words, [str(n // 2), str(n % 2), ",".join(addresses[n // 2 * 2 :][:2]), ": $B"])
                )
