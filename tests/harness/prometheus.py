"""Real Prometheus, with the configuration and the rules that the project ships."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.error import URLError
from urllib.parse import urlencode, urlsplit
from urllib.request import urlopen

from harness.servers import free_port, running

DEPLOY = Path(__file__).parents[2] / "deploy"


@dataclass
class Prometheus:
    url: str

    def get(self, path: str, **parameters: str) -> Any:
        with urlopen(f"{self.url}/api/v1/{path}?{urlencode(parameters)}", timeout=60) as answer:
            return json.load(answer)["data"]

    def query(self, expression: str) -> list[tuple[dict[str, str], float]]:
        found = self.get("query", query=expression)["result"]
        return [(each["metric"], float(each["value"][1])) for each in found]

    def is_ready(self) -> bool:
        try:
            return bool(self.query("vector(1)"))
        except URLError, ConnectionError:
            return False


@contextmanager
def prometheus(folder: Path, targets: list[str], token: str) -> Iterator[Prometheus]:
    """Scrapes the services at those URLs, every two seconds."""
    shutil.copytree(DEPLOY / "prometheus", folder)
    (folder / "drumlin.token").write_text(token + "\n")
    config = folder / "prometheus.yml"
    addresses = json.dumps([urlsplit(url).netloc for url in targets])
    config.write_text(
        config.read_text().replace('["127.0.0.1:8642"]', addresses)
        + "global: {scrape_interval: 2s, evaluation_interval: 1s}\n"
    )
    address = f"127.0.0.1:{free_port()}"
    server = Prometheus(f"http://{address}")
    flags = [f"--config.file={config}", f"--storage.tsdb.path={folder / 'data'}"]
    with running(["prometheus", *flags, f"--web.listen-address={address}"], server.is_ready):
        yield server
