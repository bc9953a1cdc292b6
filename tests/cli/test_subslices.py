"""Several jobs on one slice, and the options for schedulers."""

from support import DATA, Case, hosts

V4_64 = ["v4-64", "--host-pattern", "w{worker}", "--subslice", "2x2x2"]
MAP = DATA / "captures" / "v4-64.worker-map.txt"


class Subslices(Case):
    def test_tiles_follow_positions_not_worker_ids(self):
        # Workers 0 to 7 are processes 3,5,1,2,0,6,7,4 of a 1x2x4 grid of hosts, so a tile is processes {0,2}, {1,3}...
        blocks = self.objects("env", *V4_64, "--worker-map", MAP, "--all")
        seen = [
            (b["worker"], b["subslice"], b["env"]["TPU_WORKER_HOSTNAMES"], b["env"]["TPU_WORKER_ID"]) for b in blocks
        ]
        self.assertEqual(
            seen[:5],
            [
                (0, 1, "w2,w0", "1"),
                (1, 3, "w1,w6", "0"),
                (2, 1, "w2,w0", "0"),
                (3, 0, "w4,w3", "1"),
                (4, 0, "w4,w3", "0"),
            ],
        )
        self.assertEqual(blocks[0]["env"], self.objects("env", "v4-16", "--hosts", "w2,w0", "--worker", "1")[0]["env"])
        self.assertIn("MEGASCALE_NUM_SLICES", blocks[0]["unset"])
        self.ok("check", "--together", "-", stdin=self.ok("env", *V4_64, "--worker-map", MAP, "--all"))

    def test_exec_names_the_subslice(self):
        show = ["--", "printenv", "TPUTOPO_SUBSLICE", "MASTER_ADDR"]
        job = [
            *V4_64,
            "--worker-map",
            MAP,
            "--profile",
            "pjrt",
            "--master-port",
            "1",
            "--worker",
            "6",
            "--local-rank",
            "0",
        ]
        self.assertEqual(self.ok("exec", *job, *show), "3\nw1\n")

    def test_maps(self):
        self.refused("process_index=%d", "env", *V4_64, "--all")
        lines = MAP.read_text().splitlines()
        noisy = "SSH: connecting with --worker=9\r\n" + "".join(
            f"[x] {' '.join(line.split()[::-1])}, ok\r\n" for line in lines[::-1]
        )
        self.assertEqual(
            *(
                self.ok("env", *V4_64, "--worker-map", "-", "--all", stdin=text)
                for text in (noisy.encode("utf-16"), MAP.read_text())
            )
        )
        for words, text in [
            ("worker 0", lines[1:]),
            ("7", lines[:7]),
            ("process index 3", [*lines[:7], "worker=7 process_index=3"]),
            ("no line", []),
        ]:
            self.refused(words, "env", *V4_64, "--worker-map", "-", "--all", stdin="\n".join(text))
        self.refused("choose from 2x2, 2x4, 4x4", "env", "v5e-64", "--hosts", hosts(16), "--subslice", "3x3", "--all")
        self.refused("--subslice", "env", "v5e-64", "--profile", "split", "--chips-per-job", "16", "--all")

    def test_draw(self):
        self.assertIn("t1.w0", self.ok("draw", "v4-64", "--subslice", "2x2x2", "--worker-map", MAP))
        self.assertIn("t3.p15", self.ok("draw", "v5e-64", "--subslice", "4x4"))


class Schedulers(Case):
    def test_a_coordinator_gives_the_blocks_of_the_whole_list(self):
        job = ["env", "v4-16", "--num-slices", "2", "--slice-id", "1", "--worker", "1"]
        self.assertEqual(self.ok(*job, "--hosts", "c,d", "--coordinator", "a"), self.ok(*job, "--hosts", "a,b,c,d"))
        first = ("env", "v4-16", "--num-slices", "2", "--slice-id", "0", "--worker", "0", "--hosts", "a,b")
        self.assertIn("MEGASCALE_COORDINATOR_ADDRESS=a", self.ok(*first, "--coordinator", "a"))
        self.refused("worker 1 of slice 0", *first, "--coordinator", "b")
        self.refused("--slice-id", "env", "v4-16", "--hosts", "c,d", "--coordinator", "a", "--all")

    def test_chips_and_unset(self):
        block = self.objects(
            "env", "v6e-8", "--profile", "split", "--chips", "1,2,3,4", "--unset", "TPU_SKIP_MDS_QUERY"
        )[0]
        self.assertEqual(
            (block["env"]["TPU_VISIBLE_CHIPS"], block["env"]["TPU_CHIPS_PER_HOST_BOUNDS"]), ("1,2,3,4", "2,2,1")
        )
        self.assertEqual(("TPU_SKIP_MDS_QUERY" in block["env"], "TPU_SKIP_MDS_QUERY" in block["unset"]), (False, True))
