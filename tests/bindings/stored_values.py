"""Values of every kind that can be pickled. Run under a release, it writes them to standard output."""

import pickle
import sys

import tputopo
from support import DATA

POD = {
    "TPU_ACCELERATOR_TYPE": "v4-16",
    "TPU_WORKER_HOSTNAMES": "a,b",
    "TPU_WORKER_ID": "1",
    "TPU_RUNTIME_METRICS_PORTS": "9000,9001,9002,9003",
    "MEGASCALE_NUM_SLICES": "2",
    "MEGASCALE_SLICE_ID": "1",
    "MEGASCALE_COORDINATOR_ADDRESS": "c",
}
NOTE = (
    "2,2,1 is reported to work on the four chips of one PCI root, and chips 0-3 and 4-7 not to form a mesh; "
    "name the chips of one root if the job stops at start-up"
)


def values():
    found = tputopo.detect_from(POD)
    own_slice = tputopo.make_plan("v4-16", hosts="a,b", num_slices=2, coordinator="c", slice_id=1, ports={"metrics": 1})
    return [
        tputopo.parse("v5p-256", twisted=True),
        tputopo.parse("v6e-8", chips_per_host=4),
        found,
        tputopo.make_plan(found),
        tputopo.make_plan(found).block(),
        own_slice,
        own_slice.block(1),
        tputopo.make_plan("v4-16", hosts="a,b", num_slices=2, coordinator="a").block(1, 0, 0),
        tputopo.make_plan("v4-16", hosts=["a", "b"], subslice="2x2x1", worker_map=[1, 0], extra_variables={"A": "1"}),
        tputopo.Note(code="weak-evidence", variable=None, message=NOTE),
        tputopo.make_mesh("v5p-128", {"data": -1, "tensor": 4}, dcn={"data": 2}, order="rings"),
        tputopo.make_mesh("v4-8", [4]).axes[0],
        tputopo.devices("v4-8")[1],
        tputopo.make_tiling("v5e-64", "4x4"),
        tputopo.read_hosts("a\nnull"),
        tputopo.check_cluster("v4-12"),
        tputopo.lightning_config("v6e-8"),
    ]


def values_of_format_3():
    finding = tputopo.Finding(
        "error", "host-count", 1, 14, "4 pods", "make it 8", (), (tputopo.Edit("a", 13, 14, "8"),)
    )
    report = tputopo.Report("a", "inconsistent", (finding,))
    change = tputopo.FileChange("a", b"parallelism: 4\n", b"parallelism: 8\n")
    chore = tputopo.Chore("warning", "a", 2, 1, "the zone stays")
    return [
        tputopo.Changes((change,), (chore,), tputopo.PathReport("inconsistent", (report,)), b"--- a/a\n"),
        tputopo.Diagnosis("w-0", "consistent", (), (), (DATA / "stored/snapshots-1.jsonl").read_text().splitlines()[0]),
    ]


if __name__ == "__main__":
    pickle.dump([*values(), *values_of_format_3()], sys.stdout.buffer)
