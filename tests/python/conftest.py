import cutrace as ct
import pytest


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def open_or_skip(device):
    try:
        return ct.Renderer(device)
    except ct.Error as error:
        pytest.skip(str(error))


@pytest.fixture
def gpu():
    return open_or_skip("cuda")


@pytest.fixture(params=["cpu", "emulated", pytest.param("cuda", marks=pytest.mark.gpu)])
def renderer(request):
    """The emulated device has memory of its own, so it shows a scene that was not uploaded."""
    return open_or_skip(request.param) if request.param == "cuda" else ct.Renderer(request.param)


@pytest.fixture
def cpu():
    return ct.Renderer("cpu")
