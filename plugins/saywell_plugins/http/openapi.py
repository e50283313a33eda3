"""The OpenAPI document, made from the same records that requests are checked against."""

import inspect
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from typing import Any, get_args, get_origin

import attrs
from starlette.routing import compile_path

from saywell.plugin import schema_of
from saywell_plugins.http.operations import Operation
from saywell_plugins.http.refusals import MEANINGS, Problem

Schema = dict[str, Any]

JSON = "application/json"
_SCHEMES = {"operator": ["operatorKey"], "session": ["operatorKey", "sessionToken"], "anyone": []}


def describe(operations: Iterable[Operation]) -> Schema:
    records: Schema = {}
    paths: dict[str, Schema] = {}
    for operation in operations:
        _, path, in_path = compile_path(operation.path)
        paths.setdefault(path, {})[operation.method.lower()] = _operation(operation, list(in_path), records)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Saywell", "version": version("saywell")},
        "paths": paths,
        "components": {
            "schemas": records,
            "securitySchemes": {name: {"type": "http", "scheme": "bearer"} for name in _SCHEMES["session"]},
        },
    }


def _operation(operation: Operation, in_path: list[str], records: Schema) -> Schema:
    hints = operation.hints
    parameters = [
        *(_parameter(name, "path", {"type": "string", "minLength": 1}) for name in in_path),
        *(_parameter(name, "header", schema) for name, schema in operation.headers.items()),
    ]
    if query := hints.get("query"):
        parameters += [_parameter(name, "query", s) for name, s in _input(query)["properties"].items()]
    described: Schema = {
        "operationId": operation.handler.__name__,
        "tags": [operation.handler.__module__.rpartition(".")[2]],
        "description": inspect.getdoc(operation.handler),
        "security": [{scheme: []} for scheme in _SCHEMES[operation.audience]],
        "parameters": parameters,
        "responses": {str(operation.status): _success(operation, records)},
    }
    if body := hints.get("body"):
        schema = _named(body.__name__, _input(body), records)
        described["requestBody"] = {"required": True, "content": {JSON: {"schema": schema}}}
    for status in _refusals(operation, bool(in_path)):
        content = {JSON: {"schema": _output(Problem, records)}}
        described["responses"][str(status)] = {"description": MEANINGS[status], "content": content}
    return described


def _success(operation: Operation, records: Schema) -> Schema:
    if operation.status == 204:
        return {"description": "Done."}
    content = (
        operation.content() if operation.content else {JSON: _output(operation.hints["return"], records)}
    )
    return {"description": "Done.", "content": {kind: {"schema": schema} for kind, schema in content.items()}}


def _refusals(operation: Operation, has_id: bool) -> list[int]:
    implied = {
        (401, 403, 422, 503): operation.audience != "anyone",
        (429,): operation.audience == "session",
        (400, 413): "body" in operation.hints,
        (404,): has_id,
    }
    return sorted(
        {*operation.refusals, *(s for statuses, holds in implied.items() if holds for s in statuses)}
    )


def _parameter(name: str, place: str, schema: Mapping[str, Any]) -> Schema:
    schema = dict(schema)
    schema |= schema.pop("anyOf", [{}])[0]  # `X | None` is an X that may be left out.
    return {"name": name, "in": place, "required": place == "path", "schema": schema}


def _input(cls: type) -> Schema:
    schema = schema_of(cls)
    for field in attrs.fields(cls):
        schema["properties"][field.name] |= field.metadata
        if isinstance(field.default, str | int | float):
            schema["properties"][field.name]["default"] = field.default
    return schema


def _output(hint: Any, records: Schema) -> Schema:
    if get_origin(hint) is list:
        return {"type": "array", "items": _output(get_args(hint)[0], records)}
    return _named(hint.__name__.removesuffix("View"), schema_of(hint, all_required=True), records)


def _named(name: str, schema: Schema, records: Schema) -> Schema:
    records[name] = schema
    return {"$ref": f"#/components/schemas/{name}"}
