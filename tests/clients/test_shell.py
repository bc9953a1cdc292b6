"""The shell parser and evaluator, against the real bash."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from script_generator import Generator
from support import SHOW_SYNTAX

# The stand-ins. The evaluator does not see them, so to it they are programs like any other.
PRELUDE = r"""
gcloud() { printf '%s\1' "$@" >&3; printf '\2' >&3; }
coin() { ((RANDOM % 2)); }
fuel() { ((FUEL-- > 0)); }
FUEL=6 GIVEN=given
for script; do (RANDOM=${script//[^0-9]/}; source "$script") 3>&1 >/dev/null 2>&1; printf '\3'; done
"""
VALID = [
    "a=$(case x in x) echo ')';; esac)",
    "f() (exit); function g { :; }; function h() { :; } >/dev/null",
    'echo "${a:-"}"}" "${a%%(*}" "${a//\\"/}" ${#a[@]} ${!a} "${a:-it"\'"s}"',
    "[[ $a =~ ^(a|b)+[[:space:]]$ && ( -n $b || $c < d ) ]]",
    "cat <<-'A' <<B | wc\n\t$(\n\tA\n$a\nB",
    "a=$(cat <<E\nit's\nE\n)",
    "for ((i = 0; i < 2; i++)); do :; done; for a; do :; done; select a in b; do :; done",
    "((a = (1 + 2) * 3)); ((echo a); (echo b)); echo $((echo a); (echo b))",
    "diff <(a) >(b) 2>&1 <&- &>/dev/null |& c & ! time d",
    "declare -A m=([a]=1 # one\n ['b c']=2); m[a+1]+=x",
    "case $a in (a | b) ;; c) : ;& d) : ;;& *) esac",
    "echo done fi { } a#b \\\n c # it's",
    "if a; then b; elif c; then d; else e; fi < f; until a; do b; done",
    "echo `echo \\`a\\`` $'it\\'s' $\"a\" $",
]
INVALID = [
    "echo 'a",
    'echo "a',
    "echo $(a",
    "echo ${a",
    "echo `a",
    "if a; then b",
    "if a; then fi",
    "for a in b; do c",
    "case a in b) c",
    "{ a }",
    "(a",
    "a)",
    "a &&",
    "a | | b",
    "a >",
    "a (b)",
    "f() a",
    "a=(b",
    "[[ a",
    "done",
    "; a",
]


def agrees(ours, real):
    """A word that is not known may also be none or several, so only those before it and after it have a place."""
    if None not in ours:
        return ours == real
    return all(word in (None, other) for word, other in zip(ours[:4], real[:4], strict=True))


class Shell(unittest.TestCase):
    def read(self, scripts):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder, self.names = folder.name, [f"./{index}.sh" for index in range(len(scripts))]
        for name, script in zip(self.names, scripts, strict=True):
            Path(self.folder, name).write_text(script)
        return [json.loads(line) for line in self.output(SHOW_SYNTAX, *self.names).splitlines()]

    def output(self, *command):
        return subprocess.check_output(command, cwd=self.folder, env={"PATH": os.environ["PATH"]}, text=True, stdin=-3)

    def compare(self, count, straight):
        """The share of bash's words that we know."""
        scripts = [Generator(seed, straight).script() for seed in range(count)]
        readings = self.read(scripts)
        runs = self.output("bash", "-c", PRELUDE, "bash", *self.names).split("\3")[:-1]
        known = words = 0
        for script, reading, run in zip(scripts, readings, runs, strict=True):
            self.assertEqual(reading["faults"], [], script)
            visits = [command[1:] for command in reading["items"] if command[0] == "gcloud"]
            for call in run.split("\2")[:-1]:
                real = call.split("\1")[:-1]
                # A tag is unknown after `eval`, and then some visit with no tag must agree.
                ours = [visit for visit in visits if visit[0] == real[0]]
                ours = ours or [visit for visit in visits if visit[0] is None and agrees(visit, real)][:1]
                self.assertTrue(ours and all(agrees(visit, real) for visit in ours), f"{ours} {real}\n{script}")
                known += sum(word is not None for word in ours[0][1:])
                words += len(ours[0]) - 1
        print(f"{count} scripts: {known} of {words} words are known")
        return known / words

    def test_straight_scripts_are_known(self):
        self.assertGreater(self.compare(600, straight=True), 0.95)

    def test_no_known_value_differs_from_bashs(self):
        # Most values here do depend on a branch or on `eval`. The floor keeps "all unknown" from passing.
        self.assertGreater(self.compare(1800, straight=False), 0.2)

    def test_it_accepts_what_bash_does(self):
        scripts = VALID + INVALID
        for script, reading in zip(scripts, self.read(scripts), strict=True):
            real = subprocess.run(["bash", "-n", "-c", script], capture_output=True, check=False)
            self.assertEqual(real.returncode == 0, script in VALID, script)
            self.assertEqual(reading["faults"] == [], script in VALID, f"{script} {reading}")
