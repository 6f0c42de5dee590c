"""The stand-in driver of tests/cuda/fake."""

import os

import pytest


class FakeGpu:
    """Runs the executable against the stand-in. Keywords are its settings, without `FAKE_CUDA_`."""

    def __init__(self, slanglens, library):
        self.slanglens, self.library = slanglens, library
        self.cache, self.log = slanglens.folder / "cache", slanglens.folder / "calls.log"

    def __call__(self, *words, preexec_fn=None, **settings):
        self.log.write_text("")
        environment = {
            **os.environ,
            "SLANGLENS_NVRTC": str(self.library),
            "SLANGLENS_CUDA_DRIVER": str(self.library),
            "SLANGLENS_CACHE": str(self.cache),
            "FAKE_CUDA_LOG": str(self.log),
            **{f"FAKE_CUDA_{name.upper()}": str(value) for name, value in settings.items()},
        }
        return self.slanglens(*words, env=environment, preexec_fn=preexec_fn)

    @property
    def calls(self):
        """Those of the last command."""
        return self.log.read_text().splitlines()


@pytest.fixture(scope="session")
def fake_library(executable):
    library = executable.parent / "libfake_cuda.so"
    if not library.exists() and not os.environ.get("CI"):
        pytest.skip("the build found no NVRTC")
    return library


@pytest.fixture(scope="session")
def toolkit(fake_library):
    """The folder of the NVRTC that the build found."""
    return (fake_library.parent / "cuda-libraries").resolve()


@pytest.fixture
def gpu(slanglens, fake_library):
    return FakeGpu(slanglens, fake_library)
