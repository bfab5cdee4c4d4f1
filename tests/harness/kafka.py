"""A real Kafka broker, and Kafka Connect with Debezium's connector for Postgres."""

import json
import os
import subprocess
import tempfile
import urllib.error
import urllib.request
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from harness import guarded, servers

USER = "loader"

BROKER = """
process.roles=broker,controller
node.id=1
log.dirs={folder}/log
controller.quorum.voters=1@127.0.0.1:{controller}
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://127.0.0.1:{plain},GUARDED://127.0.0.1:{guarded},CONTROLLER://127.0.0.1:{controller}
advertised.listeners=PLAINTEXT://127.0.0.1:{plain},GUARDED://localhost:{guarded}
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,GUARDED:SASL_SSL,CONTROLLER:PLAINTEXT
ssl.keystore.type=PEM
ssl.keystore.location={folder}/keystore.pem
sasl.enabled.mechanisms=PLAIN
listener.name.guarded.plain.sasl.jaas.config=\
org.apache.kafka.common.security.plain.PlainLoginModule required user_{user}="{password}";
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
allow.everyone.if.no.acl.found=true
super.users=User:ANONYMOUS
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
group.initial.rebalance.delay.ms=0
group.min.session.timeout.ms=1000
log.cleaner.dedupe.buffer.size=2097152
log.index.size.max.bytes=65536
message.max.bytes=20000000
"""

WORKER = """
bootstrap.servers={broker}
listeners=http://127.0.0.1:{port}
key.converter=org.apache.kafka.connect.json.JsonConverter
value.converter=org.apache.kafka.connect.json.JsonConverter
offset.storage.file.filename={folder}/offsets
offset.flush.interval.ms=1000
plugin.discovery=service_load
"""


def java(main_class: str, *arguments: str | Path) -> list[str]:
    home = os.environ["DRUMLIN_DEV_HOME"]
    quick_start = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx768m"]
    options = [*quick_start, "-Djava.net.preferIPv4Stack=true", "-cp", f"{home}/kafka/*"]
    return ["java", *options, main_class, *map(str, arguments)]


def broker_in(folder: Path, port: int, guarded_port: int) -> servers.Starter:
    """`folder` is a guarded.certified_folder()."""
    ports = {"plain": port, "guarded": guarded_port, "controller": servers.free_port()}
    keys = [(folder / name).read_text() for name in ("key.pem", "cert.pem")]
    (folder / "keystore.pem").write_text("".join(keys))
    config = folder / "broker.properties"
    text = BROKER.format(folder=folder, user=USER, password=guarded.PASSWORD, **ports)
    config.write_text(text, encoding="latin-1")
    prepare = ["format", "--cluster-id", "drumlin-test-cluster", "--config", str(config)]
    subprocess.run(java("kafka.tools.StorageTool", *prepare), check=True, capture_output=True)
    return lambda: servers.running(java("kafka.Kafka", config), lambda: servers.listens(port))


@contextmanager
def broker() -> Iterator[str]:
    """Yields HOST:PORT. A second listener wants TLS and SASL PLAIN, as USER with guarded.PASSWORD:
    DRUMLIN_TEST_GUARDED_KAFKA_URL has its address and DRUMLIN_TEST_KAFKA_CA_FILE its certificate.
    An access rule for a topic or a group binds only that user.
    """
    port, guarded_port = servers.free_port(), servers.free_port()
    with guarded.certified_folder() as folder, broker_in(folder, port, guarded_port)():
        os.environ["DRUMLIN_TEST_GUARDED_KAFKA_URL"] = f"localhost:{guarded_port}"
        os.environ["DRUMLIN_TEST_KAFKA_CA_FILE"] = str(folder / "cert.pem")
        yield f"127.0.0.1:{port}"


def call(url: str, method: str = "GET", body: object = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"Content-Type": "application/json"}, method=method)
    with urllib.request.urlopen(request, timeout=servers.START_SECONDS) as response:
        return json.loads(response.read() or "null")


@contextmanager
def connect() -> Iterator[str]:
    """Yields the URL of its REST API. It needs the broker."""
    port = servers.free_port()
    url = f"http://127.0.0.1:{port}"

    def ready() -> bool:
        try:
            return bool(call(f"{url}/health")["status"] == "healthy")
        except urllib.error.URLError:
            return False

    with tempfile.TemporaryDirectory(prefix="drumlin-connect-") as folder:
        config = Path(folder, "worker.properties")
        address = os.environ["DRUMLIN_TEST_KAFKA_URL"]
        config.write_text(WORKER.format(broker=address, port=port, folder=folder))
        with servers.running(java("org.apache.kafka.connect.cli.ConnectStandalone", config), ready):
            yield url


@contextmanager
def debezium(schema: str, settings: Mapping[str, str] = {}) -> Iterator[str]:
    """Captures a schema of the test Postgres into the topics SCHEMA.SCHEMA.TABLE, beginning with a
    snapshot. Yields the connector's URL.
    """
    source = urlsplit(os.environ["DRUMLIN_TEST_POSTGRES_URL"])
    config = {
        "connector.class": "io.debezium.connector.postgresql.PostgresConnector",
        "database.hostname": source.hostname,
        "database.port": source.port,
        "database.user": source.username,
        "database.password": source.password or "unused",
        "database.dbname": source.path.removeprefix("/"),
        "plugin.name": "pgoutput",
        "topic.prefix": schema,
        "schema.include.list": schema,
        "slot.name": schema,
        "slot.drop.on.stop": "true",
        "publication.name": schema,
        # A publication of all tables would stop other tests' updates of tables with no key.
        "publication.autocreate.mode": "filtered",
        "poll.interval.ms": "50",
        **settings,
    }
    url = f"{os.environ['DRUMLIN_TEST_CONNECT_URL']}/connectors/{schema}"
    call(f"{url}/config", "PUT", config)
    try:
        yield url
    finally:
        call(url, "DELETE")
