"""Where fenced blocks start and end, against cmark, CommonMark's own parser."""

import json
import random
import xml.etree.ElementTree as ET

from support import SHOW_SYNTAX, Case

CONTAINERS = [
    ("", ""),
    ("> ", "> "),
    ("- ", "  "),
    ("1. ", "   "),
    ("10)  ", "     "),
    ("> - ", ">   "),
    ("* > ", "  > "),
]
LINES = ["ls", "  indented", "", "``", "~~~", "```", "``` x", "    ```", "> a", "- a", "<!--", "-->"]


def document(seed):
    chance = random.Random(seed)
    lines = []
    for _ in range(4):
        first, later = chance.choice(CONTAINERS)
        fence, indent = chance.choice(["````", "~~~~"]), " " * chance.randrange(3) * (not first)
        block = [
            indent + fence + "sh",
            *chance.choices(LINES, k=3),
            chance.choice([fence, fence + fence[0], "  " + fence]),
        ]
        # A container that ends also ends the block in it.
        block = block[: chance.choice([3, 5, 5]) if first else 5]
        block = chance.choice([[], ["Run:"], ["<!--", fence, "-->"]]) + block
        lines += [(later if index else first) + line for index, line in enumerate(block)] + ["# Next", ""]
    return "\n".join(lines)


class Markdown(Case):
    def test_the_blocks_are_cmarks(self):
        paths = [self.write(f"{seed}.md", document(seed)) for seed in range(500)]
        for path, line in zip(paths, self.succeed(SHOW_SYNTAX, *paths).splitlines(), strict=True):
            blocks = ET.fromstring(self.succeed("cmark", "--to", "xml", path)).findall(".//{*}code_block[@info]")
            self.assertEqual(json.loads(line)["items"], [block.text or "" for block in blocks], path.read_text())
