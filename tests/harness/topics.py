"""A feed from the test broker: its topics, its declaration, and its runs in the background."""

import json
import os
import signal
import subprocess
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic

from harness.feeds import Feed, Record, to_json
from harness.service import eventually

#: So that a killed member's partitions soon pass on.
QUICK_GROUP = {"session.timeout.ms": "2000", "heartbeat.interval.ms": "200"}


def toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{json.dumps(k)} = {toml(v)}" for k, v in value.items()) + "}"
    return json.dumps(value)


def declare(feed: Feed, **settings: Any) -> None:
    """Makes this the project's only feed, `crm`."""
    lines = [f"{key} = {toml(value)}" for key, value in ({"table": feed.table} | settings).items()]
    feed.drumlin.write("drumlin.toml", "\n".join(["[feed.crm]", *lines, ""]))


@contextmanager
def running(
    feed: Feed, *options: str, env: Mapping[str, str] | None = None
) -> Iterator[subprocess.Popen[str]]:
    """The feed `crm`. Unless it is killed, it must end well when it is told to."""
    log = feed.drumlin.folder / f"feed-{uuid.uuid4().hex[:8]}.log"
    command = feed.drumlin.command("ingest", "--feed", "crm", *options)
    variables = {**os.environ, **(env or {})}
    with (
        log.open("w") as out,
        subprocess.Popen(
            command, cwd=feed.drumlin.folder, env=variables, stdout=out, stderr=out, text=True
        ) as process,
    ):
        try:
            yield process
            process.terminate()
            assert process.wait(120) in (0, -signal.SIGKILL)
        finally:
            process.kill()
            print(log.read_text())


class Topics:
    """`name` is a topic that does not exist yet, and the group of the feed `crm`."""

    def __init__(self, feed: Feed) -> None:
        self.feed = feed
        self.name = f"topic_{uuid.uuid4().hex[:12]}"
        self.address = os.environ["DRUMLIN_TEST_KAFKA_URL"]
        self.client: dict[str, Any] = {"bootstrap.servers": self.address, "log_level": 0}
        self.admin = AdminClient(self.client)
        self.producer = Producer(self.client | {"message.max.bytes": 20_000_000})
        self.partitions: dict[str, int] = {}

    def create(self, partitions: int = 1, suffix: str = "") -> str:
        topic = self.name + suffix
        self.admin.create_topics([NewTopic(topic, partitions)])[topic].result()
        eventually(lambda: topic in self.admin.list_topics().topics)
        self.partitions[topic] = partitions
        return topic

    def declare(self, **settings: Any) -> None:
        usual = {"kafka": self.address, "topics": self.name, "group": self.name}
        declare(self.feed, **(usual | {"consumer": QUICK_GROUP} | settings))

    def send(self, records: Iterable[Record | bytes], suffix: str = "") -> None:
        """The partitions take turns."""
        topic = self.name + suffix
        for at, record in enumerate(records):
            value = record if isinstance(record, bytes) else to_json(record).encode()
            self.producer.produce(topic, value, partition=at % self.partitions[topic])
        assert self.producer.flush(120) == 0

    def ingest(self, *options: str, status: int = 0) -> Any:
        command = ("ingest", "--feed", "crm", "--until-idle", *options)
        return self.feed.drumlin.json(*command, status=status)

    def status(self) -> Any:
        return self.feed.drumlin.json("feed", "list")["feeds"][0]

    def committed(self) -> int:
        """The sum of the group's offsets."""
        consumer = Consumer(self.client | {"group.id": self.name})
        try:
            every = [
                TopicPartition(topic, number)
                for topic, count in self.partitions.items()
                for number in range(count)
            ]
            return sum(max(0, each.offset) for each in consumer.committed(every, 60))
        finally:
            consumer.close()

    def members(self) -> int:
        """Those of the group that have partitions."""
        group = self.admin.describe_consumer_groups([self.name])[self.name]
        if group.exception() is not None:
            return 0
        return sum(bool(member.assignment.topic_partitions) for member in group.result().members)
