import pytest
import torch

from textgan_bench import InputError
from textgan_bench.nn.device import choose_device, precision

MATMUL, CUDNN = torch.backends.cuda.matmul, torch.backends.cudnn


@pytest.fixture
def gpus(monkeypatch):
    """Give it the compute capabilities of the GPUs that torch is to see."""

    def install(*capabilities):
        monkeypatch.setattr(torch.version, "hip", None)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(capabilities))
        monkeypatch.setattr(torch.cuda, "get_device_capability", capabilities.__getitem__)
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda number: "Some GPU")
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_86", "sm_90a", "compute_120"])

    return install


@pytest.mark.parametrize(
    ("capabilities", "chosen"),
    [([(7, 0)], "cpu"), ([(7, 0), (8, 9)], "cuda:1"), ([(10, 0)], "cpu"), ([(13, 0)], "cuda:0")],
)
def test_the_default_is_a_device_that_torch_has_kernels_for(capabilities, chosen, gpus, caplog):
    gpus(*capabilities)
    assert choose_device(None) == torch.device(chosen)
    assert ("has no kernels for cuda:0" in caplog.text) == (chosen != "cuda:0")


@pytest.mark.parametrize(
    ("name", "message"),
    [("cuda", "compute capability 7.0"), ("cuda:1", "not there"), ("cuda:", "Unknown"), ("cpu:0", "Unknown")],
)
def test_a_named_device_that_cannot_work_is_refused(name, message, gpus):
    gpus((7, 0))
    with pytest.raises(InputError, match=message):
        choose_device(name)


@pytest.mark.parametrize(
    "plugin",
    [
        lambda: None,
        lambda: setattr(MATMUL, "fp32_precision", "tf32"),
        lambda: setattr(MATMUL, "allow_tf32", True),
        lambda: setattr(CUDNN.rnn, "fp32_precision", "ieee"),
    ],
    ids=["defaults", "new flag", "old flag", "rnn alone"],
)
@pytest.mark.parametrize("tf32", [False, True])
def test_precision_covers_cudnn_and_suits_either_kind_of_flag(plugin, tf32):
    def flags():
        return [part.fp32_precision for part in (MATMUL, CUDNN.conv, CUDNN.rnn)]

    with precision(tf32=not tf32):  # to undo what the plugin does
        plugin()
        before = flags()
        with precision(tf32):
            assert flags() == ["tf32" if tf32 else "ieee"] * 3
            assert MATMUL.allow_tf32 == CUDNN.allow_tf32 == tf32
        assert flags() == before
