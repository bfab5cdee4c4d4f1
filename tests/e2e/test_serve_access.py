"""Who may call the service, and what it refuses."""

import base64
import re
import socket
import sqlite3
import subprocess
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from harness.program import Drumlin
from harness.service import ADMIN, serving

ROLES = ["viewer", "producer", "approver", "admin"]


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    drumlin = Drumlin(tmp_path_factory.mktemp("access"))
    drumlin.write("drumlin.toml", "[serve]\nmax_body_bytes = 1000\nhosts = ['ours.example']\n")
    with serving(drumlin) as running:
        running.tokens = {role: running.new_token(f"the {role}", role) for role in ROLES}
        yield running


def routes(service):
    """The service makes its description from the table that it serves from."""
    paths = service.json("GET", "/api/v1/openapi.json")["paths"]
    return [
        (method.upper(), re.sub(r"{\w+}", "1", path), operation["x-role"])
        for path, operations in paths.items()
        for method, operation in operations.items()
    ]


def log_in(service, token):
    answer = service.call("POST", "/login", {"token": token}, token=None)
    assert answer.status == 200
    return {"Cookie": "other=1; " + answer.headers["Set-Cookie"].split(";")[0]}


def connect(service):
    address = urlsplit(service.url)
    return socket.create_connection((address.hostname, address.port), timeout=120)


def test_every_route_refuses_a_missing_token_and_a_role_that_is_too_weak(service):
    guarded = [route for route in routes(service) if route[2]]
    assert len(guarded) > 15
    for method, path, needed in guarded:
        route = (method, path)
        assert service.call(*route, token=None).failure == (401, "access.no-token"), route
        assert service.call(*route, token="wrong").failure == (401, "access.bad-token"), route
        for role, token in service.tokens.items():
            answer = service.call(*route, token=token)
            if ROLES.index(role) < ROLES.index(needed):
                assert answer.failure == (403, "access.weak-role"), (route, role)
            else:
                assert answer.status not in (401, 403, 500), (route, role, answer.text)


def test_only_health_and_login_are_open_and_a_viewer_changes_nothing(service):
    table = routes(service)
    assert {path.split("/")[1] for _, path, role in table if not role} == {"healthz", "login"}
    assert service.call("GET", "/healthz", token=None).json == {"status": "ok"}
    weak = {
        (path, role)
        for method, path, role in table
        if method != "GET" and role in ("viewer", "producer")
    }
    assert weak == {
        ("/logout", "viewer"),
        ("/registry/subjects/1", "viewer"),
        ("/registry/compatibility/subjects/1/versions", "viewer"),
        ("/registry/compatibility/subjects/1/versions/1", "viewer"),
        ("/registry/subjects/1/versions", "producer"),
        ("/api/v1/feeds/1/records", "producer"),
    }


def test_a_path_that_is_no_route_reads_no_file(service):
    for path in ["/drumlin.toml", "/../drumlin.toml", "/assets/..%2F..%2Fdrumlin.toml"]:
        assert service.call("GET", path, token=None).status == 401
        assert service.call("GET", path).status == 404
    assert service.call("GET", "/api/v2").failure == (404, "request.unknown-route")
    assert service.call("PUT", "/api/v1/me").failure == (405, "request.wrong-method")


def test_a_token_is_also_a_basic_password(service):
    def basic(pair):
        header = {"Authorization": "Basic " + base64.b64encode(pair.encode()).decode()}
        return service.call("GET", "/api/v1/me", token=None, headers=header)

    for user in ["", "a", "ab"]:
        assert basic(f"{user}:{service.tokens['producer']}").json["name"] == "the producer"
    assert basic(service.tokens["producer"]).status == 401


def test_a_login_lasts_until_logout_or_until_its_token_is_revoked(service):
    assert service.call("POST", "/login", {"token": "wrong"}, token=None).status == 401
    token = service.new_token("ana", "approver")
    made = service.call("POST", "/login", {"token": token}, token=None).headers["Set-Cookie"]
    assert "HttpOnly" in made and "SameSite" in made and token not in made

    def me(cookie):
        return service.call("GET", "/api/v1/me", token=None, headers=cookie)

    first, second = log_in(service, token), log_in(service, token)
    assert me(first).json == {"name": "ana", "role": "approver", "environment": "dev"}
    service.call("POST", "/logout", token=None, headers=first | {"Origin": service.url})
    assert (me(first).status, me(second).status) == (401, 200)
    service.json("DELETE", "/api/v1/tokens/ana")
    service.new_token("ana", "admin")
    assert me(second).status == service.call("GET", "/api/v1/me", token=token).status == 401


