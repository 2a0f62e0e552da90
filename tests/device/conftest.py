import pytest
import torch

from kc_env.device.choosing import missing_for_cuda
from kc_env.device.launcher import DeviceLauncher


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and (missing := missing_for_cuda()):
        pytest.skip(missing)


@pytest.fixture(params=["cpu", "cpu with copies", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request, monkeypatch):
    """With copies, tensors have memory of their own as on a GPU, so a missed transfer shows."""
    if request.param == "cpu with copies":
        monkeypatch.setattr(DeviceLauncher, "shares_memory", False)
    return request.param.split()[0]


@pytest.fixture
def launch(device):
    return DeviceLauncher(torch.device(device))
