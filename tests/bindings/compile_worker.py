"""Runs under the newest JAX, with the real libtpu. Each function is one test, and fails by an assertion."""

import math
import os
import random
import sys

import tputopo

EVERY_SLICE = [
    variant for named in tputopo.named_slices() for variant in tputopo.variants_of(named) if named.compiler_name
]


def devices_are_ours():
    before = dict(os.environ)
    assert "jax" not in sys.modules
    for pod in EVERY_SLICE:
        if pod.chips <= 256:
            theirs = [
                (d.id, d.process_index, tuple(d.coords), d.core_on_chip) for d in tputopo.compile_only_devices(pod)
            ]
            assert theirs == [tuple(vars(device).values()) for device in tputopo.devices(pod)], pod.spelling
    assert dict(os.environ) == before


def two_slices():
    mesh = tputopo.make_mesh("v5p-16", {"data": 1, "model": 8}, dcn={"data": 2})
    placed = [(device.slice_index, device.id % 100_000) for device in mesh.to_jax(compile_only=True).devices.flat]
    assert placed == list(zip(mesh.slices, mesh.ids))


def a_twist_is_another_program():
    def program(name):
        mesh = tputopo.make_mesh(name, {"x": -1}).to_jax(compile_only=True)
        import jax

        rows = jax.ShapeDtypeStruct((1024, 1024), "float32", sharding=jax.NamedSharding(mesh, jax.P("x")))
        return jax.jit(lambda x: x + 1, out_shardings=jax.NamedSharding(mesh, jax.P())).lower(rows).compile().as_text()

    untwisted, again, twisted = map(program, ["v5p-4x4x8", "v5p-4x4x8_untwisted", "v5p-4x4x8_twisted"])
    assert untwisted == again != twisted


def factorise(number, rank, rng):
    sizes = [1] * rank
    for prime in range(2, number + 1):
        while number % prime == 0:
            sizes[rng.randrange(rank)] *= prime
            number //= prime
    return sizes


def meshes_are_jaxs():
    rng, refusals, newer = random.Random(20), 0, 0
    pods = [pod for pod in EVERY_SLICE if pod.devices <= 1024]
    pods += [pod for pod in pods if pod.generation == "tpu7x" or pod.chips < 64] * 2
    for _ in range(1500):
        pod, slices, rank, split = rng.choice(pods), rng.choice([1, 1, 1, 2]), rng.randint(1, 5), rng.random() < 0.5
        ici, dcn = factorise(pod.devices, rank, rng), factorise(slices, rank, rng)
        devices = CACHE.get((pod, slices)) or CACHE.setdefault((pod, slices), tputopo.compile_only_devices(pod, slices))
        from jax.experimental import mesh_utils

        try:
            if math.prod(dcn) == 1:
                theirs = list(mesh_utils.create_device_mesh(ici, devices, allow_split_physical_axes=split).flat)
            else:
                theirs = list(
                    mesh_utils.create_hybrid_device_mesh(ici, dcn, devices, allow_split_physical_axes=split).flat
                )
        except NotImplementedError:
            theirs = "needs_split"
        try:
            mesh = tputopo.make_mesh(pod, ici, dcn=dcn, allow_split=split)
            ours = list(mesh.to_jax(devices).devices.flat)
            newer += mesh.version_caveat is not None
        except tputopo.Error as error:
            ours = error.code
            refusals += 1
        assert ours == theirs, (pod.spelling, ici, dcn, split)
    assert refusals > 100 and newer > 10, (refusals, newer)


CACHE = {}

if __name__ == "__main__":
    globals()[sys.argv[1]]()
