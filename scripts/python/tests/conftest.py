"""These tests run against the installed package and the qlab on PATH: see .ci/check-python."""

import re
import subprocess
from contextlib import contextmanager

import pytest

import qlab


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path):
    monkeypatch.delenv("QCA_BASE_URL", raising=False)
    monkeypatch.delenv("QLAB_TOKEN", raising=False)
    monkeypatch.setenv("QCA_DATA_DIR", str(tmp_path / "default"))


@contextmanager
def serve(directory, *flags):
    command = ["qlab", "serve", "--addr", "127.0.0.1:0", "--data-dir", directory, *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stderr.readline())[0], process
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def local(tmp_path_factory):
    with qlab.Lab(data_dir=tmp_path_factory.mktemp("local")) as lab:
        yield lab


@pytest.fixture(scope="session")
def remote(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("remote"), "--token", "a-long-secret-for-tests") as (url, _):
        yield qlab.Lab(url, token="a-long-secret-for-tests")


@pytest.fixture(params=["local", "remote"])
def lab(request):
    return request.getfixturevalue(request.param)
