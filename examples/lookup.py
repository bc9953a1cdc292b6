"""Prints the smallest slice of each generation that has enough memory for a model.

python3 lookup.py 2000
"""

import sys

import tputopo


def main(hbm_gib: str) -> None:
    for generation in tputopo.generations:
        try:
            found = tputopo.smallest_slice(generation, hbm_gib=int(hbm_gib))
        except tputopo.Error as error:
            print(error)
        else:
            print(f"{found}: {found.topology}, {found.hosts} hosts of {found.devices_per_host} devices")


if __name__ == "__main__":
    main(*sys.argv[1:])
