"""Looks a slice up with no tputopo at run time.

Vendor the table once, and again when you upgrade:  tputopo list --format json > slices.jsonl
Usage: lookup.py slices.jsonl NAME
"""

import json
import sys
from pathlib import Path
from typing import TypedDict


class Slice(TypedDict):
    """The keys that this program reads; schemas/slice.schema.json has them all."""

    name: str
    generation: str
    topology: str
    cores: int
    hosts: int
    devices_per_host: int


def load(table: Path) -> dict[str, Slice]:
    """Indexes each slice by the platform's name (v5litepod-16) and by its short one (v5e-16)."""
    slices: list[Slice] = [json.loads(line) for line in table.read_text(encoding="utf-8").splitlines()]
    return {name: row for row in slices for name in (row["name"], f"{row['generation']}-{row['cores']}")}


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    found = load(Path(sys.argv[1])).get(sys.argv[2].lower())
    if found is None:
        sys.exit(f"{sys.argv[2]} is not in {sys.argv[1]}; the number in a name counts TensorCores")
    print(f"{found['name']}: {found['topology']}, {found['hosts']} hosts of {found['devices_per_host']} devices")


if __name__ == "__main__":
    main()
