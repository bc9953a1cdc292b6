"""All that `check` says of each case, held to a stored copy. TPUTOPO_REWRITE_PINS=1 stores what it says now."""

import os
import re

from support import DATA, json_lines


def places(output):
    """A line for each verdict and each finding in the JSON of `check`."""
    return [re.sub(r" edits .*", "", line) for line in places_and_edits(output)]


def places_and_edits(output):
    lines = []
    for report in json_lines(output):
        lines.append(f"{report['file']}: {report['verdict']}")
        for found in report["findings"]:
            edits = " ".join(f"{e['file']}[{e['begin']}:{e['end']}]={e['text']}" for e in found["edits"])
            place = f"  {found['line']}:{found['column']} {found['severity']} {found['code']}"
            lines.append(f"{place} edits {edits}" if edits else place)
    return lines


def assert_pinned(test, name, lines):
    path = DATA / "pinned" / f"{name}.txt"
    if os.environ.get("TPUTOPO_REWRITE_PINS"):
        path.write_text("".join(f"{line}\n" for line in lines))
    test.assertEqual(lines, path.read_text().splitlines(), "if that is meant, run with TPUTOPO_REWRITE_PINS=1")
