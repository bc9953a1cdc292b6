"""Seeded repositories that order a v5e-16 among other things, in the many ways that people write that."""

import random

OLD = {"machine": "ct5lp-hightpu-4t", "shape": "4x4", "nodes": "4"}
OLD_VM = {"name": "v5litepod-16", "image": "v2-alpha-tpuv5-lite"}
# Each shares some values with the old slice, and must stay as it is.
OTHER_POOLS = [
    {"machine": "ct5lp-hightpu-4t", "shape": "8x8", "nodes": "16"},
    {"machine": "ct6e-standard-4t", "shape": "4x4", "nodes": "4"},
    {"machine": "ct5p-hightpu-4t", "shape": "2x2x4", "nodes": "4"},
]
OTHER_VM = {"name": "v5litepod-64", "image": "v2-alpha-tpuv5-lite"}
POOL = "gcloud container node-pools create {label} --machine-type={machine} --tpu-topology={shape} --num-nodes {nodes}"
VM = "gcloud compute tpus tpu-vm create {label} --accelerator-type {name} --version={image}"
RESOURCE = """resource "google_container_node_pool" "{label}" {{
  cluster    = "lab"
  node_count = {nodes}
  node_config {{
    machine_type = {machine}
  }}
  placement_policy {{
    type         = "COMPACT"
    tpu_topology = {shape}
  }}
}}
"""


class Repository:
    """`files` by their names, and `runs`, which are the scripts or the options of a plan that someone would run."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.files = {}
        self.runs = []
        self.names = {}

    def chance(self, probability):
        return self.random.random() < probability

    def spell(self, values, define):
        """A literal for each value, a new variable, or one that has that value already."""
        spelt = {}
        for key, value in values.items():
            if value in self.names and self.chance(0.3):
                spelt[key] = self.names[value]
            else:
                spelt[key] = define(f"{key}_{self.random.randrange(10**6)}", value)
        return spelt


class Scripts(Repository):
    def __init__(self, seed):
        super().__init__(seed)
        self.settings, self.lines, self.defaults = [], [], {}
        orders = [(POOL, OLD), (VM, OLD_VM)][: self.random.randint(1, 2)]
        others = [(POOL, pool) for pool in OTHER_POOLS] + [(VM, OTHER_VM)]
        for number, (command, values) in enumerate(orders + self.random.sample(others, self.random.randint(0, 2))):
            line = command.format(label=f"t{number}", **self.spell(values, self.define))
            wrappers = ["{}", "{}", "f() {{ {}; }}; f", "if true; then {}; fi", "for i in 1; do {}; done"]
            self.lines.append(self.random.choice(wrappers).format(line))
        if self.chance(0.5):
            self.add_other_use(self.spell({"other": self.random.choice(["4", "4", "4x4"])}, self.define)["other"])
        self.files["vars.sh"] = "\n".join(self.settings) + "\n"
        self.add_script("create.sh", ["source ./vars.sh", *self.lines])
        if self.defaults and self.chance(0.5):
            key = self.random.choice(sorted(self.defaults))
            given = {"4x4": "8x8", "ct5lp-hightpu-4t": "ct6e-standard-4t", "v5litepod-16": "v5litepod-64"}
            if self.defaults[key] in given:
                self.add_script("prod.sh", [f"{key}={given[self.defaults[key]]} bash ./create.sh"])

    def add_script(self, name, lines):
        self.files[name] = "\n".join(["#!/bin/bash", *lines]) + "\n"
        self.runs.append(name)

    def define(self, name, value):
        form = self.random.choice(["literal"] * 4 + ["{}={}", '{}="{}"', "readonly {}={}", "export {}={}", "default"])
        if form == "literal":
            return value
        name = name.upper()
        if form == "default":
            self.defaults[name] = value
        line = f"{name}=${{{name}:-{value}}}" if form == "default" else form.format(name, value)
        self.random.choice([self.settings, self.lines]).append(line)
        self.names[value] = self.random.choice([f"${name}", f'"${{{name}}}"'])
        return self.names[value]

    def add_other_use(self, value):
        use = self.random.choice(
            [
                "train --batch {}",
                "train batch={}",
                "THREADS={} train",
                "export SEEN={}; train",
                'COPY={}; train "$COPY"',
                "train $(echo {})",
                "echo {} | train",
                "gcloud container node-pools create web --machine-type=e2-standard-4 --num-nodes={}",
            ]
        ).format(value)
        if self.chance(0.3):
            self.add_script("tools/other.sh", ['source "$(dirname "$0")/../vars.sh"', use])
        else:
            self.lines.append(use)


class Module(Repository):
    def __init__(self, seed):
        super().__init__(seed)
        self.blocks, self.given, self.variables = [], [], {}
        pools = [OLD, *self.random.sample(OTHER_POOLS, self.random.randint(0, 1))]
        resources = [
            RESOURCE.format(label=f"t{number}", **self.spell(values, self.define))
            for number, values in enumerate(pools)
        ]
        if self.chance(0.4):
            use = self.random.choice(["{}", "{} * 2", '"n${{{}}}"', "[{}]", "max(1, {})"])
            value = self.spell({"other": "4"}, self.define)["other"]
            resources.append(f'resource "terraform_data" "other" {{\n  input = {use.format(value)}\n}}\n')
        self.files = {"main.tf": "".join(resources), "variables.tf": "".join(self.blocks)}
        self.files["terraform.tfvars"] = "".join(self.given)
        self.runs = [[]]
        larger = {"4x4": '"8x8"', "ct5lp-hightpu-4t": '"ct6e-standard-4t"'}
        overridden = [f"{name} = {larger[value]}\n" for name, value in self.variables.items() if value in larger]
        if overridden and self.chance(0.4):
            name = self.random.choice(["prod.tfvars", "envs/prod.tfvars"])
            self.files[name] = self.random.choice(overridden)
            self.runs.append([f"-var-file={name}"])

    def define(self, name, value):
        literal = value if value.isdigit() else f'"{value}"'
        form = self.random.choice(["literal", "literal", "local", "map", "default", "given"])
        if form == "literal":
            return literal
        if form in ("default", "given"):
            self.variables[name] = value
        if form == "given":
            self.given.append(f"{name} = {literal}\n")
        block, self.names[value] = {
            "local": (f"locals {{\n  {name} = {literal}\n}}\n", f"local.{name}"),
            "map": (f"locals {{\n  {name} = {{ a = {literal} }}\n}}\n", f"local.{name}.a"),
            "default": (f'variable "{name}" {{\n  default = {literal}\n}}\n', f"var.{name}"),
            "given": (f'variable "{name}" {{}}\n', f"var.{name}"),
        }[form]
        self.blocks.append(block)
        return self.names[value]
