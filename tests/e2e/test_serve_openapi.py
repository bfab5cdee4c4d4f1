"""The OpenAPI description is valid, and says what the routes really answer."""

import json
import re

import pytest
from harness.service import eventually, serving
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

AVRO = {"schema": json.dumps({"type": "record", "name": "R", "fields": []})}
LEVEL = {"compatibility": "FULL"}
LETTERS = {"feed": "leads"}


def closed(schema):
    """With no members allowed but those described, which the served description leaves open."""
    if isinstance(schema, list):
        return [closed(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    strict = {"additionalProperties": False} if schema.get("type") == "object" else {}
    return (strict if "properties" in schema else {}) | {k: closed(v) for k, v in schema.items()}


class Tour:
    """Calls routes by their described paths, and holds each body and answer to the description."""

    def __init__(self, service):
        self.service = service
        self.description = service.json("GET", "/api/v1/openapi.json")
        self.routes = {
            (method.upper(), path): operation
            for path, operations in self.description["paths"].items()
            for method, operation in operations.items()
            if not path.endswith("{file}")  # The browser's tests load these.
        }
        self.values = {"feed": "leads", "subject": "s", "version": 1}
        self.visited = set()

    def check(self, route, described, document):
        if content := described.get("content", {}).get("application/json"):
            schema = closed(content["schema"] | {"components": self.description["components"]})
            problems = Draft202012Validator(schema).iter_errors(document)
            assert [f"{route} {it.json_path}: {it.message[-200:]}" for it in problems] == []

    def __call__(self, method, pattern, body=None, status=200):
        route = (method, pattern)
        operation = self.routes[route]
        values = self.values | ({"id": 1} if pattern.startswith("/registry") else {})
        path = pattern.format(**values)
        for parameter in operation["parameters"]:
            if parameter["in"] == "query" and parameter["name"] in values:
                path += (
                    f"{'&' if '?' in path else '?'}{parameter['name']}={values[parameter['name']]}"
                )
        if body is not None:
            self.check(route, operation["requestBody"], body)
        answer = self.service.call(method, path, body)
        assert answer.status == status, (route, answer.text)
        described = operation["responses"]["200" if status == 200 else "default"]
        (media_type,) = described["content"]
        assert re.sub(r"vnd\..*\+", "", answer.headers["Content-Type"]).startswith(media_type), (
            route
        )
        self.visited.add(route)
        document = answer.json if media_type == "application/json" else None
        self.check(route, described, document)
        return document


@pytest.mark.engines("postgres")
def test_every_route_answers_as_it_is_described(feed):
    feed.drumlin.write("drumlin.toml", f"[feed.leads]\nhttp = true\ntable = '{feed.table}'")
    model = f"-- @target {feed.table}_2\n-- @append\nSELECT seats FROM {feed.table}"
    with serving(feed.drumlin) as service:
        tour = Tour(service)
        validate(tour.description)
        tour.values |= {"table": feed.table, "name": feed.table}
        version = tour("POST", "/registry/subjects/{subject}/versions", AVRO)
        tour.values["guid"] = version["guid"]
        tour("POST", "/registry/subjects/{subject}", AVRO)
        tour("POST", "/registry/compatibility/subjects/{subject}/versions", AVRO)
        tour("POST", "/registry/compatibility/subjects/{subject}/versions/{version}", AVRO)
        tour("PUT", "/registry/config", LEVEL)
        tour("PUT", "/registry/config/{subject}", LEVEL)
        tour("PUT", "/registry/config", {"compatibility": "x"}, status=422)
        tour("POST", "/api/v1/tokens", {"name": "bo", "role": "viewer"})

        records = "/api/v1/feeds/{feed}/records"
        tour("POST", records, '{"id": 1, "seats": 5}\n{"id": ')
        feed.drumlin.write("models/m.sql", model)
        tour("POST", records, {"id": 2, "seats": "many"})
        tour.values["id"] = tour("GET", "/api/v1/status")["plans"][0]["id"]
        plan = "/api/v1/plans/{id}/"
        tour("POST", plan + "rehearse")
        for method, pattern in tour.routes:
            if method == "GET":
                tour(method, pattern)

        tour("POST", plan + "rollback", {}, status=409)
        tour("POST", plan + "reject", {"comment": "no"})
        tour("POST", plan + "approve", {"comment": "yes"})
        eventually(lambda: tour("POST", plan + "apply")["applied"])
        tour("POST", plan + "rollback", {"dry_run": True})
        tour("POST", plan + "retire")
        tour("GET", "/api/v1/history")
        tour("POST", "/api/v1/dead-letters/replay", LETTERS)
        tour("POST", "/api/v1/dead-letters/discard", LETTERS)
        tour("POST", "/api/v1/feeds/{feed}/pause")
        tour("POST", "/api/v1/feeds/{feed}/resume")
        tour("POST", "/login", {"token": service.token})
        tour("POST", "/logout")
        tour.values["name"] = "bo"
        tour("DELETE", "/api/v1/tokens/{name}")
        tour("DELETE", "/registry/config/{subject}")
        tour("DELETE", "/registry/config")
    assert tour.routes.keys() - tour.visited == set()
