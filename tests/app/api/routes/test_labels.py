"""Classifying texts over HTTP."""

import pytest

import gramvec
from tests.app.api.routes.test_queries import answer, refusal
from tests.app.serving import metric, serving
from tests.helpers import wait_until


def test_labels_arrive_with_a_new_model_and_are_the_librarys(model, tuned, tmp_path):
    path = gramvec.reindex(model, tmp_path / "m").path
    with serving(path, "--reload-seconds", 0.05, "--max-results", 500) as server:
        http = server.client

        def post(texts, **options):
            return http.post("/v1/classify", json={"texts": texts, **options})

        assert refusal(post(["sushi"]))["param"] == "model"
        assert answer(http.get("/v1/models/m"))["labels"] == []
        gramvec.reindex(tuned, path, force=True)
        wait_until(lambda: answer(http.get("/v1/models/m"))["labels"] == list(tuned.labels))
        for texts in (["sushi"], ["piano please", ""] * 100):
            data = answer(post(texts, k=2))["data"]
            for each, expected in zip(data, tuned.classify(texts, 2), strict=True):
                assert each["predictions"] == [pytest.approx(x._asdict()) for x in expected]
        assert refusal(post(["a"] * 300, k=2))["code"] == "limit_exceeded"
        assert refusal(post(["a"], k=0))["param"] == "k"
        assert metric(server, "gramvec_requests_total", route="/v1/classify", status="200") == 2
