"""Names that one part of tputopo writes and another must read, and names that it must not lose."""

import json

from support import DATA, Case


class Names(Case):
    def test_gke_keys_of_the_lookup_table_are_spellings(self):
        table = json.loads(self.ok("list", "--format", "lookup"))
        for key, hosts in [("ct6e-standard-4t:2x4", 2), ("ct6e-standard-8t:2x4", 1), ("tpu-v5-lite-podslice:2x4", 1)]:
            found = self.objects("describe", key.upper())[0]
            self.assertEqual((found, found["hosts"]), (table["slices"][table["names"][key]], hosts))
        self.refused("is not for 4x4", "describe", "tpu-v5-lite-device:4x4")
        self.refused("its own shape", "describe", "tpu-v6e-slice:4x4", "--topology", "8x8")

    def test_product_names_are_refused_with_the_name_that_is_meant(self):
        for name, meant in [
            ("trillium-16", "write v6e-16"),
            ("Ironwood-128", "write tpu7x-128"),
            ("tpu-trillium-4x4", "write v6e-4x4"),
            ("ironwood-12", "write tpu7x in its place"),
        ]:
            self.refused(meant, "describe", name)
        self.refused("v6e", "list", "trillium")

    def test_a_name_pasted_from_a_page_is_refused_with_the_cause(self):
        for name in ("v4-8\u00a0", "\u200bv4-8", "v4\u20138", "v4\u20118", "v4-2\u00d72\u00d71"):
            self.refused("outside ASCII", "describe", name)

    def test_a_suffix_reaches_gcloud_and_pathways(self):
        for suffix in ("_untwisted", "_twisted"):
            for slice in ([f"v5p-4x4x8{suffix}"], ["v5p-256", "--topology", f"4x4x8{suffix}"]):
                self.assertIn(f"--type=v5p --topology=4x4x8{suffix} ", self.ok("config", "gcloud", *slice))
                self.assertEqual(self.objects("describe", *slice)[0]["pathways_name"], f"tpuv5:4x4x8{suffix}")
        self.assertIn("--accelerator-type=v5p-256", self.ok("config", "gcloud", "v5p-4x4x8"))
        self.refused("rules a twist out", "describe", "v5p-4x4x8_twisted", "--topology", "4x4x8_untwisted")

    def test_the_bounds_of_a_job_are_held_to_every_axis_of_the_host(self):
        for slice, bounds, fits in [
            ("v6e-8", "4,1,1", False),
            ("v6e-8", "1,4,1", True),
            ("v6e-8", "1,1,2", False),
            ("v4-8", "1,4,1", False),
            ("v4-8", "2,1,1", True),
        ]:
            planned = self.tputopo("env", slice, "--profile", "split", "--job-bounds", bounds, "--all")
            dump = f"TPU_ACCELERATOR_TYPE={slice}\nTPU_PROCESS_BOUNDS=1,1,1\nTPU_CHIPS_PER_PROCESS_BOUNDS={bounds}\n"
            self.assertEqual((planned.returncode == 0, self.codes(dump) == set()), (fits, fits), (slice, bounds))

    def test_the_host_bounds_of_a_pathways_capture(self):
        self.assertIn("1 consistent", self.ok("check", DATA / "captures" / "tpu7x-512.pathways.env.txt"))

    def test_a_dialect(self):
        for dialect, name, spelling in [
            ("xpk", "v6e-2x4", "ct6e-standard-4t:2x4"),
            ("xpk", "v4-768", "v4-4x4x24"),
            ("axlearn", "v6e-8-1", "v6e-8"),
            ("axlearn", "7x-128", "tpu7x-128"),
            ("pathways", "tpuv5:4x4x8_untwisted", "v5p-4x4x8_untwisted"),
            ("gcluster", "v5p-128", "v5p-256"),
            ("gcluster", "v4-8", "v4-8"),
            ("gcluster", "tpu7x-32 --topology 2x4x4", "tpu7x-64"),
            ("skypilot-kubernetes", "tpu-v5p-4", "v5p-8"),
            ("skypilot-kubernetes", "tpu-v5-lite-podslice:8", "v5litepod-8"),
        ]:
            self.assertEqual(self.objects("describe", *name.split(), "--dialect", dialect)[0]["spelling"], spelling)
        for dialect, name, words in [
            ("xpk", "v7x-8", "its name for that slice is tpu7x-8"),
            ("xpk", "v5litepod-4", "xpk has no 'v5litepod-4'"),
            ("xpk", "v3-8", "knows no v3"),
            ("maxtext", "v5litepod-8", "is v5e-8"),
            ("pathways", "v5p-8", "is tpuv5:2x2x1"),
            ("gcluster", "tpu7x-32", "give the topology too"),
            ("gcluster", "v5p-12", "counts chips"),
            ("xkp", "v4-8", "choose from xpk"),
        ]:
            self.refused(words, "describe", name, "--dialect", dialect)
        self.assertEqual(self.ok("hosts", "v6e-8", "--dialect", "xpk", "--hosts", "a,b"), "a\nb\n")
        self.ok("check", "--accelerator", "v5p-16", "--dialect", "gcluster", "--host-count", "4")

    def test_a_machine_type_lists_only_its_slices(self):
        for machine, names in [
            ("ct6e-standard-8t", ["v6e-8"]),
            ("ct3-hightpu-4t", ["v3-8"]),
            ("ct5l-hightpu-4t", ["v5litepod-4"]),
        ]:
            self.assertEqual([row["name"] for row in self.objects("list", machine)], names)
        self.assertEqual(
            {row["machine_type"] for row in self.objects("list", "ct6e-standard-4t", "--shapes")}, {"ct6e-standard-4t"}
        )
        self.assertEqual(len(self.objects("list", "ct6e-standard-4t")), 7)
