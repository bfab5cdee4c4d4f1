"""`drumlin serve`, run in the background and called as a client would."""

import http.client
import json
import os
import signal
import ssl
import subprocess
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from harness.program import Drumlin

ADMIN = "an-admin-token-for-the-tests"


def eventually[T](look: Callable[[], T], seconds: float = 120) -> T:
    """The first true value that `look` gives."""
    deadline = time.monotonic() + seconds
    while not (seen := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return seen


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self) -> Any:
        return json.loads(self.text)

    @property
    def failure(self) -> tuple[int, str]:
        """The status, and the diagnostic's code."""
        return self.status, self.json.get("error", self.json)["code"]


@dataclass
class Service:
    process: subprocess.Popen[str]
    log_file: Path
    url: str
    #: An admin's.
    token: str
    #: The authority that signed its certificate.
    authority: Path | None = None

    def call(
        self,
        method: str,
        path: str,
        body: object = None,
        token: str | None = "",
        headers: dict[str, str] | None = None,
    ) -> Answer:
        """Sends the admin's token unless given another, or None. A dict or list goes as JSON."""
        sent = {} if token is None else {"Authorization": f"Bearer {token or self.token}"}
        host = urlsplit(self.url).netloc
        connection = http.client.HTTPConnection(host, timeout=300)
        if self.url.startswith("https:"):
            trust = ssl.create_default_context(cafile=self.authority)
            connection = http.client.HTTPSConnection(host, timeout=300, context=trust)
        data: Any = json.dumps(body) if isinstance(body, dict | list) else body
        try:
            encoded = data.encode() if isinstance(data, str) else data
            connection.request(method, path, encoded, {**sent, **(headers or {})})
            answer = connection.getresponse()
            return Answer(answer.status, answer.headers, answer.read().decode(errors="replace"))
        finally:
            connection.close()

    def json(self, method: str, path: str, body: object = None, token: str = "") -> Any:
        """The document of a call that succeeds."""
        answer = self.call(method, path, body, token)
        assert answer.status == 200, f"{method} {path}: {answer.text}"
        return answer.json

    def new_token(self, name: str, role: str) -> str:
        return str(self.json("POST", "/api/v1/tokens", {"name": name, "role": role})["token"])

    def log(self, message: str | None = None) -> list[Any]:
        lines = [json.loads(line) for line in self.log_file.read_text().split("\n")[:-1]]
        return [line for line in lines if message in (None, line["message"])]

    def stop(self) -> int:
        self.process.send_signal(signal.SIGTERM)
        return self.process.wait(120)


@contextmanager
def serving(
    drumlin: Drumlin, *arguments: object, token: str = ADMIN, env: dict[str, str] | None = None
) -> Iterator[Service]:
    """Runs on a free port. `token` is DRUMLIN_TOKEN; without one, the service's first is used."""
    log_file = drumlin.folder / f"serve-{uuid.uuid4().hex[:8]}.log"
    with log_file.open("w") as log:
        process = subprocess.Popen(
            drumlin.command("serve", "--listen", "127.0.0.1:0", "--log", "json", *arguments),
            cwd=drumlin.folder,
            env={**os.environ, "DRUMLIN_TOKEN": token, **(env or {})},
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
        )
    with process:
        try:
            assert process.stdout
            started = json.loads(process.stdout.readline() or "{}")
            assert "url" in started, log_file.read_text()
            service = Service(process, log_file, started["url"], started.get("token", token))
            yield service
            if process.poll() is None:
                assert service.stop() == 0, log_file.read_text()
        finally:
            process.kill()
