"""A query parameter that the API does not know is refused, and never ignored."""


def test_every_list_takes_its_own_parameters_and_refuses_others(serve):
    http = serve().http
    paths = http.get("/api/openapi.json").json()["paths"]
    lists = {path: each["get"] for path, each in paths.items() if "get" in each and "{" not in path}
    assert {"/api/interactions", "/api/alerts", "/api/cases"} <= lists.keys()
    for path, operation in lists.items():
        refused = http.get(path, params={"agnet": "bot"})
        assert refused.status_code == 400, path
        assert refused.json()["error"].startswith("agnet: no such parameter")
        own = {parameter["name"]: "" for parameter in operation.get("parameters", ())}
        assert "no such parameter" not in http.get(path, params=own).text, path
