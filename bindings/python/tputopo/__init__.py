"""Cloud TPU slices, and the exact environment of every worker.

>>> import tputopo
>>> tputopo.parse("v5e-16").hosts
4
>>> tputopo.make_plan("v4-16", hosts=["a", "b"]).block(worker=1)["TPU_WORKER_ID"]
'1'

Wherever a function takes a slice, it takes its name too. Bad input raises `Error`.
"""

from ._checks import Edit, Finding, PathReport, Related, Report, SliceStatement, check_cluster, check_path, check_text
from ._compiler import compile_only_devices
from ._config import (
    Config,
    accelerate_config,
    gce_script,
    gcloud_script,
    jobset_manifest,
    lightning_config,
    lws_manifest,
    node_pool_config,
    pathways_manifest,
    raycluster_manifest,
    slurm_script,
)
from ._core import Error, Slice, dialects, finding_codes, formats, generations, parse, profiles, reads_yaml
from ._core import version as __version__
from ._doctor import Diagnosis, diagnose, doctor, observe_host
from ._edits import Changes, Chore, FileChange, plan_fixes, plan_retarget
from ._meshes import Mesh, MeshAxis, make_mesh
from ._plans import Block, Note, Plan, make_plan
from ._platform import (
    Detection,
    HostList,
    detect,
    detect_from,
    expand_host_pattern,
    read_hosts,
    read_hosts_file,
    read_worker_map,
    read_worker_map_file,
)
from ._slices import (
    Device,
    GenerationFacts,
    Tiling,
    device_at,
    device_by_id,
    devices,
    facts_of,
    make_tiling,
    named_slices,
    parse_generation,
    smallest_slice,
    subslice_shapes,
    variants_of,
)
from ._types import Dialect, Format, Generation, Profile
from ._values import Notice

__all__ = [
    "Block",
    "Changes",
    "Chore",
    "Config",
    "Detection",
    "Device",
    "Diagnosis",
    "Dialect",
    "Edit",
    "Error",
    "FileChange",
    "Finding",
    "Format",
    "Generation",
    "GenerationFacts",
    "HostList",
    "Mesh",
    "MeshAxis",
    "Note",
    "Notice",
    "PathReport",
    "Plan",
    "Profile",
    "Related",
    "Report",
    "Slice",
    "SliceStatement",
    "Tiling",
    "__version__",
    "accelerate_config",
    "check_cluster",
    "check_path",
    "check_text",
    "compile_only_devices",
    "detect",
    "detect_from",
    "device_at",
    "device_by_id",
    "devices",
    "diagnose",
    "dialects",
    "doctor",
    "expand_host_pattern",
    "facts_of",
    "finding_codes",
    "formats",
    "gce_script",
    "gcloud_script",
    "generations",
    "jobset_manifest",
    "lightning_config",
    "lws_manifest",
    "make_mesh",
    "make_plan",
    "make_tiling",
    "named_slices",
    "node_pool_config",
    "observe_host",
    "parse",
    "parse_generation",
    "pathways_manifest",
    "plan_fixes",
    "plan_retarget",
    "profiles",
    "raycluster_manifest",
    "read_hosts",
    "read_hosts_file",
    "read_worker_map",
    "read_worker_map_file",
    "reads_yaml",
    "slurm_script",
    "smallest_slice",
    "subslice_shapes",
    "variants_of",
]
