"""The hook, under the real pre-commit."""

import sys

from support import ROOT, Case, run


class Hook(Case):
    def test_the_hook_under_pre_commit(self):
        hook = ROOT / "build" / "hook"  # ./run has had pre-commit build it there.
        for name, status in [("v4-8", 0), ("v4-12", 1)]:
            (hook / "project/create.sh").write_text(f"gcloud compute tpus tpu-vm create t --accelerator-type={name}\n")
            self.succeed("git", "add", ".", cwd=hook / "project")
            env = {"PRE_COMMIT_HOME": str(hook / "home"), "PATH": "/usr/bin:/bin"}
            result = run(sys.executable, "-m", "pre_commit", "run", cwd=hook / "project", env=env)
            self.assertEqual(
                (result.returncode, "there is no v4-12" in result.stdout), (status, bool(status)), result.stdout
            )
        pool = "gcloud container node-pools create p --machine-type=ct6e-standard-4t --tpu-topology=4x4 --num-nodes="
        (hook / "project/create.sh").write_text(pool + "16\n")
        self.succeed("git", "add", ".", cwd=hook / "project")
        result = run(sys.executable, "-m", "pre_commit", "run", cwd=hook / "project", env=env)
        self.assertEqual((result.returncode, (hook / "project/create.sh").read_text()), (1, pool + "4\n"))
