"""A column wins, then --language, then what is stored, then detection."""

from tests.helpers import configure, item, verdict

ENGLISH = ["You can cancel your plan at any time, and the fee is returned within fourteen days of the request."]
FRENCH = "Quel est le délai pour annuler une commande et être remboursé ?"


def unnamed(number, language="he", **more):
    return verdict(number, 1, language, **more) | {"language": None}


def test_detection_is_recorded_and_gives_way(project, exported, jsonl):
    path = jsonl([unnamed(1, "fa")])
    assert (project.import_(path).detected, exported(project)[0]["language_detected"]) == (1, True)
    assert project.import_(path, language="ar").languages == {"ar/fa": 1}
    assert project.import_(jsonl([verdict(1, 1, "fa")]), language="ar").languages == {"fa": 1}
    assert (project.import_(path).detected, "language_detected" in exported(project)[0]) == (0, False)


def test_an_exported_guess_stays_a_guess(project, jsonl):
    guess = jsonl([unnamed(1) | {"language": "fa", "language_detected": True}])
    assert project.import_(guess).detected == 1
    project.import_(jsonl([verdict(1, 1)]))
    assert project.import_(guess).languages == {"he": 1}


def test_a_rerun_takes_its_question_s_stated_language(project, jsonl):
    project.import_(jsonl([verdict(1, 1, question="eSIM?")]))
    assert project.import_(jsonl([unnamed(1, question="eSIM?", answer="OK")]), run="next").languages == {"he": 1}


def test_passages_in_another_script_make_a_slice_unless_a_column_says_otherwise(project, jsonl):
    rows = [
        verdict(1, 1, contexts=ENGLISH),
        unnamed(2, contexts=ENGLISH),
        verdict(3, 1, contexts=ENGLISH, context_language="he"),
        # All in English under a Hebrew tag: a translation.
        item(4, "en", contexts=ENGLISH) | {"language": "he"},
    ]
    assert project.import_(jsonl(rows)).languages == {"he": 2, "he/en": 2}
    project.export(project.folder / "all.csv")
    project.withdraw(1)
    assert project.import_(project.folder / "all.csv").languages == {"he": 2, "he/en": 2}


def test_only_the_project_s_languages_are_detected(project, jsonl):
    path = jsonl([unnamed(1, question=FRENCH, contexts=[], answer="Quatorze jours.")])
    assert project.import_(path).languages == {"und": 1}
    configure(project, 'languages = ["he", "French"]')
    assert project.import_(path).languages == {"fr": 1}
