"""`check` on a folder."""

from support import DATA, Case, json_lines

GOOD = (DATA / "cases" / "kinds" / "ici-product-fixed.yaml").read_text()
BAD = "gcloud compute tpus tpu-vm create t --accelerator-type=v4-12\n"


class Folders(Case):
    def verdicts(self):
        return {
            report["file"]: report["verdict"]
            for report in json_lines(self.tputopo("check", ".", "--format", "json").stdout)
        }

    def test_what_is_skipped_counts_for_nothing(self):
        for folder in ("jobs", ".git"):
            (self.dir / folder).mkdir()
        self.write("jobs/train.yaml", GOOD)
        self.write(".git/hook.sh", BAD)
        self.write("model.bin", b"\0\1tpu" + BAD.encode())
        self.write("notes.md", "The output of v4-2026 is on TPUs.\n")
        self.write("broken.yaml", "a: b: c\n")
        (self.dir / "loop").symlink_to(self.dir)
        (self.dir / "dangling").symlink_to("absent")
        self.assertEqual(self.verdicts(), {"jobs/train.yaml": "consistent"})
        self.ok("check", "--strict", ".")

    def test_a_broken_file_is_unknown_with_a_note(self):
        self.write("a.yaml", "google.com/tpu: b: c\n")
        self.write("b.sh", BAD.encode("utf-16"))
        self.write("c.py", "SLICE = 'v4-8'\n")
        self.assertEqual(self.verdicts(), {"a.yaml": "unknown", "b.sh": "inconsistent", "c.py": "unknown"})
        result = self.tputopo("check", ".")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stdout, r"(?s)note\[unreadable\].*not valid YAML.*note\[incomplete\].*source code")

    def test_a_comment_covers_its_line_and_the_next(self):
        comment = "# tputopo: ignore=host-count,invalid-accelerator\n"
        for text, verdict in [
            (comment + BAD, "unknown"),
            (f"{BAD.strip()} {comment}", "unknown"),
            (f"{comment}\n{BAD}", "inconsistent"),
        ]:
            self.write("a.sh", text)
            self.assertEqual(self.verdicts(), {"a.sh": verdict})
