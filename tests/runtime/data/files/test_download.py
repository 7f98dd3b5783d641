import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from support import run
from textspec.runtime.data.files.download import download
from textspec.runtime.errors import DataError

DATA = b"a,b\n1,2\n"
PAGE = b"\n<!DOCTYPE html><title>Sign in</title>"
ANSWERS = {
    "/data": (200, {"Content-Length": len(DATA)}, DATA),
    "/d%C3%A9j%C3%A0%20moved": (302, {"Location": "/data"}, b""),
    "/loop": (302, {"Location": "/loop"}, b""),
    "/missing": (404, {}, DATA),
    "/part": (206, {}, DATA),
    "/page": (200, {}, PAGE),
    "/empty": (200, {}, b""),
    "/cut": (200, {"Content-Length": 100}, DATA),
    "/cut-chunks": (200, {"Transfer-Encoding": "chunked"}, b"8\r\n" + DATA + b"\r\n"),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers, body = ANSWERS[self.path]
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as running, pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


def test_fetches_once_and_overwrites_nothing(server, tmp_path):
    assert download(f"{server}/déjà moved", tmp_path, "raw/a.csv").read_bytes() == DATA
    (tmp_path / "raw/a.csv").write_text("edited")
    assert download(f"{server}/data", tmp_path, "raw/a.csv").read_text() == "edited"
    assert [path.name for path in (tmp_path / "raw").iterdir()] == ["a.csv"]


@pytest.mark.parametrize(
    ("path", "name", "says"),
    [
        ("/missing", "a.csv", "404"),
        ("/part", "a.csv", "206"),
        ("/loop", "a.csv", "302"),
        ("/page", "a.csv", "web page"),
        ("/empty", "a.csv", "nothing"),
        ("/data", "a.parquet", r"\.parquet file"),
        ("/cut", "a.csv", "cut after 8 of 100"),
        ("/cut-chunks", "a.csv", "could not be fetched"),
    ],
)
def test_saves_nothing_but_the_whole_file(server, tmp_path, path, name, says):
    with pytest.raises(DataError, match=says):
        download(server + path, tmp_path, name)
    assert not list(tmp_path.iterdir())


def test_a_page_may_be_what_was_asked_for(server, tmp_path):
    assert download(f"{server}/page", tmp_path, "a.html").read_bytes() == PAGE


def test_only_web_addresses(tmp_path):
    (tmp_path / "mine.csv").write_bytes(DATA)
    with pytest.raises(DataError, match="unknown url type"):
        download((tmp_path / "mine.csv").as_uri(), tmp_path, "a.csv")


def test_writes_only_inside_the_folder(server, tmp_path):
    folder = tmp_path / "data"
    folder.mkdir()
    (folder / "link").symlink_to(tmp_path)
    (folder / "dangling.csv").symlink_to(tmp_path / "a.csv")
    for name in ("../a.csv", str(tmp_path / "a.csv"), "link/a.csv", "dangling.csv"):
        with pytest.raises(DataError, match="outside the data folder"):
            download(f"{server}/data", folder, name)
    assert list(tmp_path.iterdir()) == [folder]


def test_size_limit(server, tmp_path, monkeypatch):
    monkeypatch.setattr("textspec.runtime.data.files.download.MAX_DOWNLOAD_BYTES", 4)
    with pytest.raises(DataError, match="over 4 bytes"):
        download(f"{server}/data", tmp_path, "a.csv")


def test_a_study_reads_what_it_fetches(server, tmp_path):
    ran = run(f'x <- read(download("{server}/data", "raw/a.csv"))', tmp_path)
    assert ran.frame("x").rows() == [(1, 2)]
