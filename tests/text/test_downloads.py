"""Downloads, against a server on the loopback interface."""

from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
import yaml

from tests.text.corpora import REVIEWS, as_text

CONTENT = as_text(REVIEWS).encode()
PINNED = {"sha256": sha256(CONTENT).hexdigest()}
HELLO = {"git_blob": "ce013625030ba8dba906f756967f9e9ca394464a"}  # echo hello | git hash-object --stdin


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        body = {"/good": CONTENT, "/cut": CONTENT, "/hello": b"hello\n"}.get(self.path)
        if body is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:100] if self.path == "/cut" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests = 0
        Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def suite(server, write):
    def call(route, pin=PINNED, file="own/train.txt"):
        train = {"file": file, "url": f"http://127.0.0.1:{server.server_port}{route}", **pin}
        return write("own.yaml", yaml.safe_dump({"extends": "text", "data": {"train": train}}))

    return call


def test_a_file_is_downloaded_once(cli, server, suite, tmp_path):
    fetched = cli("data", "fetch", suite("/good"))
    assert (fetched.code, fetched.out) == (0, f"{tmp_path / 'data/own/train.txt'}\n")
    assert (tmp_path / "data/own/train.txt").read_bytes() == CONTENT
    assert cli("data", "show", suite("/good")).code == 0
    assert server.requests == 1


def test_a_git_blob_id_pins_a_file(cli, suite, tmp_path):
    assert cli("data", "fetch", suite("/hello", HELLO), "--data-dir", tmp_path / "other").code == 0
    assert (tmp_path / "other/own/train.txt").read_bytes() == b"hello\n"


@pytest.mark.parametrize(
    ("route", "pin", "cause"),
    [
        ("/cut", PINNED, "the connection was cut"),
        ("/hello", PINNED, "another file, as its SHA-256 is"),
        ("/good", HELLO, "another file, as its git blob id is"),
        ("/gone", PINNED, "answered 404"),
    ],
)
def test_a_failed_download_says_which_file_to_put_where(cli, suite, tmp_path, route, pin, cause):
    outcome = cli("data", "fetch", suite(route, pin))
    assert outcome.code == 2
    message = outcome.err.splitlines()[-1]
    assert cause in message and route in message and str(tmp_path / "data/own/train.txt") in message
    assert not (tmp_path / "data").exists()


def test_a_wrong_file_in_place_is_neither_used_nor_replaced(cli, server, suite, write):
    mine = write("data/own/train.txt", CONTENT[:-30])
    outcome = cli("data", "show", suite("/good"))
    assert outcome.code == 2 and "not the file that the suite pins" in outcome.err
    assert (mine.read_bytes(), server.requests) == (CONTENT[:-30], 0)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [({"pin": {}}, "sha256 or git_blob"), ({"file": "../train.txt"}, "inside the data folder")],
)
def test_a_download_needs_a_hash_and_a_place_in_the_data_folder(cli, server, suite, keys, cause):
    outcome = cli("data", "fetch", suite("/good", **keys))
    assert (outcome.code, server.requests) == (2, 0)
    assert cause in outcome.err
