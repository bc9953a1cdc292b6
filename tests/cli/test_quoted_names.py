"""Every command, option and profile that a message quotes exists."""

import re

from support import ROOT, Case

LITERAL = r'"(?:[^"\\\n]|\\.)*"'
# These read or write the command lines of other programs.
OF_OTHERS = ("toolkit/check/read/", "toolkit/syntax/", "toolkit/logs/read_", "cli/commands/completion")
# The options of docker and gcloud that advice names.
FOREIGN = "--privileged --device --network --ulimit --accelerator-type --type --max-nodes --output-directory"


def messages():
    """Each string of the C++ with a blank in it. The pieces of one that goes over several lines are joined."""
    for folder in ("include", "toolkit", "cli", "bindings"):
        for path in (ROOT / folder).rglob("*.[ch]pp"):
            name = str(path.relative_to(ROOT))
            tokens = rf"""R"sh\(.*?\)sh"|//[^\n]*|'(?:[^'\\]|\\.)'|({LITERAL}(?:\s*{LITERAL})*)"""
            for run in re.findall(tokens, path.read_text(), re.DOTALL):
                text = "".join(piece[1:-1] for piece in re.findall(LITERAL, run))
                if " " in text and not name.startswith(OF_OTHERS):
                    yield name, text


class QuotedNames(Case):
    def test_they_exist(self):
        commands = re.findall(r"^  ((?:config )?[a-z-]+)  ", self.ok("--help"), re.MULTILINE)
        helps = {command: self.ok(*command.split(), "--help") for command in commands}
        options = {command: set(re.findall(r"^  (--[a-z-]+)", text, re.MULTILINE)) for command, text in helps.items()}
        known = {"--help", "--version", "--notices", *FOREIGN.split()}.union(*options.values())
        wrong, quoted = [], 0
        for name, text in messages():
            for line in re.findall(r"`tputopo ([a-z][^`]*)", text):
                quoted += 1
                command = next((one for one in commands if f"{line} ".startswith(f"{one} ")), None)
                if command is None and line.strip() != "config":
                    wrong.append((name, line))
                own = re.findall(r"--[a-z-]+", line.split(" -- ")[0])
                wrong += [(name, flag) for flag in own if flag not in {"--help", *options.get(command, ())}]
            for profile in re.findall(r"--profile[ =]([a-z-]+)", text):
                if "--profile cannot be" in self.tputopo("env", "v4-8", "--profile", profile).stderr:
                    wrong.append((name, profile))
            if not name.startswith("toolkit/config/") or not re.search(r"^ ?--|\\n|=", text):
                wrong += [(name, flag) for flag in re.findall(r"(?<![\w-])--[a-z][\w-]*", text) if flag not in known]
        self.assertEqual(wrong, [])
        self.assertGreater(quoted, 20)
        self.assertIn("--profile cannot be", self.tputopo("env", "v4-8", "--profile", "isolated").stderr)
