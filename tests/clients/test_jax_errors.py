"""The errors of JAX that the check explains, as the installed releases word them."""

import fence
from support import CLEAN, Case, run

START = """
import jax, numpy as np
from jax.experimental import mesh_utils
from jax.sharding import AxisType, Mesh, NamedSharding, PartitionSpec as P
def put(kind):
    mesh = jax.make_mesh((8,), ("d",), axis_types=(kind,))
    jax.device_put(np.ones((12, 4)), NamedSharding(mesh, P("d")))
"""
ON_CPUS = {"JAX_PLATFORMS": "cpu", "XLA_FLAGS": "--xla_force_host_platform_device_count=8"}
# JAX finds a chip by its PCI id.
WITH_A_CHIP = """
from jax._src import hardware_utils as h
h.num_available_tpu_chips_and_device_id = lambda: (4, h.TpuVersion.v6e)
"""
ASKS_THE_PLATFORM = "from jax._src.clusters.cloud_tpu_cluster import get_metadata; get_metadata('tpu-env')"


class JaxErrors(Case):
    def explained(self, program, variables, python=fence.NEWEST):
        log = run(python, self.write("train.py", START + program), env=CLEAN | variables).stderr
        findings = self.report(log, "--accelerator", "v6e-8")["findings"]
        return " ".join(
            f"{found['message']} {found['fix']}" for found in findings if found["code"] == "startup-error"
        ), log

    def test_each_is_explained(self):
        hybrid = "mesh_utils.create_hybrid_device_mesh((8,), (2,), process_is_granule=True)"
        for python in (fence.NEWEST, fence.OLDEST):
            for program, variables, answer in [
                ("put(AxisType.Auto)", ON_CPUS, "8 and 16"),
                ("put(AxisType.Explicit)", ON_CPUS, "8 and 16"),
                ("jax.make_mesh((4, 4), 'ab')", ON_CPUS, r"\(2, 4\) or \(4, 2\)"),
                ("mesh_utils.create_device_mesh((4, 4))", ON_CPUS, r"\(2, 4\) or \(4, 2\)"),
                (hybrid, ON_CPUS, r"makes 2 and there (is|are) 1 slice"),
                ("jax.make_mesh((2, 4), 'ab')", {"JAX_PLATFORMS": "cpu"}, "runs on the CPU"),
            ]:
                with self.subTest(program, python=python):
                    said, log = self.explained(program, variables, python)
                    self.assertRegex(said, answer, log)

    def test_a_metadata_server_that_does_not_answer(self):
        said, log = self.explained(ASKS_THE_PLATFORM, {"GCE_METADATA_IP": "127.0.0.1:9"})
        self.assertIn("--no-metadata", said, log)

    def test_the_fall_back_to_the_cpu(self):
        program = WITH_A_CHIP + "jax._src.xla_bridge._backend_factories.pop('tpu', None); jax.devices()"
        said, log = self.explained(program, {})
        self.assertIn("found no TPU that it can use", said, log)
