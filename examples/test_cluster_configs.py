"""Copy this into a repository's tests, and pytest fails when a TPU config in it cannot work."""

from pathlib import Path

import pytest
import tputopo

CONFIGS = Path(__file__).parent / "cluster"
REPORTS = tputopo.check_path(CONFIGS).files


def test_there_are_configs() -> None:
    assert REPORTS, f"nothing under {CONFIGS} is about TPUs"


@pytest.mark.parametrize("report", REPORTS, ids=[Path(report.file).name for report in REPORTS])
def test_config_is_consistent(report: tputopo.Report) -> None:
    assert report.verdict == "consistent", str(report)


def test_the_model_fits_the_slice() -> None:
    mesh = tputopo.make_mesh("v6e-16", {"fsdp": -1, "tensor": 4})
    assert mesh.shape == (4, 4)
