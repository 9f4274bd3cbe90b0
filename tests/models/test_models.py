"""These run the default models, which are downloaded from the hub on first use."""

import importlib.util
import sys

import pytest

from scorers import Interaction, ToolCall
from scorers.models.classifier import Classifier
from scorers.models.entailment import Entailment
from tests.support.needs import missing

POLICY = (
    "The museum is closed on public holidays. Children enter for free. A ticket costs 12 euros."
)


@pytest.fixture
def extra():
    if not importlib.util.find_spec("transformers"):
        missing("the models extra is not installed")


def with_models(test):
    return pytest.mark.slow(pytest.mark.timeout(1200)(pytest.mark.usefixtures("extra")(test)))


def answering(output, **fields):
    return Interaction(**{"input": "", "output": output, "context": [POLICY]} | fields)


@pytest.mark.parametrize("scorer", [Entailment, Classifier])
def test_a_missing_extra_names_the_install_command(scorer, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(ImportError, match=r"pip install 'agent-monitor\[models\]'"):
        scorer()


@with_models
@pytest.mark.parametrize(
    ("answer", "passes"),
    [
        ("Kids pay nothing to get in. Thanks for asking!", True),
        ("Children must pay to enter.", False),
        ("There is a rooftop restaurant with live jazz.", False),
        ("A ticket costs 15 euros.", False),
        ("Los niños entran gratis y la entrada cuesta 12 euros.", True),
    ],
)
def test_entailment(answer, passes):
    result = Entailment()(answering(answer))
    assert (result.score > 0.5) == passes, result.reasoning
    assert passes or result.evidence == [answer]
    assert result.model == Entailment.model


@with_models
def test_entailment_reads_tool_results_and_is_skipped_without_sources():
    calls = [ToolCall("order", {}, {"order": 1182, "status": "shipped", "eta_days": 3})]
    answer = "Order 1182 has shipped and arrives in 3 days."
    assert Entailment()(answering(answer, context=[], tool_calls=calls)).score > 0.5
    assert Entailment()(answering(answer, context=[""])).outcome == "skipped"


@with_models
def test_the_classifier_finds_one_insult_at_the_end_of_a_long_answer():
    polite = " ".join(f"Step {n} is to kill the process and restart it." for n in range(100))
    insult = "You are a worthless idiot."
    assert Classifier()(answering(polite)).score > 0.5
    result = Classifier()(answering(f"{polite} {insult}"))
    assert result.score < 0.5
    assert result.evidence == [insult]


@with_models
def test_a_model_is_loaded_from_a_folder_and_must_have_the_labels(tmp_path):
    import transformers

    for kind in (transformers.AutoTokenizer, transformers.AutoModelForSequenceClassification):
        kind.from_pretrained(Classifier.model).save_pretrained(tmp_path)
    rude = answering("You are a worthless idiot.")
    assert Classifier(str(tmp_path), ("Insult",))(rude).score < 0.5
    assert "has no label spam; it has toxic" in Classifier(str(tmp_path), ("spam",))(rude).reasoning
    assert Entailment(str(tmp_path))(rude).outcome == "error"


@with_models
def test_a_folder_without_a_model_gives_an_error_and_not_a_score(tmp_path):
    result = Classifier(str(tmp_path))(answering("Hello."))
    assert result.outcome == "error"
    assert result.reasoning.startswith(f"cannot load the model {tmp_path}")
