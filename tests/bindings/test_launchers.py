"""The tables of the installed xpk, MaxText and Ray, against their dialects."""

import collections
import os
import runpy
import sys
from pathlib import Path
from unittest import mock

import tputopo
from support import Case

PACKAGES = next(Path(os.environ["TPUTOPO_LAUNCHERS"]).glob("lib/*/site-packages"))
EVERY_SLICE = [variant for named in tputopo.named_slices() for variant in tputopo.variants_of(named)]


def names_in(dialect):
    for pod in EVERY_SLICE:
        try:
            yield pod, pod.name_in(dialect)
        except tputopo.Error:
            continue


def is_ascending(topology):
    axes = [int(axis) for axis in topology.split("x")]
    return axes == sorted(axes) or topology == "2x2x1"


class Launchers(Case):
    def test_xpk(self):
        with (
            mock.patch.dict(sys.modules, {"xpk.core.workload_decorators": mock.MagicMock()}),
            mock.patch("sys.path", [str(PACKAGES), *sys.path]),
        ):
            table = runpy.run_module("xpk.core.system_characteristics")["UserFacingNameToSystemCharacteristics"]
        refused = collections.Counter()
        for key, row in table.items():
            if row.accelerator_type.name != "TPU" or not is_ascending(row.topology):
                # Its generator admits v4 axes in any order, and Google's documentation only in ascending order.
                refused[row.accelerator_type.name, key.split("-")[0] == "v4"] += 1
                self.assertRaises(tputopo.Error, tputopo.parse, key, dialect="xpk")
                continue
            pod = tputopo.parse(key, dialect="xpk")
            ours = (
                pod.topology,
                pod.hosts,
                pod.chips_per_host,
                pod.gke_accelerator,
                pod.machine_type,
                pod.needs_workload_policy,
            )
            theirs = (
                row.topology,
                row.vms_per_slice,
                row.chips_per_vm,
                row.gke_accelerator,
                row.gce_machine_type,
                row.requires_workload_policy,
            )
            self.assertEqual(ours, theirs, key)
            self.assertEqual(table[pod.name_in("xpk")].topology, row.topology, key)
        self.assertEqual({kind for kind in refused if kind[0] == "TPU"}, {("TPU", True)})
        self.assertLessEqual({name for _, name in names_in("xpk")}, table.keys())
        self.assertGreater(len(table) - refused.total(), 1400)

    def test_maxtext(self):
        table = runpy.run_path(next(PACKAGES.glob("maxtext/**/accelerator_to_spec_map.py")))[
            "UserFacingNameToSystemCharacteristics"
        ]
        tpus = {key: row for key, row in table.items() if row.platform == "tpu"}
        for key, row in tpus.items():
            pod = tputopo.parse(key, dialect="maxtext")
            ours = (pod.compiler_name, pod.chip_config_name, pod.chips_per_host_bounds, pod.devices, pod.wrap)
            theirs = (
                row.topology_name,
                row.chip_config_name,
                row.chips_per_host_bounds,
                row.devices_per_slice,
                row.wrap,
            )
            self.assertEqual(ours, theirs, key)
            self.assertEqual(tpus[pod.name_in("maxtext")], row, key)
        self.assertLessEqual({name for _, name in names_in("maxtext")}, tpus.keys())
        self.assertGreater(len(tpus), 200)

    def test_ray(self):
        others = "ray ray._private.accelerators.accelerator ray._private.ray_constants"
        others += " ray.util.placement_group ray.util.scheduling_strategies requests"
        with mock.patch.dict(sys.modules, {name: mock.MagicMock() for name in others.split()}):
            ray = runpy.run_path(PACKAGES / "ray/_private/accelerators/tpu.py")
        agreed = 0
        for version, topologies in ray["VALID_TPU_TOPOLOGY"].items():
            for topology in topologies:
                key = ray["infer_tpu_pod_type_from_topology"](topology, f"TPU-{version.upper()}")
                # It admits axes in any order, a v2 of 4x8 that no other source has, and v4 shapes past the whole pod.
                chips = ray["get_num_chips_from_topology"](topology)
                if not is_ascending(topology) or key == "v2-64" or (version == "v4" and chips > 4096):
                    self.assertRaises(tputopo.Error, tputopo.parse, key, topology=topology, dialect="ray")
                    continue
                pod = tputopo.parse(key, topology=topology, dialect="ray")
                theirs = (
                    ray["get_total_chips_from_accelerator_type"](key),
                    ray["get_num_tpu_visible_chips_per_host"](key),
                    key,
                )
                self.assertEqual((pod.chips, pod.chips_per_host, pod.name_in("ray")), theirs)
                self.assertEqual(tputopo.parse(key, dialect="ray").hosts, pod.hosts)
                agreed += 1
        self.assertGreater(agreed, 120)
        for pod, name in names_in("ray"):
            self.assertEqual(ray["get_total_chips_from_accelerator_type"](name), pod.chips)
