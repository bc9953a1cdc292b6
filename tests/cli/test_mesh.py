"""Meshes: JAX's own results, the ring model, and what a data loader needs."""

import hashlib
import json
from xml.etree import ElementTree

from support import DATA, Case

ERRORS = {
    "needs_split": "allow_split_physical_axes",
    "device_count": "multiply to",
    "slice_count": "DCN axes multiply",
    "contiguous_topology": "no contiguous submeshes",
    "contiguous_shape": "only for the shape",
}
# Longest hop and link load of each axis: in JAX's order, and after a search by a separate program.
COSTS = [
    ("v4-8", "4", "2/2", "1/1"),
    ("v6e-8", "8", "2/2", "1/1"),
    ("v5e-64", "64", "14/2", "1/1"),
    ("v5p-64", "32", "7/2", "1/1"),
    ("v5p-128", "64", "3/1", "1/1"),
    ("v5p-128", "16,4", "2/1 1/1", "1/1 1/1"),
    ("v5p-128", "8,8", "3/1 2/2", "2/1 1/1"),
    ("v5p-1024", "4,16,8", "2/2 2/2 1/1", "2/2 1/1 1/1"),
    ("v6e-16", "4,4", "3/2 3/2", "2/2 2/2"),
    ("v5e-64", "8,8", "7/2 7/2", "2/2 2/2"),
    ("v6e-128", "16,8", "1/1 7/2", "1/1 2/2"),
    ("v6e-256", "16,16", "1/1 1/1", "1/1 1/1"),
    ("v6e-256", "64,4", "5/4 3/2", "4/4 2/2"),
    ("v6e-256", "32,8", "9/4 7/2", "8/4 2/2"),
    ("tpu7x-128", "16,8", "2/2 1/1", "1/2 1/1"),
]


def commas(numbers):
    return ",".join(map(str, numbers))


class Meshes(Case):
    def test_every_mesh_that_jax_made(self):
        self.hold_to("meshes.jsonl", "jax")

    def test_the_order_of_the_earlier_jax_and_a_note_where_it_differs(self):
        self.hold_to("meshes-jax-0.10.jsonl", "jax-0.10")
        for order in ("jax", "jax-0.10"):
            self.assertIn("JAX 0.11.1", self.tputopo("mesh", "tpu7x-64", "8,8", "--order", order).stderr)
            self.assertEqual(self.tputopo("mesh", "tpu7x-64", "64", "--order", order).stderr, "")

    def hold_to(self, name, order):
        for row in map(json.loads, (DATA / name).read_text().splitlines()):
            arguments = ["mesh", row["slice"], commas(row["ici"]), "--topology", row["topology"], "--order", order]
            arguments += ["--dcn", commas(row["dcn"]), "--num-slices", row["num_slices"]] if row["dcn"] else []
            arguments += ["--allow-split"] * row["allow_split_physical_axes"] + ["--contiguous"] * row[
                "contiguous_submeshes"
            ]
            if "error" in row:
                self.refused(ERRORS[row["error"]], *arguments)
                continue
            mesh = self.objects(*arguments)[0]
            ids = [list(pair) for pair in zip(mesh["slices"], mesh["ids"])] if row["dcn"] else mesh["ids"]
            flat = sum(ids, []) if row["dcn"] else ids
            found = ids if "ids" in row else hashlib.sha256(commas(flat).encode()).hexdigest()
            self.assertEqual(found, row.get("ids", row.get("sha256")), arguments)

    def test_hops_and_loads(self):
        for name, axes, own, best in COSTS:
            jax, rings = (
                self.objects("mesh", name, axes, "--allow-split", "--order", order)[0] for order in ("jax", "rings")
            )
            self.assertEqual(" ".join(f"{a['longest_hop']}/{a['link_load']}" for a in jax["axes"]), own, (name, axes))
            for axis, bound in zip(rings["axes"], best.split()):
                hop, load = map(int, bound.split("/"))
                self.assertTrue(axis["longest_hop"] <= hop and axis["link_load"] <= load, (name, axes, axis))

    def test_names_and_slices(self):
        mesh = self.objects("mesh", "v5p-128", "data=-1,tensor=4", "--dcn", "data=2")[0]
        self.assertEqual((mesh["shape"], mesh["slices"]), ([32, 4], [0] * 64 + [1] * 64))
        self.assertEqual(
            mesh["axes"][1],
            {"name": "tensor", "ici": 4, "dcn": 1, "physical": [4, 1, 1, 1], "longest_hop": 1, "link_load": 1},
        )
        self.assertEqual(self.objects("mesh", "v5p-128", "-1,4")[0]["shape"], [16, 4])
        self.assertIsNone(self.objects("mesh", "v6e-8", "8")[0]["axes"][0]["physical"])

    def test_errors_teach(self):
        self.refused("32 devices of v4-64; that counts its TensorCores", "mesh", "v4-64", "8,8")
        self.refused("counts its chips", "mesh", "tpu7x-128", "64")
        self.refused("try fsdp=16,tensor=16", "mesh", "v6e-256", "fsdp=32,tensor=8")
        for words, axes in [
            ("only one", "-1,-1"),
            ("stands twice", "a=2,a=2"),
            ("not an axis", "a=x"),
            ("1 to 16", "1," * 16 + "4"),
        ]:
            self.refused(words, "mesh", "v4-8", axes)

    def test_text_for_a_person(self):
        text = self.ok("mesh", "v6e-128", "fsdp=16,tensor=8")
        self.assertRegex(text, r"fsdp +16 +y +closed +1 +1\ntensor +8 +x +open +7 +2\n")
        self.assertIn("--order rings gives axis tensor hop 2", text)
        self.assertIn("not a measurement", text)

    def test_shards(self):
        self.assertEqual(self.objects("mesh", "v5p-128", "d=16,t=4", "--batch", "d")[0]["shards"][:2], [[0, 4]] * 2)
        self.assertEqual(self.objects("mesh", "v6e-256", "16,16", "--batch", "0")[0]["shards"][:8], [[0, 1]] * 8)
        self.refused("choose from d, t", "mesh", "v5p-128", "d=16,t=4", "--batch", "x")

    def test_a_picture_gives_each_group_a_colour(self):
        svg = ElementTree.fromstring(self.ok("draw", "v6e-16", "--mesh", "a=4,b=4", "--format", "svg"))
        chips = [rect.get("fill") for rect in svg.iter("{http://www.w3.org/2000/svg}rect") if rect.get("width") == "28"]
        self.assertEqual(sorted(map(chips.count, set(chips))), [4, 4, 4, 4])
