"""Generated requests: no server error, and every answer as the OpenAPI document says."""

import subprocess
import sys

import pytest

from tests.support.site import GREETED, INVENTED, ODD, REFUSED, fill, raise_drop

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_schema_conformance"
)


@pytest.mark.slow
@pytest.mark.timeout(1200)
def test_the_api_holds_to_its_document(serve, store_config, tmp_path):
    service = serve(store_config)
    fill(service, GREETED, INVENTED, REFUSED, ODD)
    raise_drop(service, "shop", "factual_consistency")
    service.http.post("/api/batches", json={"size": 3, "ratings_each": 2}).raise_for_status()
    for rater in ({"rater": "first"}, {"rater": "second"}):
        task = service.http.post("/api/batches/1/claim", json=rater).json()["task"]["id"]
        rating = rater | {"scores": {"helpfulness": 1, "accuracy": 5}}
        service.http.post(f"/api/tasks/{task}/submit", json=rating).raise_for_status()

    options = ["--checks", CHECKS, "--max-examples", "30", "--seed", "1", "--no-color"]
    run = subprocess.run(
        [
            sys.executable,
            "-m",
            "schemathesis.cli",
            "run",
            f"{service.url}/api/openapi.json",
            *options,
        ],
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert run.returncode == 0, run.stdout + run.stderr + service.log
    paths = service.http.get("/api/openapi.json").json()["paths"]
    assert f"Tested: {sum(map(len, paths.values()))}" in run.stdout, run.stdout