def test_another_site_cannot_spend_a_login(service):
    cookie = log_in(service, ADMIN)

    def approve(headers):
        return service.call("POST", "/api/v1/plans/1/approve", token=None, headers=cookie | headers)

    for headers in [
        {},
        {"Origin": "null"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "same-site", "Origin": service.url},
    ]:
        assert approve(headers).failure == (403, "access.cross-site"), headers
    for headers in [{"Origin": service.url}, {"Sec-Fetch-Site": "same-origin"}]:
        assert approve(headers).failure == (404, "state.unknown-plan")
    foreign = {"Origin": "http://other.example"}
    assert service.call("POST", "/login", {"token": ADMIN}, None, foreign).status == 403


def test_a_name_that_is_not_the_services_is_refused(service):
    def called(host):
        return service.call("GET", "/healthz", headers={"Host": host})

    for host in ["other.example", "127.0.0.1.other.example:80", "localhost.other.example"]:
        assert called(host).failure == (403, "access.unknown-host")
    for host in ["localhost:1", "[::1]:1", "OURS.example:443"]:
        assert called(host).status == 200


def test_answers_forbid_inline_scripts_framing_and_caching(service):
    for answer in [service.call("GET", "/api/v1/me"), service.call("GET", "/none", token=None)]:
        policy = answer.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
        assert answer.headers["X-Content-Type-Options"] == "nosniff"
        assert answer.headers["Cache-Control"] == "no-store"


def test_bad_input_is_named(service):
    approve = "/api/v1/plans/1/approve"
    for body in ["{", "[]", {"comment": 1}, '{"a":' + "[" * 100 + "]" * 100 + "}"]:
        assert service.call("POST", approve, body).failure == (400, "request.bad-input")
    for path in ["/api/v1/history?limit=-1", "/api/v1/history?table=%00", "/api/v1/plans/%FF"]:
        assert service.call("GET", path).failure == (400, "request.bad-input")
    large = b"x" * 1001
    assert service.call("POST", approve, large).failure == (413, "request.too-large")
    in_chunks = iter([large[:600], large[600:]])
    assert service.call("POST", approve, in_chunks).failure == (413, "request.too-large")


def test_input_that_a_route_does_not_take_is_refused(service):
    ours = [(method, path) for method, path, _ in routes(service) if path.startswith("/api/v1/")]
    ours.remove(("POST", "/api/v1/feeds/1/records"))
    for method, path in ours:
        answers = [service.call(method, path + "?dryrun=true")]
        if method == "POST":
            answers.append(service.call(method, path, {"dryrun": True}))
        for answer in answers:
            assert answer.failure == (400, "request.bad-input"), path
            assert "'dryrun'" in answer.json["error"]["message"], path


def test_a_body_past_the_limit_is_refused_before_it_is_sent(service):
    with connect(service) as client:
        client.sendall(b"POST /login HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n")
        assert client.recv(100).startswith(b"HTTP/1.1 413")


def test_a_connection_outlasts_a_request_with_no_body(service):
    with connect(service) as client:
        for start in ["DELETE /registry/config", "POST /logout", "GET /healthz"]:
            client.sendall(f"{start} HTTP/1.1\r\nAuthorization: Bearer {ADMIN}\r\n\r\n".encode())
            assert client.recv(10_000).startswith(b"HTTP/1.1 200")


def test_a_client_that_trickles_is_cut_off(drumlin):
    drumlin.write("drumlin.toml", "[serve]\nrequest_seconds = 0.5\n")
    with serving(drumlin) as service:
        with connect(service) as client:
            client.sendall(b"POST /login HTTP/1.1\r\nContent-Length: 100\r\n\r\n{")
            assert b"request.incomplete" in client.makefile("rb").read()
        with connect(service) as client:
            client.sendall(b"GET /healthz HTTP/1.1\r\nSlow: ")
            client.settimeout(0.1)
            for _ in range(1000):
                try:
                    client.sendall(b"a")
                    client.recv(100)
                    break
                except TimeoutError:
                    continue
                except ConnectionError:
                    break
            else:
                pytest.fail("the connection is still open")


