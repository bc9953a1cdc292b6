"""Seeded random meshes, beside those of JAX 0.10. tests/bindings holds them to the newest."""

import json
import math
import random
from pathlib import Path

from fence import CLIENTS
from support import Case, json_lines


def factorise(number, rank, generator):
    sizes = [1] * rank
    for prime in range(2, number + 1):
        while number % prime == 0:
            sizes[generator.randrange(rank)] *= prime
            number //= prime
    return sizes


def has_large_prime(number):
    """JAX 0.10 and 0.11 factor such a number wrongly when they split."""
    primes = [p for p in range(2, number + 1) if number % p == 0 and all(p % q for q in range(2, p))]
    return bool(primes) and number != primes[-1] and primes[-1] > math.isqrt(number) + 1


class Meshes(Case):
    def test_random_meshes(self):
        generator = random.Random(12)
        slices = [row for row in self.objects("list", "--shapes") if row["devices"] <= 1024 and not row["twisted"]]
        # Those releases miss the fixed order of a v5p 2x2x2 under the kind that the runtime reports.
        kinds = {"TPU v5": "TPU v5p"}
        cases, ours = [], []
        while len(cases) < 500:
            row = generator.choice(slices)
            rank, count = generator.randint(1, 5), generator.choice([1, 1, 1, 2, 6])
            ici, dcn = factorise(row["devices"], rank, generator), factorise(count, rank, generator)
            split = generator.random() < 0.6
            parts = [n for side in row["chip_bounds"] for n in range(1, side + 1) if side % n == 0]
            if split and any(map(has_large_prime, ici + parts)):
                continue
            shape = [row["name"], "--topology", row["topology"], "--chips-per-host", row["chips_per_host"]]
            kind = kinds.get(row["device_kind"], row["device_kind"])
            cases.append(
                {
                    "kind": kind,
                    "devices": self.objects("devices", *shape),
                    "ici": ici,
                    "dcn": count > 1 and dcn,
                    "slices": count,
                    "split": split,
                }
            )
            result = self.tputopo(
                "mesh",
                *shape,
                ",".join(map(str, ici)),
                "--dcn",
                ",".join(map(str, dcn)),
                "--format=json",
                "--order=jax-0.10",
                *["--allow-split"] * split,
            )
            mesh = json.loads(result.stdout or "null")
            ours.append(
                [list(pair) for pair in zip(mesh["slices"], mesh["ids"])]
                if mesh
                else "allow_split" in result.stderr and "needs_split"
            )
        lines = "".join(json.dumps(case) + "\n" for case in cases)
        theirs = json_lines(
            self.succeed(
                CLIENTS / "python", Path(__file__).with_name("jax_meshes.py"), stdin=lines, env={"JAX_PLATFORMS": "cpu"}
            )
        )
        for case, own, expected in zip(cases, ours, theirs, strict=True):
            self.assertTrue(own == expected, case | {"devices": len(case["devices"])})
        self.assertGreater(theirs.count("needs_split"), 20)
