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
        self.assertEqual(self.verdicts(), {"a.yaml": "unknown", "b.sh": "inconsistent"})
        result = self.tputopo("check", ".")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stdout, r"(?s)note\[unreadable\].*not valid YAML.*1 file with only a mention of a TPU")
        self.assertIn("c.py: only mentions a TPU", self.tputopo("check", ".", "--verbose").stdout)

    def test_what_git_ignores_is_left_out(self):
        folders = ["out", "a/out", "a/b/c", "keep", ".github/workflows"]
        paths = [f"{folder}/{name}" for folder in [".", *folders] for name in ("x.sh", "y.sh", "#z.sh", "w w.sh")]
        for folder in folders:
            (self.dir / folder).mkdir(parents=True, exist_ok=True)
        for path in paths:
            self.write(path, BAD)
        self.succeed("git", "init", "-q")
        for outer, inner in [
            ("out/\n", ""),
            ("/out\n# x.sh\n", "b/**/y.sh\n"),
            ("*.sh\n!y.sh\n", "!x.sh \n"),
            ("a/**\n!a/b\n\\#z.sh\n", ""),
            ("**/c/[w-x]*\nx.sh/\n", "/out/y.sh\r\n"),
            ("*\n!*/\n!keep/?.sh\n", ""),
        ]:
            self.write(".gitignore", outer)
            self.write("a/.gitignore", inner)
            listed = self.succeed("git", "ls-files", "--others", "--exclude-standard", "*.sh").splitlines()
            self.assertCountEqual(self.verdicts(), listed, outer + inner)

    def test_what_git_ignores_from_above_the_named_folder(self):
        paths = ["a/b/x.sh", "a/b/y.sh", "a/b/z.sh", "a/b/out/w.sh"]
        for path in paths:
            self.write(path, BAD)
        self.succeed("git", "init", "-q")
        for path, text in [(".gitignore", "out/\n/a/b/x.sh\n"), (".git/info/exclude", "y.sh\n")]:
            self.write(path, text)
        ignored = self.succeed("git", "check-ignore", "--no-index", *paths).split()
        reports = json_lines(self.tputopo("check", "a/b", "--format", "json").stdout)
        self.assertCountEqual([report["file"] for report in reports], set(paths) - set(ignored))
        self.assertEqual(self.tputopo("check", "a/b/out").returncode, 1)

    def test_no_pattern_applies_to_what_git_tracks(self):
        tracked = ["env/deep/create.sh", "env/" + "n" * 200 + ".sh", "env/z.sh", "local.sh"]
        for number, options in enumerate([[], ["--object-format=sha256"], ["--separate-git-dir=../elsewhere"]]):
            for path in [*tracked, "env/untracked.sh", "env/other/untracked.sh"]:
                self.write(f"{number}/{path}", BAD)
            top = self.write(f"{number}/.gitignore", "env/\nlocal.sh\n").parent
            self.succeed("git", "init", "-q", *options, cwd=top)
            self.succeed("git", "add", "--force", *tracked[1:], cwd=top)
            self.succeed("git", "add", "--force", "--intent-to-add", tracked[0], cwd=top)
            for version in (3, 4):
                self.succeed("git", "update-index", "--index-version", version, cwd=top)
                for folder, start in [(top, "."), (self.dir, top.name)]:
                    reports = json_lines(self.tputopo("check", start, "--format", "json", cwd=folder).stdout)
                    self.assertCountEqual(
                        [folder / report["file"] for report in reports], [top / path for path in tracked]
                    )

    def test_other_folders_that_are_left_out(self):
        for folder in ("node_modules", "env", "old"):
            (self.dir / folder).mkdir()
            self.write(f"{folder}/a.sh", BAD)
        self.write("env/pyvenv.cfg", "")
        for pattern in ("old", "old/*.sh", "./old/", "a.*"):
            self.assertIn("3 paths left out", self.ok("check", ".", "--exclude", pattern))
        self.assertIn("nothing was checked", self.tputopo("check", ".", "--exclude", "old", "--strict").stderr)
        for named in ("old/a.sh", "env", "node_modules"):
            self.assertEqual(self.tputopo("check", named, "--exclude", "old").returncode, 1)

    def test_a_mention_is_nothing_to_strict(self):
        self.ok("check", "--strict", DATA / "cases" / "verdicts" / "tpu-only-mentioned")

    def test_a_verdict_says_what_it_rests_on(self):
        pool = "gcloud container node-pools create p --machine-type=ct6e-standard-4t --tpu-topology=4x4 --num-nodes=$N"
        self.write("a.sh", f"#!/bin/sh\n{pool}\n")
        rests_on = {"compared": ["topology", "machine-type"], "unknown": ["hosts"]}
        self.assertEqual(
            self.objects("check", ".")[0]["slices"], [{"name": "v6e-16", "topology": "4x4", "line": 2} | rests_on]
        )
        self.assertIn("1 file with something that is not known", self.ok("check", "."))
        line = "a.sh:2: v6e-16 (4x4); compared: topology, machine-type; not known: hosts\n"
        self.assertIn(line, self.ok("check", ".", "--verbose"))
        strict = self.tputopo("check", ".", "--strict")
        self.assertEqual((strict.returncode, line in strict.stdout), (1, True))

    def test_a_comment_covers_its_line_and_the_next(self):
        comment = "# tputopo: ignore=host-count,invalid-accelerator\n"
        for text, verdict in [
            (comment + BAD, "unknown"),
            (f"{BAD.strip()} {comment}", "unknown"),
            (f"{comment}\n{BAD}", "inconsistent"),
        ]:
            self.write("a.sh", text)
            self.assertEqual(self.verdicts(), {"a.sh": verdict})
