"""Jobs that feed a table from files or Kafka, with drift and records that cannot be read."""

import json
from collections.abc import Callable, Iterator
from urllib.parse import unquote

from confluent_kafka import Producer
from confluent_kafka.admin import AdminClient, NewTopic

from chaos import checker, steward
from chaos.checker import Record
from chaos.rounds import Round

DAYS = 5
#: From these days on, `amount` has fractions, which widens it, and `score` has text, which is
#: parked until its conversion is approved.
FRACTIONS_FROM, TEXT_FROM = 1, 2
PARTITIONS = 3

Sender = Callable[[list[tuple[int, str]]], None]


def record(round: Round, key: int, day: int) -> Record:
    data = round.data
    made: Record = {"id": key, "name": f'it\'s "{data.getrandbits(40):x}"\\\n'}
    made["amount"] = data.randrange(10**6) + (0.25 if day >= FRACTIONS_FROM else 0)
    made["score"] = f"grade {data.randrange(99)}" if day >= TEXT_FROM else data.randrange(99)
    for each in range(day + 1):
        if data.random() < 0.8:
            made[f"note_{each}"] = data.choice([None, *[f"{data.getrandbits(32):x}"] * 4])
    return made


def file_sender(round: Round, settings: str) -> Sender:
    (round.folder / "drumlin.toml").write_text(f'{settings}files = "*.jsonl"\n')
    files = [0]

    def send(lines: list[tuple[int, str]]) -> None:
        """The first half makes the last file grow, and the rest is a new one."""
        middle = len(lines) // 2
        for number, part in [(files[-1], lines[:middle]), (len(files), lines[middle:])]:
            with (round.folder / f"{number:03}.jsonl").open("a") as file:
                file.writelines(f"{line}\n" for _, line in part)
        files.append(len(files))

    return send


def kafka_sender(round: Round, settings: str) -> Sender:
    broker = round.lane.broker
    assert broker
    address = f"127.0.0.1:{broker.port}"
    topic = f"{round.client.engine}_{round.schema}"
    # So that a killed member's partitions soon pass on.
    quick = '{ "session.timeout.ms" = "1500", "heartbeat.interval.ms" = "200" }'
    settings += f'kafka = "{address}"\ntopics = "{topic}"\ngroup = "{topic}"\nconsumer = {quick}\n'
    (round.folder / "drumlin.toml").write_text(f"{settings}batch_ms = 0\n")
    round.reads_kafka = True
    client = {"bootstrap.servers": address, "log_level": 0}
    with broker.outage:
        admin = AdminClient(client)
        admin.create_topics([NewTopic(topic, PARTITIONS)])[topic].result()

    def send(lines: list[tuple[int, str]]) -> None:
        with broker.outage:
            producer = Producer(client | {"enable.idempotence": True})
            for key, line in lines:
                producer.produce(topic, line.encode(), partition=key % PARTITIONS)
            if producer.flush(120):
                raise RuntimeError("the broker did not take every message")

    return send


def feed(round: Round, sender: Callable[[Round, str], Sender], keyed: bool) -> Iterator[None]:
    send = sender(round, f'[feed.crm]\ntable = "{round.table}"\n' + 'key = "id"\n' * keyed)
    expected: dict[int, Record] = {}
    unreadable: list[str] = []
    for day in range(DAYS):
        lines = []
        for _ in range(round.data.randrange(20, 200)):
            key = round.data.randrange(150) if keyed else len(expected)
            made = record(round, key, day)
            expected[key] = expected.get(key, {}) | made
            lines.append((key, json.dumps(made)))
        unreadable.append(f'{{"id": broken on day {day}')
        lines.insert(round.data.randrange(len(lines)), (day, unreadable[-1]))
        send(lines)
        round.other_writer.coming = [f"note_{day}"]

        round.persist("ingest", "--feed", "crm", "--until-idle")
        if day == TEXT_FROM + 1:
            steward.apply_plan(round, "status")
        letters = round.state("SELECT raw FROM {}drumlin_dead_letters")
        round.check(
            checker.values(list(expected.values()), checker.read(round.client, round.table))
            + checker.differences(unreadable, [unquote(raw) for (raw,) in letters])
        )
        yield
