"""After `retarget` exits 0, bash and OpenTofu order the new slice for the old, and all else as before."""

import json
import re
import shutil

from repository_generator import Module, Scripts
from support import CLEAN
from tofu_case import TofuCase

# From Google's tables of v5e and v6e.
MOVES = {
    "--machine-type=ct5lp-hightpu-4t --tpu-topology=4x4 --num-nodes 4": (
        "--machine-type=ct6e-standard-4t --tpu-topology=4x8 --num-nodes 8"
    ),
    "--accelerator-type v5litepod-16 --version=v2-alpha-tpuv5-lite": (
        "--accelerator-type v6e-32 --version=v2-alpha-tpuv6e"
    ),
    "ct5lp-hightpu-4t 4x4 4": "ct6e-standard-4t 4x8 8",
}
OLD_SLICE = re.compile("|".join(f"{old}$" for old in MOVES))
PROGRAMS = {
    "gcloud": '#!/bin/sh\necho "$*"\n',
    # What a program gets by its arguments, its input and its variables. A slice's name means that slice to anyone.
    "train": '#!/bin/sh\necho "$*" "$(cat)"; env | grep -E "^(THREADS|SEEN|[A-Z]+_[0-9]+)=" | grep -v ^NAME_ | sort\n',
}


class Retarget(TofuCase):
    def lay_out(self, repository):
        shutil.rmtree(self.dir)
        for name, text in repository.files.items():
            self.write(name, text)

    def hold(self, kind, seeds, values, least_moved):
        moved = 0
        for seed in seeds:
            repository = kind(seed)
            self.lay_out(repository)
            result = self.tputopo("retarget", "--from=v5e-16", "--to=v6e-32", "--write", ".")
            self.assertIn(result.returncode, (0, 1), result.stderr)
            if result.returncode == 0:
                moved += 1
                after = values(repository)
                self.lay_out(repository)
                expected = [OLD_SLICE.sub(lambda old: MOVES[old[0]], line) for line in values(repository)]
                self.assertEqual(after, expected, f"seed {seed}: {repository.files}")
        print(f"{kind.__name__}: {moved} of {len(seeds)} moved with exit 0")
        self.assertGreater(moved, least_moved)

    def test_scripts(self):
        def values(repository):
            for name, text in PROGRAMS.items():
                self.write(f".bin/{name}", text).chmod(0o755)
            path = {"PATH": f"{self.dir}/.bin:{CLEAN['PATH']}"}
            return [line for run in repository.runs for line in self.succeed("bash", run, env=path).splitlines()]

        self.hold(Scripts, range(1000), values, least_moved=400)

    def test_modules(self):
        def line(resource):
            values = resource["values"]
            if "input" in values:
                return json.dumps(values["input"])
            machine, policy = values["node_config"][0]["machine_type"], values["placement_policy"][0]
            return f"{resource['name']} {machine} {policy['tpu_topology']} {values['node_count']}"

        def values(repository):
            plans = [json.loads(self.plan(*options)) for options in repository.runs]
            return [line(one) for plan in plans for one in plan["planned_values"]["root_module"]["resources"]]

        self.hold(Module, range(24), values, least_moved=10)
