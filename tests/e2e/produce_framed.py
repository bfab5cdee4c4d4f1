"""Writes to Kafka with confluent-kafka's own serializers, in the environment that has them.

Usage: produce_framed.py BROKERS REGISTRY TOPIC FOLDER. The topics are TOPIC.avro, .proto and .json.
"""

import datetime as dt
import importlib
import json
import sys
from decimal import Decimal
from pathlib import Path

import grpc_tools.protoc
from confluent_kafka import Producer
from confluent_kafka import schema_registry as registry
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

BROKERS, REGISTRY, TOPIC, FOLDER = sys.argv[1:]
client = registry.SchemaRegistryClient({"url": REGISTRY})
producer = Producer({"bootstrap.servers": BROKERS})
PREFIX = {"schema.id.serializer": registry.prefix_schema_id_serializer}
HEADER = {"schema.id.serializer": registry.header_schema_id_serializer}

PROTO = """
syntax = "proto3";
import "place.proto";
message Unused { bool unused = 1; }
message Lead { int64 id = 1; string name = 2; Place home = 3; repeated string tags = 4; }
"""


def record(name, **fields):
    members = [{"name": field, "type": kind} for field, kind in fields.items()]
    return {"type": "record", "name": name, "fields": members}


def send(suffix, serialize, value, serialize_key=None):
    topic, headers = f"{TOPIC}.{suffix}", []
    key_context = SerializationContext(topic, MessageField.KEY, headers)
    key = serialize_key({"id": value["id"]}, key_context) if serialize_key else b"\0" * 7 + b"\1"
    data = serialize(value, SerializationContext(topic, MessageField.VALUE, headers))
    producer.produce(topic, data, key, headers=headers)


def send_avro():
    place = registry.Schema(json.dumps(record("Place", city="string")), "AVRO")
    client.register_schema(f"{TOPIC}.place", place)
    references = [registry.SchemaReference("Place", f"{TOPIC}.place", 1)]
    money = {"type": "bytes", "logicalType": "decimal", "precision": 20, "scale": 2}
    day = {"type": "int", "logicalType": "date"}
    lead = record("Lead", id="long", mrr=money, since=day, home="Place")
    value = {"mrr": Decimal("123456789012345678.91"), "since": dt.date(2026, 2, 3)}
    for number, form in enumerate([PREFIX, HEADER], 1):
        schema = registry.Schema(json.dumps(lead), "AVRO", references)
        key = AvroSerializer(client, json.dumps(record("Key", id="long")), conf=form)
        more = {"id": number, "home": {"city": "Köln"}, "tier": "gold"}
        send("avro", AvroSerializer(client, schema, conf=form), value | more, key)
        lead["fields"].append({"name": "tier", "type": ["null", "string"], "default": None})


def send_protobuf():
    Path(FOLDER, "place.proto").write_text('syntax = "proto3"; message Place { string city = 1; }')
    Path(FOLDER, "lead.proto").write_text(PROTO)
    command = ["protoc", f"-I{FOLDER}", f"--python_out={FOLDER}", "place.proto", "lead.proto"]
    assert grpc_tools.protoc.main(command) == 0
    sys.path.insert(0, FOLDER)
    lead = importlib.import_module("lead_pb2").Lead
    for number, form in enumerate([PREFIX, HEADER], 1):
        message = lead(id=2**62 + number, name="é\n", home={"city": "Köln"}, tags=["a", "b"])
        send("proto", ProtobufSerializer(lead, client, form), message)


def send_json():
    schema = {"title": "Lead", "type": "object", "properties": {"id": {"type": "integer"}}}
    for number, form in enumerate([PREFIX, HEADER], 1):
        send(
            "json", JSONSerializer(json.dumps(schema), client, conf=form), {"id": number, "x": "y"}
        )


send_avro()
send_protobuf()
send_json()
assert producer.flush(120) == 0
