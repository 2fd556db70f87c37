"""Builds ratings with known biases."""

from tests.helpers import item, label, verdict

MIRRORED = {"a": "b", "b": "a", "tie": "tie"}


def row_of(rows, language="he", judge="j"):
    [row] = [each for each in rows if (each.language, each.judge) == (language, judge)]
    return row


def pair(number, value, *, turned=False, texts=("One, of {}.", "Two, of {}."), families=None, **rater):
    """A rating of the slot `value`, with the answers shown in the given order or, if `turned`, in the other."""
    order = slice(None, None, -1 if turned else 1)
    row = dict(zip(("answer", "answer_b"), (text.format(number) for text in texts[order]), strict=True))
    row |= dict(zip(("generator_family", "generator_b_family"), families[order], strict=True)) if families else {}
    return item(number) | row | {"criterion": "preference", "value": value} | (rater or {"judge": "j"})


def both_orders(counts, **more):
    """`counts` gives the pairs for each (people, slot in that order, slot in the other order)."""
    said = [key for key, count in counts.items() for _ in range(count)]
    return [
        row
        for number, (person, one, other) in enumerate(said)
        for row in (
            pair(number, one, **more),
            pair(number, other, turned=True, **more),
            pair(number, person, reviewer="r1", **more),
        )
    ]


def calls(number, *values, turned=None, language="he"):
    """Numbered repeats on an item with two passages and, if `turned` is given, that verdict on them reversed."""
    passages = [f"One, of {number}.", f"Two, of {number}."]
    rows = [
        verdict(number, value, language, contexts=passages, **({"repeat": repeat} if repeat > 1 else {}))
        for repeat, value in enumerate(values, 1)
    ]
    return rows + (
        [] if turned is None else [verdict(number, turned, language, contexts=passages[::-1], reversed=True)]
    )


def reversals(counts, start=0, language="he"):
    """`counts` gives the items for each (calls as given..., call in reverse)."""
    said = [key for key, count in counts.items() for _ in range(count)]
    return [
        row
        for number, each in enumerate(said, start)
        for row in calls(number, *each[:-1], turned=each[-1], language=language)
    ]


def written_by(family, counts, start=0, language="he", control="control", control_family="llama", **more):
    """`counts` gives the items for each (people, judge, control). The judge is of the family gpt."""
    said, rows = [key for key, count in counts.items() for _ in range(count)], []
    about = {"generator_family": family, **more}
    for number, (person, judge, *other) in enumerate(said, start):
        rows += [
            label(number, person, language, **about),
            verdict(number, judge, language, judge_family="gpt", **about),
            *(verdict(number, each, language, control, judge_family=control_family, **about) for each in other),
        ]
    return rows
