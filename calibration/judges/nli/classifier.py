"""The only code that touches torch and transformers: load an NLI model, and ask it about pairs of texts."""

import hashlib
import json
import os
import threading
from collections.abc import Mapping, Sequence
from typing import Any

from calibration.core.errors import MiyarError, quoted

RECOMMENDED_MODEL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
_ENTAILMENT_NAMES = ("entailment", "entailed", "entails", "supported", "supports")
# NLI models learn from short texts, whatever their architecture could take.
_MOST_TOKENS, _FEWEST_TOKENS = 512, 64
_BATCH = 8


def entailment_index(name: str, labels: Mapping[int, str]) -> int:
    """Models order their labels differently, so only the name tells which is entailment."""
    found = [index for index, label in labels.items() if label.lower() in _ENTAILMENT_NAMES]
    if len(found) != 1 or len(labels) < 2:
        raise MiyarError(
            f"{name} is not an NLI model: its labels are {quoted(', '.join(labels.values()))}, and one of several "
            f"must be 'entailment'. Use a model such as {RECOMMENDED_MODEL}, or correct id2label in its config.json."
        )
    return found[0]


class TransformersClassifier:
    """A `Classifier` on a model that transformers loads."""

    def __init__(self, name_or_folder: str) -> None:
        # Left to itself, transformers also asks an online service to convert weights that are in an older format.
        os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", DISABLE_SAFETENSORS_CONVERSION="1")
        # Threads that spin while they wait make each call several times slower on a busy machine.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        try:
            import huggingface_hub.constants
            import torch
            import transformers
        except ImportError as error:
            raise MiyarError(
                f"The offline judge needs miyar's extra 'nli', and {error.name or 'part of it'} is missing. "
                "In miyar's folder, run: pip install '.[nli]'"
            ) from error
        # A notebook may have imported the hub's client before the variable was set.
        huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True

        # The labels come first, so that a wrong model's weights are never downloaded.
        config = _load(transformers.AutoConfig, name_or_folder)
        self._entailment = entailment_index(name_or_folder, config.id2label)
        # A "[SEP]" in a user's text is text.
        self._tokenizer = _load(transformers.AutoTokenizer, name_or_folder, split_special_tokens=True)
        # Half precision is slow on a CPU, and its scores differ between machines.
        self._model, loading = _load(
            transformers.AutoModelForSequenceClassification,
            name_or_folder,
            dtype=torch.float32,
            output_loading_info=True,
        )
        # transformers makes up what is missing, and the verdicts would be noise.
        if loading["missing_keys"]:
            raise MiyarError(f"{name_or_folder} is not a trained NLI model: it lacks {min(loading['missing_keys'])}.")
        if len(self._tokenizer) < config.vocab_size / 2:
            raise MiyarError(f"{name_or_folder} lacks its tokenizer's files. Copy the model's whole folder.")
        # RoBERTa and its kin keep two of their positions for padding.
        positions = getattr(config, "max_position_embeddings", _MOST_TOKENS) - 2
        longest = min(self._tokenizer.model_max_length, positions, _MOST_TOKENS)
        if longest < _FEWEST_TOKENS:
            raise MiyarError(f"{name_or_folder} reads only {longest} tokens. Use a model such as {RECOMMENDED_MODEL}.")
        self.room: int = longest - self._tokenizer.num_special_tokens_to_add(pair=True)
        self._longest = longest
        self.identity: dict[str, object] = {"weights": self._digest(), "entailment_label": self._entailment}
        # A tokenizer keeps state between calls, and torch uses every core for one call anyway.
        self._lock = threading.Lock()

    def count_tokens(self, text: str) -> int:
        with self._lock:
            return len(self._tokenizer(text, add_special_tokens=False, truncation=False, verbose=False)["input_ids"])

    def entailment(self, premises: Sequence[str], statement: str) -> list[float]:
        import torch

        chances: list[float] = []
        with self._lock, torch.inference_mode():
            for start in range(0, len(premises), _BATCH):
                batch = list(premises[start : start + _BATCH])
                pairs = self._tokenizer(
                    batch, [statement] * len(batch), padding=True, truncation=False, return_tensors="pt"
                )
                if pairs["input_ids"].shape[1] > self._longest:
                    raise ValueError("a window is longer than the model can read")
                chances += self._model(**pairs).logits.softmax(dim=-1)[:, self._entailment].tolist()
        return chances

    def _digest(self) -> str:
        """Of what was loaded, so that a name and a copy in a folder are one judge, and new weights are another."""
        digest = hashlib.sha256(json.dumps(self._tokenizer.get_vocab(), sort_keys=True).encode())
        for _, weights in sorted(self._model.named_parameters()):
            digest.update(weights.detach().contiguous().numpy())
        return f"sha256:{digest.hexdigest()}"


def _load(loader: Any, name_or_folder: str, **options: object) -> Any:
    try:
        return loader.from_pretrained(name_or_folder, trust_remote_code=False, **options)
    # The hub's client, the tokenizer and the weights' reader have no common error.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise MiyarError(
            f"Cannot load the NLI model {name_or_folder}. Give a name on the Hugging Face hub, such as "
            f"{RECOMMENDED_MODEL}, or a folder that holds its config.json, weights and tokenizer. "
            f"Models that bring their own code are not run. The cause: {cause}"
        ) from error
