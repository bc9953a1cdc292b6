"""JAX devices from libtpu's compiler, which runs with no TPU."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
from collections.abc import Iterator
from typing import Any

from ._core import Slice, parse
from ._plans import make_plan
from ._values import error_of, wrong_type

# A process of its own, so that the reason still shows if libtpu ends this one.
_PASS_ON_FATAL_LINES = """import re, sys
sys.stderr.buffer.writelines(line for line in sys.stdin.buffer if re.match(rb"ERROR: |F\\d{4} ", line))"""


@contextlib.contextmanager
def _environment_of_a_lone_host() -> Iterator[None]:
    """libtpu reads its environment when it loads, and asks a metadata server for whatever that lacks."""
    before = dict(os.environ)
    try:
        # For a v3 it sets no flag of its own, so that one process can compile for any generation.
        os.environ.update(make_plan("v3-8").block())
        for name in make_plan("v3-8").block().unset:
            os.environ.pop(name, None)
        os.environ["TPU_RUNTIME_METRICS_PORTS"] = ""
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)


@contextlib.contextmanager
def _without_false_alarms() -> Iterator[None]:
    subprocess = importlib.import_module("subprocess")
    if sys.stderr:
        sys.stderr.flush()
    with subprocess.Popen([sys.executable, "-I", "-S", "-c", _PASS_ON_FATAL_LINES], stdin=subprocess.PIPE) as sieve:
        own = os.dup(2)
        try:
            os.dup2(sieve.stdin.fileno(), 2)
            yield
        finally:
            os.dup2(own, 2)
            os.close(own)


def _explain(failure: Exception, slice: Slice) -> Exception:
    said = str(failure)
    if "lockfile" in said or "already in use" in said:
        return error_of(
            "unsupported",
            "another process has libtpu loaded and holds /tmp/libtpu_lockfile, or that file is another user's. Wait "
            "for that process, or set ALLOW_MULTIPLE_LIBTPU_LOAD=1 to compile beside it; do not remove the file",
        )
    version = getattr(importlib.import_module("libtpu"), "__version__", "")
    return error_of(
        "unsupported",
        f"libtpu {version} cannot compile for {slice.compiler_name}, and may be too old for {slice.generation}; "
        f"upgrade with `pip install -U 'jax[tpu]'`, on a newer Python if need be. It said: {said}",
    )


def compile_only_devices(slice: Slice | str, num_slices: int = 1) -> list[Any]:
    """The JAX devices of a slice, to compile for on a machine with no TPU. Nothing can run on them.

    It needs `pip install 'jax[tpu]'`. libtpu keeps what it read when it first loaded, so on a TPU call this in a
    process that does not use the chips.
    """
    if not isinstance(slice, (Slice, str)):
        raise wrong_type("slice", "a Slice or its name", slice)
    target = parse(slice)
    make_plan("v4-8", num_slices=num_slices, coordinator="a", slice_id=0, hosts="a")  # It refuses a bad count.
    if target.compiler_name is None:
        raise error_of("unsupported", f"no libtpu is known to compile for {target.generation}")
    find = importlib.import_module("importlib.util").find_spec
    if not find("jax") or not find("libtpu"):
        raise error_of("unsupported", "compiling needs JAX and libtpu, on x86-64 Linux: pip install 'jax[tpu]'")
    settings = {name: getattr(target, name) for name in ("chip_config_name", "chips_per_host_bounds", "wrap")}
    with _environment_of_a_lone_host(), _without_false_alarms():
        describe = importlib.import_module("jax.experimental.topologies").get_topology_desc
        try:
            return list(describe(target.compiler_name, "tpu", num_slices=num_slices, **settings).devices)
        except RuntimeError as failure:
            raise _explain(failure, target) from failure
