"""Input that is too large is refused with its limit, and awkward input below the limits is read."""

from support import Case


class Limits(Case):
    def test_size(self):
        with open(self.dir / "big", "wb") as file:
            file.truncate(64 * 2**20 + 1)
        self.refused("64 MiB", "check", "big")
        self.refused("64 MiB", "check", "/dev/zero")
        self.refused("64 MiB", "env", "v4-8", "--hosts-file", "/dev/zero")
        self.assertIn("0 checked", self.ok("check", "."))

    def test_counts(self):
        self.refused("250,000 statements", "check", self.write("Makefile", "TPU=v4-8\n" * 250_001))
        summaries = "".join(f"[libtpu] init: {n}\n" for n in range(50_001))
        self.refused("50,000 summaries", "check", "-", stdin=summaries)
        self.refused("2 million", "check", "-", stdin='{"snapshot_version":1,"chips":[' + "{}," * 2_000_000 + "{}]}")

    def test_nesting(self):
        self.assertEqual(self.report("[" * 256 + "]" * 256)["verdict"], "unknown")
        self.refused("256 levels", "check", "-", stdin="[" * 257 + "]" * 257)
        self.refused("256 levels", "check", "-", stdin="a: ${x}\nb: " + "[" * 10**6)
        chain = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(300))
        self.refused("256 levels", "check", "-", stdin=chain)

    def test_aliases(self):
        bomb = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(9))
        self.refused("million nodes", "check", "-", stdin=bomb)
        self.refused("anchor", "check", "-", stdin="a: &a [*a]")

    def test_job_limits(self):
        self.refused("253", "env", "v4-8", "--hosts", "a." * 127)
        self.refused("4096", "env", "v4-8", "--num-slices", "4097", "--host-pattern", "h{slice}", "--all")
        self.refused("65535", "env", "v4-8", "--profile", "pjrt", "--all", "--base-port", "65536")

    def test_stray_quotes_hide_nothing(self):
        self.assertEqual(self.codes("A=\"'\"'\n" * 100_000 + "B='\nTPU_WORKER_ID=-1\n"), {"worker-id"})
