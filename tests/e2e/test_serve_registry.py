"""/registry, used by Confluent's own client."""

import json
import os
import subprocess
import uuid
from pathlib import Path

import pytest
from harness.service import eventually, serving

SCHEMA = {"type": "record", "name": "R", "fields": [{"name": "id", "type": "long"}]}


def run_case(drumlin, service, token, case):
    python = Path(os.environ["DRUMLIN_DEV_HOME"]) / "serializers/bin/python"
    script = Path(__file__).parents[1] / "server/round_trip.py"
    command = [python, "-B", script, service.url + "/registry", token, case]
    subprocess.run(command, cwd=drumlin.folder, check=True, timeout=300)


@pytest.mark.parametrize("language", ["avro", "json_schema", "protobuf"])
def test_serializers_and_deserializers_work_with_references(drumlin, language):
    with serving(drumlin) as service:
        run_case(drumlin, service, service.new_token("orders app", "producer"), language)
    assert {it["author"] for it in drumlin.json("registry", "list")["versions"]} == {"orders app"}


@pytest.mark.parametrize("state", ["sqlite", "postgres"])
def test_the_client_lists_checks_and_configures_and_gets_confluents_codes(drumlin, state):
    if state == "postgres":
        url = os.environ["DRUMLIN_TEST_POSTGRES_URL"]
        drumlin.options = ["--state", url, "--env", f"e{uuid.uuid4().hex}"]
    with serving(drumlin) as service:
        run_case(drumlin, service, service.token, "administration")
        for path, code in [
            ("/schemas/ids/x", "registry.unknown-schema"),
            ("/subjects/other/versions/x", "registry.bad-version"),
            ("/config/other", "registry.no-level"),
        ]:
            assert service.call("GET", "/registry" + path).json["code"] == code
        assert service.call("PUT", "/registry/config").json["code"] == "registry.bad-level"
        assert service.json("GET", "/registry/config/other?defaultToGlobal=true")
        assert service.call("DELETE", "/registry/subjects/other").json["error_code"] == 405


@pytest.mark.engines("postgres")
def test_a_registered_schema_wakes_the_watcher(drumlin, warehouse):
    table = f"{warehouse.schema}.customers"
    watch = f"[[watch]]\nsubject = 'customers-value'\ntable = '{table}'\n"
    drumlin.write("drumlin.toml", f"[serve]\nwatch_seconds = 100000\n{watch}")
    with serving(drumlin) as service:
        said = eventually(lambda: service.log("watcher"))
        assert said[0]["code"] == "registry.unknown-subject"
        body = {"schema": json.dumps(SCHEMA)}
        service.json("POST", "/registry/subjects/customers-value/versions", body)
        assert "id" in eventually(lambda: warehouse.columns(table))
