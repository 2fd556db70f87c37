"""Print how often language detection is right: python -m benchmarks.detection

NoMIRACL's rows need MIYAR_PUBLIC_DATA. The demo's questions and those in detection_*.toml are model-written.
"""

import os
import time
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import permutations
from pathlib import Path
from typing import TypeVar

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from calibration.core.identity import Content
from calibration.core.languages import UNKNOWN
from calibration.importing.detection.alphabets import spellings
from calibration.importing.detection.detector import LanguageDetector
from examples.nomiracl import ratings

LANGUAGES = ("he", "ar", "fa", "en")
_HERE = Path(__file__).parent

Case = TypeVar("Case")
Questions = list[tuple[str, str]]
Items = list[tuple[Content, str]]


def nomiracl_items(clone: Path) -> Items:
    return [
        (Content(row["question"], tuple(row["contexts"])), row["language"])
        for row in ratings(clone, ("ar", "fa", "en"), ["gpt-4-azure"], with_labels=False)
        if "question" in row
    ]


def nomiracl_questions(items: Items) -> dict[str, Questions]:
    def asked_in(language: str) -> Questions:
        return [(content.question, tag) for content, tag in items if tag == language]

    return {
        "NoMIRACL, Arabic": asked_in("ar"),
        "NoMIRACL, Arabic with Persian yeh and kaf": [(spellings(text)[1], tag) for text, tag in asked_in("ar")],
        "NoMIRACL, Persian": asked_in("fa"),
        "NoMIRACL, Persian with Arabic yeh and kaf": [(spellings(text)[0], tag) for text, tag in asked_in("fa")],
        "NoMIRACL, English": asked_in("en"),
    }


def demo_questions() -> Questions:
    return [
        (entry["question"], language)
        for language in LANGUAGES
        for topic in tomllib.loads((_HERE.parent / f"data/texts/{language}.toml").read_text("utf-8"))["topics"]
        for entry in topic["questions"]
    ]


def held_out_questions() -> dict[str, Questions]:
    sets = tomllib.loads((_HERE / "detection_held_out.toml").read_text("utf-8"))
    found = {}
    for name, by_tag in sets.items():
        found[name] = [(text, tag) for tag, texts in by_tag.items() for text in texts]
        if "fa" in by_tag:
            found[f"{name}, Persian with Arabic yeh and kaf"] = [(spellings(text)[0], "fa") for text in by_tag["fa"]]
    return found


def hard_questions() -> dict[str, Questions]:
    sets = tomllib.loads((_HERE / "detection_questions.toml").read_text("utf-8"))
    names = sets.pop("names")
    return {
        name: [
            (each, tag)
            for tag, texts in by_tag.items()
            for text in texts
            for each in dict.fromkeys(text.replace("<name>", product) for product in names)
        ]
        for name, by_tag in sets.items()
    }


def outcomes(detect: Callable[[Case], str], cases: Sequence[tuple[Case, str]]) -> Counter[str]:
    """Counts of right, und and wrong. Where `und` is what is wanted, it is right."""
    found = [(detect(case), wanted) for case, wanted in cases]
    return Counter("right" if tag == wanted else UNKNOWN if tag == UNKNOWN else "wrong" for tag, wanted in found)


def _measured(detect: Callable[[Case], str], cases: Sequence[tuple[Case, str]]) -> tuple[str, str]:
    # The first pass also loads what is loaded once.
    counts = outcomes(detect, cases)
    started = time.perf_counter()
    outcomes(detect, cases)
    each = (time.perf_counter() - started) / len(cases)
    return f"{counts['right']:,} / {counts[UNKNOWN]:,} / {counts['wrong']:,}", f"{each * 1e6:,.0f}"


def _passages_changed_to(detector: LanguageDetector, case: tuple[Sequence[str], str]) -> str:
    """Keeping the question's language is this method's way to abstain."""
    passages, asked_in = case
    found = detector.of_passages(passages, asked_in)
    return UNKNOWN if found == asked_in else found


def _rows(items: Items) -> Iterator[Sequence[str]]:
    detector, plain = LanguageDetector(LANGUAGES), LanguageIdentifier.from_model_file(MODEL_FILE)
    plain.set_languages(LANGUAGES)
    questions = (nomiracl_questions(items) if items else {}) | {"The demo": demo_questions()} | hard_questions()
    for name, cases in (held_out_questions() | questions).items():
        yield (
            name,
            *_measured(lambda text: detector.of_question(Content(text)), cases),
            *_measured(lambda text: plain.classify(text)[0], cases),
        )
    if not items:
        return
    for name, with_passages in (("alone", False), ("with the passages", True)):
        endings = [
            (Content(" ".join(each.question.strip("?؟ ").split()[-2:]), each.contexts if with_passages else ()), tag)
            for each, tag in items
        ]
        yield (
            f"NoMIRACL, a question's last two words {name}",
            *_measured(detector.of_question, endings),
            *_measured(lambda content: plain.classify(content.question)[0], endings),
        )
    pairs = list(permutations(LANGUAGES, 2))
    passages: dict[str, list[tuple[Sequence[str], str, str]]] = {
        "Passages, ten in the question's language": [(each.contexts, tag, tag) for each, tag in items],
        "Passages, one in the question's language": [([one], tag, tag) for each, tag in items for one in each.contexts],
    }
    for name, same_script in (("another script", False), ("Arabic for Persian or the reverse", True)):
        passages[f"Passages, ten in {name}"] = [
            (each.contexts, asked_in, tag)
            for each, tag in items
            for asked_in, written_in in pairs
            if written_in == tag and ({asked_in, tag} == {"ar", "fa"}) == same_script
        ]
    for name, rows in passages.items():
        wanted = [((texts, asked_in), UNKNOWN if tag == asked_in else tag) for texts, asked_in, tag in rows]
        # Plain py3langid would take minutes over whole passages.
        starts = [(" ".join(texts)[:1000], tag) for texts, _, tag in rows]
        yield (
            name,
            *_measured(partial(_passages_changed_to, detector), wanted),
            *_measured(lambda text: plain.classify(text)[0], starts),
        )


def main() -> None:
    folder = os.environ.get("MIYAR_PUBLIC_DATA")
    print("| Set | miyar: right / und / wrong | µs | py3langid: right / und / wrong | µs |\n|---|---|---|---|---|")
    for row in _rows(nomiracl_items(Path(folder) / "nomiracl") if folder else []):
        print(f"| {' | '.join(row)} |", flush=True)
    print("\npy3langid is limited to the four languages, and reads the first 1,000 characters of passages.")
    print("For passages, und means that the question's language was kept." if folder else "NoMIRACL was left out.")


if __name__ == "__main__":
    main()
