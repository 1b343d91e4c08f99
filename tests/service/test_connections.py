"""HTTP as clients really speak it, and the bounds on those that misbehave."""

import json
import os
import re
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

BODY = b'{"word": "king", "k": 1}'
POST = b"POST /v1/neighbors HTTP/1.1\r\nhost: x\r\ncontent-length: %d\r\n" % len(BODY)
LAST = b"GET /healthz HTTP/1.1\r\nconnection: close\r\n\r\n"


def connect(client):
    return socket.create_connection(("127.0.0.1", client.base_url.port), timeout=20)


def rest(connection):
    with connection.makefile("rb") as file:
        return file.read()


def statuses(stream):
    return list(map(int, re.findall(rb"HTTP/1.1 (\d+) ", stream)))


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        (POST + b"\r\n" + BODY + b"GET /nope HTTP/1.1\r\n\r\n" + LAST, [200, 404, 200]),
        (b"GET /v1/neighbors?word=king&exact=1 HTTP/1.1\r\n\r\n" * 300 + LAST, [200] * 301),
        (POST + b"expect: 100-continue\r\n\r\n" + BODY + LAST, [100, 200, 200]),
        (POST + b"connection: Upgrade, HTTP2-Settings\r\nupgrade: h2c\r\n\r\n" + BODY + LAST, [200, 200]),
        (b"GET /healthz HTTP/1.0\r\n\r\n", [200]),
        (b"GET http://x/healthz HTTP/1.1\r\ncontent-length: 2\r\n\r\n{}" + LAST, [200, 200]),
        (b"POST /nope HTTP/1.1\r\ncontent-length: 4\r\n\r\nGET " + LAST, [404, 200]),
        (b"POST /v1/vectors HTTP/1.1\r\ncontent-length: 9999999999\r\nexpect: 100-continue\r\n\r\n", [413]),
        (b"POST /v1/vectors HTTP/1.1\r\ncontent-length: 5000000\r\nconnection: close\r\n\r\n" + b" " * 5000000, [413]),
        (POST + b"transfer-encoding: chunked\r\n\r\n0\r\n\r\n" + LAST, [400]),
        (b"GET /healthz HTTP/1.1\r\n\r\nnonsense\r\n\r\n", [200, 400]),
        (b"CONNECT /healthz HTTP/1.1\r\n\r\n", [400]),
        (b"GET /healthz?" + b"a" * 40_000 + b" HTTP/1.1\r\n\r\n", [414]),
        (b"GET /healthz HTTP/1.1\r\n" + b"a: b\r\n" * 20_000 + b"\r\n", [431]),
        (b"GET /healthz HTTP/1.1\r\nendless: " + b"a" * 1_000_000, [431]),
    ],
    ids=lambda value: str(value)[-50:],
)
def test_each_request_gets_its_answer_in_order(server, sent, expected):
    with connect(server) as connection:
        connection.sendall(sent)
        assert statuses(rest(connection)) == expected


def test_a_request_may_come_byte_by_byte_from_a_client_that_then_stops_sending(server):
    with connect(server) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in POST + b"\r\n" + BODY:
            connection.send(bytes([byte]))
        connection.shutdown(socket.SHUT_WR)
        assert json.loads(rest(connection).partition(b"\r\n\r\n")[2])["query"]["word"] == "king"


def test_head_has_the_length_but_no_body(server):
    head = server.head("/v1/neighbors?word=king")
    assert int(head.headers["content-length"]) == len(server.get("/v1/neighbors?word=king").content)


def test_stalled_clients_are_cut_off_and_what_they_hold_is_bounded(serving, eventually):
    with serving("--client-timeout", 1, "--max-body-bytes", 20_000) as client:
        descriptors = Path(f"/proc/{client.process.pid}/fd")

        def large():
            return client.post("/v1/neighbors", content=BODY + b" " * 15_000)

        assert large().status_code == 200
        before = len(list(descriptors.iterdir()))
        unread = b"GET /v1/neighbors?word=king&k=1000 HTTP/1.1\r\n\r\n" * 300
        unfinished = b"POST /v1/vectors HTTP/1.1\r\ncontent-length: 20000\r\n\r\n" + b" " * 19_999
        stalled = []
        for sent in b"", b"GET /heal", unread, *[unfinished] * 70:
            stalled.append(connect(client))
            stalled[-1].sendall(sent)
        assert eventually(lambda: large().headers.get("retry-after")) == "1"
        assert client.post("/v1/neighbors", content=BODY).status_code == 200
        eventually(lambda: len(list(descriptors.iterdir())) <= before)
        assert large().status_code == 200
        for connection in stalled:
            connection.close()


def test_a_flood_gets_429s_and_probes_do_not(serving):
    with serving("--max-wait", 0.001) as client:
        connections = [connect(client) for _ in range(400)]
        client.get("/healthz")
        client.process.send_signal(signal.SIGSTOP)  # so that they all arrive at once
        for connection in connections[:-1]:
            connection.sendall(b"GET /v1/neighbors?word=king&k=300 HTTP/1.0\r\n\r\n")
        connections[-1].sendall(LAST)
        client.process.send_signal(signal.SIGCONT)
        answers = [statuses(rest(connection))[0] for connection in connections]
        for connection in connections:
            connection.close()
        assert (set(answers), answers[-1]) == ({200, 429}, 200)


def test_sigterm_fails_readiness_then_finishes_what_was_accepted(serving, eventually):
    with serving("--shutdown-pause", 0.7) as client, connect(client) as begun:
        begun.sendall(POST + b"\r\n" + BODY[:5])
        client.get("/readyz")
        client.process.terminate()
        eventually(lambda: client.get("/readyz").status_code == 503)
        assert client.get("/v1/neighbors?word=king").status_code == 200

        def refuses():
            try:
                connect(client).close()
            except ConnectionError:
                return True

        eventually(refuses)
        time.sleep(0.6)  # past the time at which idle connections are closed
        begun.sendall(BODY[5:])
        assert statuses(rest(begun)) == [200]
        assert client.process.wait(20) == 0


def test_a_killed_worker_is_replaced_and_its_counts_stay(serving, eventually, total, tmp_path, logged):
    def workers():
        return {int(path.suffix[1:]) for path in tmp_path.glob("*/holds/*/*")}

    def ask(_=None):
        return httpx.get(f"{client.base_url}/v1/neighbors?word=king", trust_env=False, verify=False).status_code

    with serving("--workers", 2, "--scratch", tmp_path) as client, ThreadPoolExecutor(4) as pool:
        eventually(lambda: len(workers()) == 2)
        client.headers["connection"] = "close"
        assert set(pool.map(ask, range(20))) == {200}
        assert total(client, "nearword_request_duration_seconds_count", route="/v1/neighbors") == 20
        victim = min(workers())
        os.kill(victim, signal.SIGKILL)
        eventually(lambda: len(workers() - {victim}) == 2)
        assert set(pool.map(ask, range(20))) == {200}
        assert total(client, "nearword_requests_total", route="/v1/neighbors") == 40
        assert victim in [line.get("worker") for line in logged(client)]
    assert client.process.returncode == 0
