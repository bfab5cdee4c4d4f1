"""Confluent's own client and serializers against a registry: round_trip.py URL TOKEN CASE.

It runs in the environment that has them, in a folder that it may write to.
"""

import json
import sys
from pathlib import Path

from confluent_kafka.schema_registry import (
    RuleSet,
    Schema,
    SchemaReference,
    SchemaRegistryClient,
    SchemaRegistryError,
    header_schema_id_serializer,
)
from confluent_kafka.serialization import MessageField, SerializationContext

URL, TOKEN, CASE = sys.argv[1:]


def client():
    """One with an empty cache, as another program would have."""
    return SchemaRegistryClient({"url": URL, "basic.auth.user.info": f"anyone:{TOKEN}"})


def topic(name):
    return SerializationContext(name, MessageField.VALUE, [])


def refusal(call, *arguments):
    try:
        call(*arguments)
    except SchemaRegistryError as error:
        return error.http_status_code, error.error_code
    raise AssertionError(f"{call} was not refused")


def record(name, *fields):
    return json.dumps({"type": "record", "name": name, "fields": list(fields)})


def avro():
    from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer

    address = record("Address", {"name": "city", "type": "string"})
    client().register_schema("shared/address", Schema(address))
    fields = [{"name": "id", "type": "long"}, {"name": "home", "type": "Address"}]
    uses = [SchemaReference("Address", "shared/address", 1)]
    schema = Schema(record("Customer", *fields), "AVRO", uses)
    value = {"id": 7, "home": {"city": "Zürich"}}
    for settings in [
        {},
        {"auto.register.schemas": False},
        {"auto.register.schemas": False, "use.latest.version": True},
        {"schema.id.serializer": header_schema_id_serializer},
    ]:
        context = topic("customers")
        sent = AvroSerializer(client(), schema, conf=settings)(value, context)
        assert AvroDeserializer(client())(sent, context) == value, settings

    stricter = Schema(record("Customer", *fields, {"name": "tier", "type": "int"}), "AVRO", uses)
    serializer = AvroSerializer(client(), stricter)
    assert refusal(serializer, value | {"tier": 1}, topic("customers")) == (409, 409)
    assert client().get_versions("customers-value") == [1]


def json_schema():
    from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer

    address = {"type": "object", "properties": {"city": {"type": "string"}}}
    client().register_schema("address.json", Schema(json.dumps(address), "JSON"))
    lead = {"title": "Lead", "type": "object", "properties": {"home": {"$ref": "address.json"}}}
    schema = Schema(json.dumps(lead), "JSON", [SchemaReference("address.json", "address.json", 1)])
    value = {"home": {"city": "Oslo"}}
    for settings in [{}, {"auto.register.schemas": False, "use.latest.version": True}]:
        sent = JSONSerializer(schema, client(), conf=settings)(value, topic("leads"))
        reader = JSONDeserializer(None, schema_registry_client=client())
        assert reader(sent, topic("leads")) == value


def protobuf():
    import grpc_tools
    from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
    from grpc_tools import protoc

    texts = {
        "common/money.proto": """syntax = "proto3"; package common;
            message Money { int64 cents = 1; }""",
        "deal.proto": """syntax = "proto3"; import "common/money.proto";
            import "google/protobuf/timestamp.proto"; message Other { string note = 1; }
            message Deal { common.Money worth = 1; google.protobuf.Timestamp at = 2;
                           map<string, string> tags = 3; }""",
    }
    Path("common").mkdir()
    for name, text in texts.items():
        Path(name).write_text(text)
    standard = Path(grpc_tools.__file__).parent / "_proto"
    assert protoc.main(["protoc", "-I.", f"-I{standard}", "--python_out=.", *texts]) == 0
    sys.path.insert(0, ".")
    from deal_pb2 import Deal

    deal = Deal(worth={"cents": 950}, at={"seconds": 5}, tags={"a": "b"})

    def round_trip(name, settings):
        sent = ProtobufSerializer(Deal, client(), settings)(deal, topic(name))
        assert ProtobufDeserializer(Deal, None, client())(sent, topic(name)) == deal, settings

    round_trip("deals", {})
    round_trip("deals", {"auto.register.schemas": False})
    assert client().get_versions("common/money.proto") == [1]

    # As a Java producer or `drumlin registry register` would leave it.
    client().register_schema("money", Schema(texts["common/money.proto"], "PROTOBUF"))
    uses = [SchemaReference("common/money.proto", "money", 1)]
    client().register_schema("typed-value", Schema(texts["deal.proto"], "PROTOBUF", uses))
    round_trip("typed", {"auto.register.schemas": False, "use.latest.version": True})


def administration():
    registry = client()
    first = Schema(record("R", {"name": "a", "type": "int"}))
    second = Schema(record("R", {"name": "a", "type": "int"}, {"name": "b", "type": "int"}))
    name = "crm/o'brien é"
    assert refusal(registry.lookup_schema, name, first) == (404, 40401)
    assert registry.test_compatibility(name, first)
    number = registry.register_schema(name, first)
    assert client().register_schema("other", first) == number
    assert registry.get_subjects() == [name, "other"]
    assert registry.get_subjects(subject_prefix="crm") == registry.get_subjects(limit=1) == [name]
    assert registry.get_subjects_by_schema_id(number) == [name, "other"]
    assert [it.version for it in registry.get_schema_versions(number)] == [1, 1]
    assert client().get_schema(number).schema_str == first.schema_str
    assert sorted(registry.get_schema_types()) == ["AVRO", "JSON", "PROTOBUF"]

    assert refusal(registry.lookup_schema, name, second) == (404, 40403)
    assert refusal(registry.get_schema, 999) == (404, 40403)
    assert refusal(registry.get_version, name, 2) == (404, 40402)
    assert refusal(registry.get_version, name, 0) == (422, 42202)
    assert refusal(registry.get_compatibility, name) == (404, 40408)
    assert refusal(registry.set_compatibility, name, "sideways") == (422, 42203)
    missing = Schema(first.schema_str, "AVRO", [SchemaReference("X", "nowhere", 1)])
    ruled = Schema(first.schema_str, rule_set=RuleSet.from_dict({"domainRules": [{"name": "x"}]}))
    for bad in [Schema("{"), Schema("{}", "XML"), missing, ruled]:
        assert refusal(registry.register_schema, "bad", bad) == (422, 42201)

    assert not registry.test_compatibility(name, second)
    assert not registry.test_compatibility_all_versions(name, second)
    registry.set_compatibility(name, "forward")
    assert (registry.get_compatibility(name), registry.get_compatibility()) == (
        "FORWARD",
        "BACKWARD",
    )
    registry.register_schema(name, second)
    assert client().get_latest_version(name).version == 2
    registry.delete_config(name)
    assert refusal(registry.get_compatibility, name) == (404, 40408)


globals()[CASE]()
