"""Launch scripts and settings for other tools: a function for each target of `tputopo config`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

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
) -> Config:
    """A script that creates the slice, tests it and runs a command on it."""
    return _write(_core.gcloud_script, locals())


def jobset_manifest(
    slice: Slice | str,
    *,
    name: str = "tpu-job",
    image: str = "python:3.12",
    num_slices: int = 1,
    placement_policy: str | None = None,
    command: Iterable[str] = (),
    extra_variables: Mapping[str, str] | None = None,
) -> Config:
    """A JobSet for GKE; with no command, a smoke test."""
    return _write(_core.jobset_manifest, locals())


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
    """A config file for `accelerate launch`. All settings but the first are for its pod launcher."""
    return _write(_core.accelerate_config, locals())


def lightning_config(slice: Slice | str, *, as_json: bool = False) -> Config:
    """The devices and num_nodes to tell Lightning."""
    return _write(_core.lightning_config, locals())
