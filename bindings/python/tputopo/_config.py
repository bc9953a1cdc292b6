"""Launch scripts and settings for other tools: a function for each target of `tputopo config`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from . import _core
from ._core import Slice
from ._plans import job_settings
from ._values import Notice, Value, items_of, notices_of, pairs_of


@dataclass(frozen=True)
class Config(Value):
    """The text of a file, which str() gives too, and what its user should know."""

    text: str
    notices: tuple[Notice, ...]

    def __str__(self) -> str:
        return self.text


def _write(writer: Callable[..., Any], given: dict[str, Any]) -> Config:
    given = {**given, "extra_variables": pairs_of(given.get("extra_variables"), "extra_variables")}
    given.update({key: items_of(given[key], key) for key in ("command", "vms") if key in given})
    text, notices = writer(**given)
    return Config(text, notices_of(notices))


def _write_target(target: str, given: dict[str, Any]) -> Config:
    if isinstance(given.get("workdir"), os.PathLike):
        given = {**given, "workdir": os.fspath(given["workdir"])}
    return _write(_core.write_config, {**given, "target": target})


def gcloud_script(
    slice: Slice | str,
    *,
    name: str = "tpu-job",
    zone: str | None = None,
    project: str | None = None,
    runtime_version: str | None = None,
    spot: bool = False,
    reserved: bool = False,
    queued: bool = False,
    num_slices: int = 1,
    command: Iterable[str] = (),
    extra_variables: Mapping[str, str] | None = None,
    workdir: str | os.PathLike[str] | None = None,
    setup: str | None = None,
    delete_after: bool = False,
) -> Config:
    """A script for the Cloud TPU API that creates the slice, tests it and runs a command on it."""
    return _write_target("gcloud", locals())


def gce_script(
    slice: Slice | str,
    *,
    name: str = "tpu-job",
    zone: str | None = None,
    project: str | None = None,
    runtime_version: str | None = None,
    spot: bool = False,
    flex_start: bool = False,
    reservation: str | None = None,
    num_slices: int = 1,
    command: Iterable[str] = (),
    extra_variables: Mapping[str, str] | None = None,
    workdir: str | os.PathLike[str] | None = None,
    setup: str | None = None,
    delete_after: bool = False,
) -> Config:
    """A script for Compute Engine that creates the slice, tests it and runs a command on it."""
    return _write_target("gce", locals())


def node_pool_config(
    slice: Slice | str,
    *,
    name: str = "tpu-job",
    cluster: str | None = None,
    zone: str | None = None,
    project: str | None = None,
    format: Literal["gcloud", "terraform"] = "gcloud",
    num_slices: int = 1,
    spot: bool = False,
    flex_start: bool = False,
    reservation: str | None = None,
    placement_policy: str | None = None,
) -> Config:
    """The GKE node pools that a workload of the slice needs."""
    return _write_target("node-pool", locals())


def jobset_manifest(
    slice: Slice | str,
    *,
    name: str = "tpu-job",
    image: str | None = None,
    num_slices: int = 1,
    placement_policy: str | None = None,
    command: Iterable[str] = (),
    extra_variables: Mapping[str, str] | None = None,
    spot: bool = False,
    flex_start: bool = False,
    reservation: str | None = None,
    queue: str | None = None,
    max_restarts: int = 0,
) -> Config:
    """A JobSet for GKE; with no command, a smoke test."""
    return _write_target("jobset", locals())


def lws_manifest(
    slice: Slice | str,
    *,
    name: str = "tpu-job",
    image: str | None = None,
    num_slices: int = 1,
    placement_policy: str | None = None,
    command: Iterable[str] = (),
    extra_variables: Mapping[str, str] | None = None,
    spot: bool = False,
    flex_start: bool = False,
    reservation: str | None = None,
    queue: str | None = None,
    leader_command: str | None = None,
    port: int = 0,
) -> Config:
    """A LeaderWorkerSet for GKE, with a replica on each slice, and with a port also a Service."""
    return _write_target("lws", locals())


def raycluster_manifest(
    slice: Slice | str,
    *,
    name: str = "tpu-job",
    image: str | None = None,
    num_slices: int = 1,
    placement_policy: str | None = None,
    extra_variables: Mapping[str, str] | None = None,
    spot: bool = False,
    flex_start: bool = False,
    reservation: str | None = None,
    queue: str | None = None,
) -> Config:
    """A RayCluster for GKE, with a worker on each host."""
    return _write_target("raycluster", locals())


def pathways_manifest(
    slice: Slice | str,
    *,
    bucket: str,
    name: str = "tpu-job",
    image: str | None = None,
    num_slices: int = 1,
    placement_policy: str | None = None,
    command: Iterable[str] = (),
    extra_variables: Mapping[str, str] | None = None,
    spot: bool = False,
    flex_start: bool = False,
    reservation: str | None = None,
    queue: str | None = None,
    max_restarts: int = 0,
    pathways_tag: str = "latest",
) -> Config:
    """A JobSet for Pathways. With no command, its head waits for a program elsewhere."""
    return _write_target("pathways", locals())


def slurm_script(slice: Slice | str, *, name: str = "tpu-job", command: Iterable[str] = (), **job: Any) -> Config:
    """An sbatch script around `tputopo exec`. `job` takes the settings of make_plan(), but no hosts."""
    return _write(_core.slurm_script, {**job_settings(job), "slice": slice, "name": name, "command": command})


def accelerate_config(
    slice: Slice | str,
    *,
    tpu_use_cluster: bool = False,
    name: str | None = None,
    zone: str | None = None,
    vms: Iterable[str] = (),
    extra_variables: Mapping[str, str] | None = None,
) -> Config:
    """A config file for `accelerate launch`. All settings but the first are for its multi-host launcher."""
    return _write(_core.accelerate_config, locals())


def lightning_config(slice: Slice | str, *, as_json: bool = False) -> Config:
    """The devices and num_nodes to tell Lightning."""
    return _write(_core.lightning_config, locals())
