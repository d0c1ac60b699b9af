import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from nnviz import InputError
from nnviz.data.builtin import downloads, hub
from nnviz.data.builtin.hub import HubModel, model_files

WEIGHTS = bytes(range(256)) * 4000
MODEL = HubModel(
    title="Tiny",
    repository="made-up/tiny",
    revision="a" * 40,
    megabytes=1,
    files={"model.safetensors": hashlib.sha256(WEIGHTS).hexdigest()},
)


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked += 1
        if self.server.fault == "hung up":
            return
        if self.server.fault == "silent":
            self.server.ending.wait(10)
        self.send_response(404 if self.server.fault == "missing" else 200)
        self.send_header("X-Repo-Commit", MODEL.revision)
        self.send_header("ETag", '"tiny"')
        self.send_header("Content-Length", str(len(WEIGHTS)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(WEIGHTS[::-1] if self.server.fault == "other file" else WEIGHTS)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    """It stands in for the Hub, so that no test reaches the internet."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.fault, server.ending = 0, None, threading.Event()
        address = f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(downloads, "cache_folder", lambda: tmp_path / "cache")
        monkeypatch.setattr(hub, "GLANCE", 0.001)
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.ending.set()
        for each in threading.enumerate():
            if each.name == "nnviz download":
                each.join()
        server.shutdown()
        thread.join()


def weights(progress=lambda share: None, model=MODEL):
    return model_files(model, progress)["model.safetensors"]


def test_a_model_is_downloaded_once_with_progress(server, capsys):
    shares = []
    assert weights(shares.append, replace(MODEL, megabytes=2)).read_bytes() == WEIGHTS
    assert shares == sorted(shares)
    assert shares[-1] == len(WEIGHTS) / 2e6
    server.asked = 0
    assert weights().read_bytes() == WEIGHTS
    assert not server.asked
    assert capsys.readouterr() == ("", "")


def test_a_system_without_links_downloads_without_a_warning(monkeypatch, recwarn):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr("os.symlink", refuse)
    assert weights().read_bytes() == WEIGHTS
    assert [each.message for each in recwarn if each.category is UserWarning] == []


def test_a_damaged_copy_is_downloaded_again():
    weights().write_bytes(WEIGHTS[:1000])
    assert weights().read_bytes() == WEIGHTS


def test_another_file_is_refused_and_the_next_try_works(server):
    server.fault = "other file"
    with pytest.raises(InputError, match="file is damaged or has changed"):
        weights()
    server.fault = None
    assert weights().read_bytes() == WEIGHTS


@pytest.mark.parametrize("fault", ["hung up", "missing", "offline"])
def test_without_the_hub_it_says_which_files_to_put_where(server, fault, tmp_path, monkeypatch):
    server.fault, folder = fault, tmp_path / "cache/tiny"
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", fault == "offline")
    with pytest.raises(InputError, match=r"connection.*model\.safetensors from") as refusal:
        weights()
    assert server.asked <= 1
    assert str(refusal.value).endswith(str(folder))
    (folder / "model.safetensors").write_bytes(WEIGHTS[:1000])
    with pytest.raises(InputError, match=r"model\.safetensors is damaged"):
        weights()
    (folder / "model.safetensors").write_bytes(WEIGHTS)
    assert weights() == folder / "model.safetensors"


def test_it_can_be_cancelled_while_the_server_is_silent(server):
    def cancel(share):
        if server.asked:
            raise KeyboardInterrupt

    server.fault = "silent"
    with pytest.raises(KeyboardInterrupt):
        weights(cancel)
    server.ending.set()
    assert weights().read_bytes() == WEIGHTS
