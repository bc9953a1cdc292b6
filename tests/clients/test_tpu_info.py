"""The real tpu-info and the doctor, on the same hosts."""

import json
import os
import subprocess
import sys

import fence  # noqa: F401
import jsonschema
from fake_host import CAPTURES, FakeHost
from support import CLEAN, ROOT, Case

# tpu-info has no option for another root, so the host's folders take the place of the real ones.
AS_THAT_HOST = 'mount --bind "$0/sys" /sys; mount --bind "$0/dev" /dev; exec "$@"'
HOLD = "import sys; node = open(sys.argv[1]); print(flush=True); input()"
ASK = """
import json, tpu_info.device as device
kind, count = device.get_local_chips()
print(json.dumps([kind.value.name, count, len(device.get_chips()), device.get_chip_owners()]))
"""


class TpuInfo(Case):
    def test_we_agree_on_chips_and_holders(self):
        schema = json.loads((ROOT / "schemas/host.schema.json").read_text()) | {"additionalProperties": False}
        for capture in CAPTURES:
            host = FakeHost(self.dir / capture, capture)
            host.use_real("proc")
            host.write("dev/null", "")
            inside = ["unshare", "--mount", "sh", "-ec", AS_THAT_HOST, host.root]
            node = list(host.nodes.values())[-1]
            streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": CLEAN}
            with subprocess.Popen([*inside, sys.executable, "-c", HOLD, node], **streams) as holder:
                holder.stdout.readline()
                theirs = json.loads(self.succeed(*inside, f"{os.environ['TPUTOPO_TPU_INFO']}/bin/python", "-c", ASK))
                printed = self.tputopo("doctor", "--root", host.root, "--format", "json").stdout
                holder.communicate(b"\n")
            ours = json.loads(printed)["host"]
            jsonschema.validate(ours, schema)
            functions = [function for chip in ours["chips"] for function in chip["functions"]]
            holders = {one["node"]: held["pid"] for one in functions for held in one["holders"] or []}
            self.assertEqual(holders, {node: holder.pid})
            name = ours["generation"].removeprefix("tpu")
            # It joins functions into chips only where they have vfio groups.
            chips = len(ours["chips"]) if "vfio" in node else 0
            self.assertEqual([name, len(functions), chips, holders], theirs)
