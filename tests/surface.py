"""The public surface, as facts that a program may rely on: names, arguments, flags and routes.

Each key names something that exists. Its value says whether a caller must supply it.
"""

import dataclasses
import inspect
import typing

import typer

import gramvec
import gramvec_trainer
from gramvec_app.cli import app
from tests.app.serving import serving

_KEPT_METHODS = ("__contains__", "__init__")


def public_surface(model_path):
    with serving(model_path) as server:
        document = server.client.get("/openapi.json").json()
    return dict([*_python(gramvec), *_python(gramvec_trainer), *_flags(), *_routes(document)])


def owner_of(name):
    """The function, command or route that an argument, flag or field belongs to."""
    return name.partition("(")[0] if "(" in name else " ".join(name.split()[:2])


def _python(package):
    for name in package.__all__:
        place, value = f"{package.__name__}.{name}", getattr(package, name)
        yield place, False
        if inspect.isfunction(value):
            yield from _arguments(place, value)
        elif inspect.isclass(value):
            yield from _members(place, value)


def _members(place, kind):
    for base in kind.__mro__[1:]:
        if not base.__name__.startswith("_"):
            yield f"{place} is a {base.__name__}", False
    if dataclasses.is_dataclass(kind):
        yield from ((f"{place}.{field.name}", False) for field in dataclasses.fields(kind))
    for at, name in enumerate(getattr(kind, "_fields", ())):
        yield f"{place}[{at}] is {name}", False
    for name in vars(kind):
        # A model comes from `load`, and what its constructor takes is private.
        if (kind, name) != (gramvec.Model, "__init__") and (
            name[0] != "_" or name in _KEPT_METHODS
        ):
            yield f"{place}.{name}", False
            if inspect.isfunction(member := getattr(kind, name)) or inspect.ismethod(member):
                yield from _arguments(f"{place}.{name}", member)


def _arguments(place, function):
    for at, each in enumerate(inspect.signature(function).parameters.values()):
        is_needed = each.default is each.empty and each.kind != each.VAR_KEYWORD
        if each.kind != each.POSITIONAL_ONLY:
            yield f"{place}({each.name}=)", is_needed
        if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD):
            yield f"{place}(argument {at} is {each.name})", is_needed


def _flags():
    for name, command in typer.main.get_command(app).commands.items():
        place = f"gramvec {name}"
        yield place, False
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        for at, each in enumerate(arguments):
            yield f"{place} argument {at}", each.required
        for each in (each for each in command.params if each not in arguments):
            for flag in (*each.opts, *each.secondary_opts):
                yield f"{place} {flag}{'' if each.is_flag else '='}", each.required
            for choice in _choices(each.type_descriptor.annotation):
                yield f"{place} {each.opts[0]}={choice}", False
            if each.envvar:
                yield f"{place} ${each.envvar}", False


def _choices(annotation):
    for part in typing.get_args(annotation):
        yield from [part] if isinstance(part, str) else _choices(part)


def _routes(document):
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            place = f"{method.upper()} {path}"
            yield place, False
            for each in operation.get("parameters", ()):
                yield f"{place} ?{each['name']}", each.get("required", False)
            body = _json_schema(operation.get("requestBody", {}))
            yield from _properties(f"{place} body", body, document)
            reply = _properties(
                f"{place} reply", _json_schema(operation["responses"]["200"]), document
            )
            yield from ((name, False) for name, _ in reply)


def _json_schema(message):
    return message.get("content", {}).get("application/json", {}).get("schema", {})


def _properties(place, schema, document):
    if "$ref" in schema:
        schema = document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    for name, inner in schema.get("properties", {}).items():
        yield f"{place}.{name}", name in schema.get("required", ())
        yield from _properties(f"{place}.{name}", inner, document)
    for inner in [*schema.get("anyOf", ()), *filter(None, [schema.get("items")])]:
        yield from _properties(place, inner, document)
