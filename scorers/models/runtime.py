"""Loads a text classification model from the Hugging Face hub or a folder, and runs it."""

import importlib
import importlib.util
import threading
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

_MAX_TOKENS = 512
_RETRY_SECONDS = 60


class ModelError(Exception):
    """The model cannot be loaded, or does not suit the scorer."""


def require_extra() -> None:
    if not all(importlib.util.find_spec(package) for package in ("torch", "transformers")):
        raise ImportError("this scorer needs the models extra: pip install 'agent-monitor[models]'")


class Model:
    def __init__(self, name: str) -> None:
        self._torch: Any = importlib.import_module("torch")
        transformers: Any = importlib.import_module("transformers")
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._torch.set_num_threads(1)  # a sidecar leaves the other cores to the agent
        location = str(Path(name).expanduser()) if name.startswith("~") else name
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(
            location, trust_remote_code=False
        )
        # Where the processor has them, 16-bit numbers are three times as fast, in half the memory.
        has_bfloat16 = self._torch.cpu.get_capabilities().get("avx512_bf16")
        precision = self._torch.bfloat16 if has_bfloat16 else self._torch.float32
        self._network, report = transformers.AutoModelForSequenceClassification.from_pretrained(
            location, dtype=precision, trust_remote_code=False, output_loading_info=True
        )
        if report["missing_keys"]:  # transformers would fill them with random weights
            raise ModelError("it was not trained to classify text")
        config = self._network.config
        self.labels: list[str] = [config.id2label[i].lower() for i in range(config.num_labels)]
        self._independent_labels = (
            config.problem_type == "multi_label_classification" or config.num_labels == 1
        )
        self._max_tokens = min(_MAX_TOKENS, self._tokenizer.model_max_length)
        self._lock = threading.Lock()

    def classify(self, *texts: str) -> dict[str, float]:
        """The probability of each label, for one text or a pair."""
        with self._lock, self._torch.inference_mode():
            inputs = self._tokenizer(
                *texts, truncation=True, max_length=self._max_tokens, return_tensors="pt"
            )
            logits = self._network(**inputs).logits[0].float()
            chances = logits.sigmoid() if self._independent_labels else logits.softmax(-1)
        return dict(zip(self.labels, chances.tolist(), strict=True))


_loaded: dict[str, Model] = {}
_failed: dict[str, tuple[float, str]] = {}
_loading = threading.Lock()


def load(name: str, needed_labels: Iterable[str]) -> Model:
    model = _load_once(name)
    for label in needed_labels:
        if label.lower() not in model.labels:
            raise ModelError(
                f"the model {name} has no label {label}; it has {', '.join(model.labels)}"
            )
    return model


def _load_once(name: str) -> Model:
    """The model, loaded once per process. After a failure, the hub is left alone for a while."""
    with _loading:
        if name not in _loaded:
            retry_at, cause = _failed.get(name, (0.0, ""))
            if time.monotonic() < retry_at:
                raise ModelError(cause)
            try:
                _loaded[name] = Model(name)
            except (OSError, ValueError, ModelError) as error:
                cause = f"cannot load the model {name}: {' '.join(str(error).split())}"
                _failed[name] = (time.monotonic() + _RETRY_SECONDS, cause)
                raise ModelError(cause) from error
        return _loaded[name]
