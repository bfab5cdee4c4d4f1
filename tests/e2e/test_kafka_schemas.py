"""Messages that name their schemas in a registry, which `drumlin serve` provides."""

import json
import os
import subprocess
from decimal import Decimal
from pathlib import Path

import pytest
from harness.feeds import Feed
from harness.program import Drumlin
from harness.relay import relay
from harness.service import ADMIN, eventually, serving
from harness.topics import running

LEAD = {"type": "record", "name": "Lead", "fields": [{"name": "id", "type": "long"}]}


def framed(number, schema=1):
    return b"\0" + schema.to_bytes(4) + bytes([2 * number])


def registry_url(service):
    return service.url.replace("://", f"://token:{ADMIN}@") + "/registry"


@pytest.fixture
def outside(tmp_path_factory):
    """A registry with a state of its own."""
    with serving(Drumlin(tmp_path_factory.mktemp("registry"))) as service:
        yield service


def test_confluents_serializers(topics, feed, drumlin, warehouse, outside):
    for suffix in [".avro", ".proto", ".json"]:
        topics.create(suffix=suffix)
    python = Path(os.environ["DRUMLIN_DEV_HOME"], "serializers/bin/python")
    arguments = [topics.address, registry_url(outside), topics.name, drumlin.folder]
    subprocess.run(
        [python, "-B", Path(__file__).with_name("produce_framed.py"), *arguments], check=True
    )
    topics.declare(
        topics=f"^{topics.name}",
        table=f"{warehouse.schema}.{{topic}}",
        registry=registry_url(outside),
    )
    result = topics.ingest()
    assert (result["rows"], result["values_parked"]) == (6, 0)

    avro, proto, plain = (
        Feed(drumlin, warehouse, f"{topics.name}_{name}") for name in ["avro", "proto", "json"]
    )
    home = {"city": "Köln"}
    proto.assert_holds(
        [{"id": 2**62 + n, "name": "é\n", "home": home, "tags": ["a", "b"]} for n in (1, 2)]
    )
    plain.assert_holds([{"id": n, "x": "y"} for n in (1, 2)])
    rows = avro.select(f"id, mrr, since, tier, {avro.as_text('home', 'json')}", "ORDER BY id")
    assert [(n, mrr, str(day), tier, json.loads(at)) for n, mrr, day, tier, at in rows] == [
        (1, Decimal("123456789012345678.91"), "2026-02-03", None, home),
        (2, Decimal("123456789012345678.91"), "2026-02-03", "gold", home),
    ]
    assert "date" in warehouse.columns(avro.table)["since"].lower()


@pytest.mark.engines("postgres")
def test_an_outage_of_the_registry_makes_no_dead_letters(topics, feed, outside):
    outside.json("POST", "/registry/subjects/leads/versions", {"schema": json.dumps(LEAD)})
    topics.create()
    topics.send([framed(1), framed(2)])
    with relay(registry_url(outside)) as cut:
        topics.declare(registry=cut.url)
        cut.is_down = True
        with running(feed):
            assert eventually(lambda: topics.status()["problem"])["code"] == "service.unreachable"
            cut.is_down = False
            eventually(lambda: topics.status()["rows"] == 2)
    topics.send([framed(3)])
    topics.declare(registry=registry_url(outside).replace(ADMIN, "wrong"))
    assert topics.ingest(status=1)["error"]["code"] == "registry.bad-answer"
    assert feed.dead_letters() == []
    feed.assert_holds([{"id": 1}, {"id": 2}])


@pytest.mark.engines("postgres")
def test_drumlins_own_registry_and_the_replay_of_what_it_lacked(topics, feed, drumlin, warehouse):
    # This gives id 1 to a schema that no producer wrote with.
    Feed(drumlin, warehouse, "other").load({"id": 1})
    topics.create()
    topics.send([framed(9, schema=1), framed(1, schema=2)])
    topics.declare()
    assert topics.ingest(status=1)["error"]["code"] == "kafka.no-registry"
    topics.declare(registry="drumlin")
    assert topics.ingest(status=4)["dead_letters"] == 2

    drumlin("registry", "register", "leads", drumlin.write("lead.avsc", json.dumps(LEAD)))
    topics.send([framed(2, schema=2)])
    assert topics.ingest()["rows"] == 1
    assert drumlin.json("dead-letters", "replay", "--feed", "crm", status=4)["rows"] == 1
    assert feed.dead_letters() == [(0, "registry.not-found", framed(9, schema=1))]
    feed.assert_holds([{"id": 1}, {"id": 2}])