def test_the_first_token_is_printed_once_and_only_hashes_are_kept(drumlin):
    with serving(drumlin, token="") as service:
        first = service.token
        assert service.json("GET", "/api/v1/me")["role"] == "admin"
        cookie = log_in(service, first)
        service.call("GET", f"/api/v1/plans/{first}?token={first}", token=None)
    made = drumlin("token", "create", "bot", "--role", "producer").stdout.strip()
    with serving(drumlin, token="") as again:
        assert again.token == ""
        assert again.json("GET", "/api/v1/me", token=made)["name"] == "bot"
        assert again.call("GET", "/api/v1/me", token=None, headers=cookie).status == 200
        with closing(sqlite3.connect(drumlin.folder / ".drumlin/state.db")) as state, state:
            state.execute("UPDATE drumlin_logins SET expires_at = '2001-01-01T00:00:00.000000Z'")
        assert again.call("GET", "/api/v1/me", token=None, headers=cookie).status == 401
        drumlin("token", "revoke", "bot")
        assert again.call("GET", "/api/v1/me", token=made).status == 401
    kept = b"".join(path.read_bytes() for path in drumlin.folder.rglob("*") if path.is_file())
    for secret in [first, made, cookie["Cookie"].split("=")[-1]]:
        assert secret.encode() not in kept


def test_tokens_are_listed_and_their_names_are_their_own(drumlin):
    drumlin("token", "create", "ana")
    assert drumlin.error("token", "create", "Ana")["code"] == "token.name-taken"
    assert drumlin.error("token", "revoke", "bo")["code"] == "token.unknown"
    assert "viewer" in drumlin.error("token", "create", "bo", "--role", "x", status=2)["next_step"]
    drumlin("token", "revoke", "ana")
    drumlin("token", "create", "ana", "--role", "admin")
    listed = drumlin.json("token", "list")["tokens"]
    assert [(it["role"], bool(it["revoked_at"])) for it in listed] == [
        ("viewer", True),
        ("admin", False),
    ]
    assert "revoked" in drumlin("token", "list").stdout


def test_tls(drumlin, monkeypatch):
    subprocess.run(
        [
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "ec",
            "-pkeyopt",
            "ec_paramgen_curve:P-256",
            "-nodes",
            "-subj",
            "/CN=test",
            "-addext",
            "subjectAltName=IP:127.0.0.1",
            "-keyout",
            "key.pem",
            "-out",
            "cert.pem",
        ],
        cwd=drumlin.folder,
        check=True,
        capture_output=True,
    )
    with serving(drumlin, "--tls-cert", "cert.pem", "--tls-key", "key.pem") as service:
        service.authority = drumlin.folder / "cert.pem"
        assert service.url.startswith("https://127.0.0.1:")
        assert "Secure" in service.call("POST", "/login", {"token": ADMIN}).headers["Set-Cookie"]
        monkeypatch.setenv("DRUMLIN_TOKEN", ADMIN)
        assert drumlin.error("status", "--server", service.url)["code"] == "service.unreachable"
        monkeypatch.setenv("SSL_CERT_FILE", str(service.authority))
        assert drumlin.json("status", "--server", service.url)["plans"] == []
    swapped = ["--tls-cert", "key.pem", "--tls-key", "cert.pem"]
    assert drumlin.error("serve", *swapped)["code"] == "serve.bad-certificate"
    assert "both" in drumlin.error("serve", "--tls-cert", "cert.pem", status=2)["message"]


def test_what_keeps_it_from_starting_is_named(service, drumlin, monkeypatch):
    taken = urlsplit(service.url).netloc
    assert drumlin.error("serve", "--listen", taken)["code"] == "serve.cannot-listen"
    assert drumlin.json("token", "list")["tokens"] == []
    drumlin.error("serve", "--listen", "localhost", status=2)
    drumlin.write("drumlin.toml", "[serve]\nurl = 'https://a.example/path'\n")
    assert drumlin.error("serve")["code"] == "config.bad-value"
    monkeypatch.setenv("DRUMLIN_TOKEN", "a%41")
    assert drumlin.error("serve")["code"] == "serve.bad-token"
