import pytest
import torch

from kc_env.device.choosing import missing_for_cuda
from kc_env.kernels.launchers import Launcher


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and (missing := missing_for_cuda()):
        pytest.skip(missing)


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    return request.param


@pytest.fixture
def launch(device):
    return Launcher(torch.device(device))
