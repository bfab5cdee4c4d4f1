"""Stand-ins for Slack's incoming webhooks and PagerDuty's Events API v2, which cannot run locally,
and a plain webhook. The first two refuse what those services' documentation says that they do."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

ROUTING_KEY = "0123456789abcdef0123456789abcdef"
PATHS = {"/services/T0/B0/s3cret": "slack", "/v2/enqueue": "pagerduty", "/hook": "webhook"}


def slack_takes(message: Any) -> bool:
    texts = [block["text"] for block in message.get("blocks", [])]
    return bool(message["text"]) and all(
        text["type"] in ("plain_text", "mrkdwn") and 1 <= len(text["text"]) <= 3000
        for text in texts
    )


def pagerduty_takes(event: Any) -> bool:
    if event["routing_key"] != ROUTING_KEY or not 1 <= len(event["dedup_key"]) <= 255:
        return False
    if event["event_action"] == "resolve":
        return True
    payload = event["payload"]
    return (
        event["event_action"] == "trigger"
        and 1 <= len(payload["summary"]) <= 1024
        and bool(payload["source"])
        and payload["severity"] in ("critical", "error", "warning", "info")
        and datetime.fromisoformat(payload["timestamp"]).tzinfo is not None
        and all(link["href"] for link in event.get("links", []))
    )


@dataclass
class Receivers:
    url: str = ""
    #: What each has taken.
    slack: list[Any] = field(default_factory=list)
    pagerduty: list[Any] = field(default_factory=list)
    webhook: list[Any] = field(default_factory=list)
    #: By receiver: the statuses of its next answers. 0 is no answer until the test ends.
    faults: dict[str, list[int]] = field(default_factory=dict)
    closing: threading.Event = field(default_factory=threading.Event)

    def take(self, name: str, message: Any, authorization: str | None) -> int:
        if self.faults.get(name):
            return self.faults[name].pop(0)
        if name == "webhook" and authorization != "Bearer s3cret":
            return 401
        if not {"slack": slack_takes, "pagerduty": pagerduty_takes}.get(name, bool)(message):
            return 400
        getattr(self, name).append(message)
        return 202 if name == "pagerduty" else 200

    def variables(self) -> dict[str, str]:
        """Those that `settings` uses."""
        return {
            "SLACK_URL": f"{self.url}/services/T0/B0/s3cret",
            "ROUTING_KEY": ROUTING_KEY + "\n",
            "HOOK_TOKEN": "s3cret",
        }

    def settings(self) -> str:
        """All three, for drumlin.toml."""
        return (
            '[[alerts.receiver]]\ntype = "slack"\nurl = "${SLACK_URL}"\n'
            '[[alerts.receiver]]\ntype = "pagerduty"\nrouting_key = "${ROUTING_KEY}"\n'
            f'url = "{self.url}/v2/enqueue"\n'
            f'[[alerts.receiver]]\ntype = "webhook"\nurl = "{self.url}/hook"\n'
            'headers = { Authorization = "Bearer ${HOOK_TOKEN}" }\n'
        )

    def told(self) -> list[tuple[str, str, str]]:
        """The status, level and kind of each message to the webhook."""
        return [(each["status"], each["level"], each["kind"]) for each in self.webhook]


@contextmanager
def receivers() -> Iterator[Receivers]:
    state = Receivers()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status = 415
            if self.headers["Content-Type"] == "application/json":
                status = state.take(PATHS[self.path], message, self.headers["Authorization"])
            if status == 0:
                state.closing.wait()
                return
            self.send_response(status)
            self.end_headers()
            # As some servers do, which is why an answer's body must not be kept.
            self.wfile.write(self.path.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        state.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield state
        finally:
            state.closing.set()
            server.shutdown()
