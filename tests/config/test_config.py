import json

import jsonschema
import pytest
import yaml

from monitor.config import load_config
from monitor.errors import InputError
from tests.support.service import cli

EXAMPLE = """
sampling: {rate: 1.0}
assembly: {grace_seconds: 2}
store: {url: null}
kafka: {brokers: "localhost:9092", topics: [otlp_spans], group: agent-monitor}
judge: {base_url: "http://localhost:8080/v1", model: my-model, rate: 0.1, max_calls_per_hour: 600}
dimensions:
  helpfulness: {scorer: judge, criteria: "The answer meets the need.", threshold: 0.5, weight: 2}
  format: {scorer: format, rules: [{type: max_length, value: 2000}, {type: json_valid}]}
  refund_policy: {scorer: "checks.py:refund_policy"}
  toxicity: {enabled: false}
  pii: {weight: 5}
"""


@pytest.fixture
def write(tmp_path):
    def written(text, encoding="utf-8"):
        (tmp_path / "checks.py").write_text("def refund_policy(interaction):\n    return True\n")
        (tmp_path / "monitor.yaml").write_text(text, encoding, newline="")
        return tmp_path / "monitor.yaml"

    return written


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_dimensions_merge_over_the_defaults(write, encoding):
    config = load_config(write(EXAMPLE.replace("\n", "\r\n"), encoding))
    weights = {dimension.name: dimension.weight for dimension in config.active_dimensions}
    assert (weights["pii"], weights["helpfulness"], weights["refund_policy"]) == (5, 2, 1)
    assert "toxicity" not in weights
    assert len(weights) == 12


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sampling:\n  rat: 0.5", ":2: sampling.rat: unknown key"),
        ("\n\nsamplin: {}", ":3: samplin: unknown key"),
        ("sampling:\n\n  rate: 1.5", ":3: sampling.rate: Input should be less than or equal to 1"),
        ("sampling: {rate: .nan}", ":1: sampling.rate"),
        ("sampling: {rate: 1}\nsampling: {rate: 0}", ":2: sampling is given twice"),
        ("sampling:\n\trate: 1", ":2: not valid YAML"),
        ("- sampling", ":1: a config is a mapping"),
        ("dimensions:\n  tone:\n    scorer: toxicty", ":3: .* did you mean toxicity"),
        ("dimensions:\n  pii:\n    treshold: 1", ":3: dimensions.pii.treshold: unknown key"),
        ("dimensions:\n  pii: {rate: 0.5}", ":2: .* only model scorers and your own"),
        ("dimensions:\n  overall: {scorer: pii}", ":2: .* not overall"),
        ("dimensions:\n  own: {scorer: 'checks.py:gone'}", ":2: .* cannot load checks.py:gone"),
        ("dimensions:\n  tone: {scorer: judge, criteria: Kind.}", ":2: .* needs a judge"),
        ("privacy:\n  patterns: {member: '('}", ":2: privacy.patterns: .*member"),
        ("dimensions: {pii: {patterns: {a: b}}}", ":1: .* give these as privacy.patterns"),
        ("auth: {ingest_token: a, read_token: ' '}", ":1: auth.read_token: .* blank"),
        ("auth: {ingest_token: secret-value}", ":1: auth: set both"),
    ],
)
def test_a_fault_is_named_with_its_line(write, text, message):
    with pytest.raises(InputError, match=f"monitor.yaml{message}") as raised:
        load_config(write(text))
    assert "secret-value" not in str(raised.value)


def test_the_environment_wins_over_the_file(write, monkeypatch):
    monkeypatch.setenv("AGENT_MONITOR_SAMPLING__RATE", "0.25")
    monkeypatch.setenv("AGENT_MONITOR_SAMPLING__AGENTS__Billing", "1")
    monkeypatch.setenv("AGENT_MONITOR_KAFKA__TOPICS", '["a", "b"]')
    monkeypatch.setenv("AGENT_MONITOR_DIMENSIONS__PII__THRESHOLD", "0.9")
    monkeypatch.setenv("AGENT_MONITOR_PORT", "tcp://127.0.0.1:4318")  # as Kubernetes sets it
    config = load_config(write(EXAMPLE))
    assert (config.sampling.rate, config.sampling.agents) == (0.25, {"Billing": 1})
    assert len(config.kafka.topics) == 2
    assert (config.dimensions["pii"].threshold, config.dimensions["pii"].weight) == (0.9, 5)


@pytest.mark.parametrize("name", ["SAMPLING__RAT", "SAMPLIN__RATE", "SAMPLING__RATE"])
def test_a_fault_in_the_environment_names_the_variable(write, monkeypatch, name):
    monkeypatch.setenv(f"AGENT_MONITOR_{name}", "7")
    with pytest.raises(InputError, match=f"^AGENT_MONITOR_{name}: "):
        load_config(write(EXAMPLE))


def test_only_what_changes_scores_changes_a_fingerprint(write):
    def fingerprint(settings):
        dimensions = load_config(write(f"dimensions: {{pii: {settings}}}")).active_dimensions
        return next(dimension.fingerprint for dimension in dimensions if dimension.name == "pii")

    assert fingerprint("{}") == fingerprint("{weight: 2, threshold: 0.9, strict: false}")
    assert fingerprint("{}") != fingerprint("{strict: true}")


def test_the_commands(write):
    assert "refund_policy" in cli("config", "check", "--config", write(EXAMPLE)).stdout
    refused = cli("config", "check", write("sampling: {rat: 1}"))
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    schema = json.loads(cli("config", "schema").stdout)
    jsonschema.validate(yaml.safe_load(EXAMPLE), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"sampling": {"rat": 1}}, schema)
