"""The OpenAPI document, and schemathesis against it."""

import subprocess
import sys

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)


def test_the_document_has_schemas_examples_and_limits(http):
    document = http.get("/openapi.json").json()
    operation = document["paths"]["/v1/neighbors"]["get"]
    parameters = {each["name"]: each["schema"] for each in operation["parameters"]}
    assert parameters["k"]["maximum"] == 1000
    assert parameters["word"]["examples"]
    schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
    reply = document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    assert set(reply["required"]) == {"word", "key", "status", "coverage", "neighbors"}
    assert "422" not in operation["responses"]
    assert "openapi.json" in http.get("/docs").text


def test_the_documents_examples_are_valid_requests(http):
    document = http.get("/openapi.json").json()
    posts = {path: each["post"] for path, each in document["paths"].items() if "post" in each}
    del posts["/v1/collections/{name}/records"]  # Its example is of no collection here.
    del posts["/v1/classify"]  # This model has no labels.
    assert len(posts) >= 4
    for path, operation in posts.items():
        name = operation["requestBody"]["content"]["application/json"]["schema"]["$ref"]
        [example] = document["components"]["schemas"][name.rpartition("/")[2]]["examples"]
        assert http.post(path, json=example).status_code == 200


def test_schemathesis_finds_no_crash_and_no_reply_off_its_schema(server, tmp_path):
    # A generated name would nearly always be a 404, and nothing behind it would be reached.
    names = '"query.model" = "topics"\n"query.collection" = "catalogue"\n'
    one = '[[operations]]\ninclude-path = "/v1/correct"\nparameters = { "query.model" = "" }\n'
    one += '[[operations]]\ninclude-path-regex = "/records"\n'
    one += 'parameters = { "path.name" = "catalogue", "path.id" = "V-1" }\n'
    (tmp_path / "schemathesis.toml").write_text(f"[parameters]\n{names}{one}")
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
    options = ["--checks", CHECKS, "--phases", "examples,fuzzing", "--seed", "0"]
    options += [
        "--max-examples",
        "20",
        "--suppress-health-check",
        "all",
        "--request-timeout",
        "240",
    ]
    result = subprocess.run(
        [*command, *options], cwd=tmp_path, capture_output=True, text=True, timeout=600, check=False
    )
    paths = server.client.get("/openapi.json").json()["paths"]
    assert result.returncode == 0, result.stdout + result.stderr
    assert f"Tested: {sum(map(len, paths.values()))}" in result.stdout
    assert not server.events("crash")
