"""Print the tables of docs/benchmarks.md: python -m benchmarks [--teams N] [--workers N] [SECTION...]"""

import argparse
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import bias, coverage, daily_runs, gate, real_verdicts, rounds, splits, stopping
from benchmarks.daily_runs import Erring
from benchmarks.replay import Floats
from benchmarks.worlds import World

Rows = Iterator[Sequence[object]]
KAPPAS, PASS_RATES = (0.2, 0.5, 0.7, 0.9), (0.5, 0.7, 0.9, 0.95)
DESIGN_WORLDS = (World(0.5, 0.7), World(0.8, 0.9), World(0.6, 0.8, "misses"))
# A judge, and the pass rate that a later run moves to.
SCORED = (
    (Erring(0.1, 0.02, 0.8), 0.6),
    (Erring(0.2, 0.05, 0.7), 0.85),
    (Erring(0.35, 0.1, 0.8), 0.65),
    (Erring(0.2, 0.05, 0.9), 0.8),
)
TRIED_IN_ROUNDS = {
    "queue": World(0.59, 0.7),
    "imported labels": World(0.59, 0.7),
    "tuned thresholds": World(0.59, 0.5),
    "graded scale": World(0.59, 0.7),
}
AUDITED = (Erring(0.1, 0.02, 0.8), Erring(0.2, 0.04, 0.8), Erring(0.1, 0.02, 0.9))


class Teams:
    """Plays a scenario once for each team. Every scenario has seeds of its own."""

    def __init__(self, count: int, workers: ProcessPoolExecutor) -> None:
        self.count, self._workers, self._played = count, workers, 0

    def play(self, scenario: Callable[..., Any], *, share: float = 1, **settings: object) -> Floats:
        seeds = range(self._played, self._played + max(round(self.count * share), 1))
        self._played = seeds.stop
        return np.array(list(self._workers.map(partial(_play, scenario, settings), seeds, chunksize=5)), dtype=float)


def _play(scenario: Callable[..., Any], settings: dict[str, object], seed: int) -> Any:
    return scenario(seed=seed, **settings)


def _percents(shares: Sequence[float] | Floats) -> list[str]:
    return [f"{share:.1%}" for share in shares]


def _named(world: World) -> str:
    return f"Kappa {world.kappa:g}, {world.pass_rate:.0%} pass{f', only {world.only}' if world.only else ''}"


def _mean_and_worst(cells: Floats, counts: Sequence[int]) -> Rows:
    yield "Coverage", *(f"{count} labels" for count in counts), "All"
    yield "Mean", *_percents([*cells.mean(axis=0), cells.mean()])
    yield "Worst", *_percents([*cells.min(axis=0), cells.min()])


def coverage_rows(teams: Teams) -> Rows:
    cells = [
        teams.play(coverage.as_labels_grow, world=World(*pair)).mean(axis=0) for pair in product(KAPPAS, PASS_RATES)
    ]
    yield from _mean_and_worst(np.array(cells), coverage.LABEL_COUNTS)


def design_rows(teams: Teams) -> Rows:
    def shares(scenario: Callable[..., Any], **settings: Any) -> Floats:
        return np.array([teams.play(scenario, world=world, **settings).mean(axis=0) for world in DESIGN_WORLDS])

    yield "Coverage", *map(_named, DESIGN_WORLDS)
    yield "With a quota", *_percents(shares(coverage.with_a_quota))
    yield "With 15 small quotas", *_percents(shares(coverage.with_many_quotas))
    yield "50 runs of 3 labels", *_percents(shares(coverage.over_fifty_runs))
    yield "Rerun five times, same verdicts", *_percents(shares(coverage.over_reruns, same_verdicts=True))
    yield "Rerun five times, fresh errors", *_percents(shares(coverage.over_reruns, same_verdicts=False))
    for labelled_only, where in ((False, "all items"), (True, "the labelled items")):
        second, difference = shares(coverage.for_a_second_judge, labelled_only=labelled_only).T
        yield f"A second judge, run on {where}", *_percents(second)
        yield "... and its difference from the first", *_percents(difference)


def false_trust_rows(teams: Teams) -> Rows:
    yield "Trusted at kappa 0.59", "In the first round", f"In any of {rounds.ROUNDS}"
    for way, world in TRIED_IN_ROUNDS.items():
        first = teams.play(rounds.round_of_first_trust, share=0.25, world=world, way=way)
        yield (
            f"{way.capitalize()}, {world.pass_rate:.0%} pass",
            *_percents([(first <= n).mean() for n in (1, rounds.ROUNDS)]),
        )


def first_round_rows(teams: Teams) -> Rows:
    worlds = [World(0.59, 0.5), World(0.59, 0.7), World(0.59, 0.9), World(0.59, 0.9, "false alarms")]
    yield "Ever trusted", "miyar", "Point kappa"
    for world in worlds:
        labels = teams.play(stopping.labels_to_trust, world=world, design="failures get a third")
        usual = teams.play(stopping.point_kappa_ever_clears, world=world)
        yield _named(world), *_percents([(labels < stopping.NEVER).mean(), usual.mean()])


def good_judge_rows(teams: Teams) -> Rows:
    yield "Judge", "Labels", "Median labels", "Trusted"
    for way in ("queue", "imported labels"):
        trusted = teams.play(rounds.is_trusted_on_80_questions, way=way).mean()
        yield "96% right, 80 questions, 80% pass", way.capitalize(), "", f"{trusted:.0%}"
    for name, a_night, share in (("In one sample", 220, 0.5), ("Ten a night", 10, 0.25)):
        labels = teams.play(rounds.labels_in_the_first_round, share=share, world=World(0.8, 0.9), a_night=a_night)
        by = ", ".join(f"{np.mean(labels <= count):.0%} by {count}" for count in (100, 150, 220))
        yield _named(World(0.8, 0.9)), name, f"{np.quantile(labels, 0.5, method='inverted_cdf'):.0f}", by


def label_rows(teams: Teams) -> Rows:
    yield "Design", "Median labels", "Mean, to 500", "Trusted by 150"
    for design in stopping.DESIGNS:
        labels = teams.play(stopping.labels_to_trust, world=World(0.8, 0.9), design=design)
        yield (
            design.capitalize(),
            f"{np.median(labels):.0f}",
            f"{labels.clip(max=500).mean():.0f}",
            f"{(labels <= 150).mean():.0%}",
        )


def _nomiracl_clone() -> Path:
    if "MIYAR_PUBLIC_DATA" not in os.environ:
        raise SystemExit("Set MIYAR_PUBLIC_DATA to a folder that holds a clone of nomiracl.")
    return Path(os.environ["MIYAR_PUBLIC_DATA"]) / "nomiracl"


def panel_rows(teams: Teams) -> Rows:
    data = splits.nomiracl(_nomiracl_clone())
    cases: dict[str, dict[str, Any]] = {
        "150": {"labels": [150]},
        "250": {"labels": [250]},
        "150, stratified": {"labels": [150], "design": "stratified"},
        "100 to 300, routed at every 20": {"labels": range(100, 301, 20)},
    }
    played = {name: teams.play(splits.on_nomiracl, data=data, **case) for name, case in cases.items()}
    for count in (150, 250):
        played[f"{count}, in a project"] = teams.play(splits.nomiracl_in_a_project, share=0.1, data=data, labels=count)
    yield "Labels a language", "Best judge", "Panel", "Settled", "ar / fa / en", "Bounds broken", "... on the rest"
    for name, each in played.items():
        best, panel, settled, *broken = each.mean(axis=(0, 1))
        by_language = " / ".join(f"{share:.0%}" for share in each[..., 2].mean(axis=0))
        errors = (" / ".join(_percents(pair)) for pair in (broken[:2], broken[2:]))
        yield name, f"{best:.3f}", f"{panel:.3f}", f"{settled:.1%}", by_language, *errors


def split_rows(teams: Teams) -> Rows:
    yield "Failures", "Judge's d′", "Sample", "Labels", "Settled", "Missed failures broken", "False alarms broken"
    every_50 = range(50, 1001, 50)
    for failures, skill, design, labels in (
        (0.1, 2, "uniform", [600]),
        (0.1, 2, "stratified", [600]),
        (0.1, 2, "stratified", every_50),
        (0.5, 1.5, "uniform", [200]),
        (0.5, 1.5, "stratified", every_50),
        (0.5, 0, "uniform", every_50),
    ):
        played = teams.play(splits.simulated, share=2.5, failures=failures, skill=skill, labels=labels, design=design)
        when = labels[0] if len(labels) == 1 else "Every 50 to 1,000"
        yield f"{failures:.0%}", skill, design.capitalize(), when, *_percents(played.mean(axis=0))
    played = teams.play(splits.in_a_project, share=0.25, failures=0.1, skill=2, labels=[300, 600, 900])
    yield "10%", 2, "A project's queue", "300, 600 and 900", *_percents(played.mean(axis=0))


def nomiracl_rows(teams: Teams) -> Rows:
    runs = real_verdicts.nomiracl_runs(_nomiracl_clone())
    cells = np.array(
        [teams.play(real_verdicts.on_real_verdicts, share=0.25, run=run).mean(axis=0) for run in runs.values()]
    )
    yield from _mean_and_worst(cells[:, :-1], real_verdicts.LABEL_COUNTS)
    yield "Ever trusted", *[""] * len(real_verdicts.LABEL_COUNTS), *_percents([cells[:, -1].mean()])


def _bias_header(*first: str) -> Sequence[str]:
    return *first, "True bias", *(f"{said} at {size:,}" for said in ("Accused", "Cleared") for size in bias.SIZES)


def bias_rows(teams: Teams) -> Rows:
    yield _bias_header("Check", "Scenario")
    of_verbosity = []
    for (name, points), scenario in bias.ON_ANSWERS.items():
        # The target for false alarms is set on these two.
        share = 1 if name in ("Stratified", "Uniform") and not points else 0.5
        family, verbosity = teams.play(scenario, share=share).mean(axis=0)
        yield "Family", name, points, *_percents(family.T.ravel())
        # With no control, these would only repeat the first.
        if name not in ("A weak control", "A strict control"):
            of_verbosity.append(("Verbosity", name.partition(",")[0], points, *_percents(verbosity.T.ravel())))
    yield from of_verbosity


def position_rows(teams: Teams) -> Rows:
    yield _bias_header("Scenario")
    for (name, points), scenario in bias.ON_POSITION.items():
        yield name, points, *_percents(teams.play(scenario, share=0.25).mean(axis=0).T.ravel())


def _erring(judge: Erring) -> str:
    return f"Misses {judge.missed:.0%}, false alarms {judge.false_alarms:.0%}, {judge.pass_rate:.0%} pass"


def score_rows(teams: Teams) -> Rows:
    counts = [f"{count} labels" for count in daily_runs.LABEL_COUNTS]
    yield "Judge", "Run", *counts, "Width at 60", "No figure at 30", "Uncorrected"
    for judge, moved_to in SCORED:
        played = teams.play(daily_runs.score_intervals, judge=judge, moved_to=moved_to)
        for run, name in enumerate(("Labelled", f"Later, {moved_to:.0%} pass")):
            holds, width, own = np.nanmean(played[:, :, run], axis=0).T
            withheld = np.isnan(played[:, 0, run, 0]).mean()
            yield _erring(judge), name, *_percents(holds), f"{width[1]:.2f}", f"{withheld:.0%}", f"{own[0]:.0%}"


def audit_rows(teams: Teams) -> Rows:
    def weeks(until: Floats) -> str:
        median, late = np.quantile(until, [0.5, 0.9], method="inverted_cdf")
        return " / ".join(f"{each:.0f}" if np.isfinite(each) else "never" for each in (median, late))

    yield "Judge", "Sound: ended", "Sound: lapsed", "Tripled: first doubt", "Tripled: trust gone"
    for judge in AUDITED:
        _, ended, lapsed = np.isfinite(teams.play(daily_runs.year_of_audits, judge=judge)).mean(axis=0)
        worse = teams.play(
            daily_runs.year_of_audits, share=0.5, judge=judge, missed_later=3 * judge.missed, sound_weeks=12
        )
        yield _erring(judge), *_percents([ended, lapsed]), weeks(worse[:, 0]), weeks(worse[:, 1:].min(axis=1))


def _distances() -> list[str]:
    return [f"{distance * 100:+.0f} points" for distance in gate.DISTANCES]


def _exits(codes: Floats) -> str:
    return " / ".join(f"{np.isin(codes, each).mean() * 100:.0f}" for each in ([0], [3, 4], [5]))


def gate_rows(teams: Teams) -> Rows:
    yield "Passes / cannot tell / misses, in percent", *_distances(), "Labels", "Second sitting"
    exits = teams.play(gate.exits_with_a_trusted_judge, share=0.25, judge=Erring(0.1, 0.02, 0.8))
    for number, size in enumerate(gate.SIZES):
        yield f"Trusted judge, {size} answers", *map(_exits, exits[:, number].T), "0", ""
    for size in (100, 300, 1000):
        played = np.array(
            [
                teams.play(gate.with_no_trust, share=0.1, judge=Erring(0.35, 0.1, 0.8), size=size, distance=each)
                for each in gate.DISTANCES
            ]
        )
        cost = f"{np.median(played[..., 1]):.0f}", f"{(played[..., 2] > 1).mean():.0%}"
        yield f"No trust, {size:,} answers", *map(_exits, played[..., 0]), *cost


def year_rows(teams: Teams) -> Rows:
    yield (
        "Fixed set",
        "Labels in week 1",
        "In a later week: median",
        "Most",
        "In weeks 2 to 52",
        "Answers that changed",
        "Right rulings",
    )
    for size, year in (
        (80, "unchanged answers"),
        (80, "three answers change each week"),
        (80, "and the judge drifts"),
        (300, "and the judge drifts"),
    ):
        labels, changed, is_right = teams.play(gate.year_on_a_fixed_set, share=0.005, year=year, size=size).T
        later = (
            f"{np.median(labels[1:]):.0f}",
            f"{labels[1:].max():.0f}",
            *(f"{each[1:].sum(axis=0).mean():.0f}" for each in (labels, changed)),
        )
        yield f"{size} questions, {year}", f"{labels[0].mean():.0f}", *later, f"{is_right.mean():.0%}"


SECTIONS = {
    "coverage": coverage_rows,
    "designs": design_rows,
    "false-trust": false_trust_rows,
    "first-round": first_round_rows,
    "good-judges": good_judge_rows,
    "labels": label_rows,
    "nomiracl": nomiracl_rows,
    "panels": panel_rows,
    "splits": split_rows,
    "bias": bias_rows,
    "position": position_rows,
    "scores": score_rows,
    "audits": audit_rows,
    "gate": gate_rows,
    "year": year_rows,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description="Measure miyar's intervals, trust rule, bias checks and audits."
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}; default: all")
    parser.add_argument("--teams", type=int, default=400, help="simulated teams a figure; default: 400")
    parser.add_argument("--workers", type=int, help="processes to use; default: one for each core")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - SECTIONS.keys():
        parser.error(f"there is no section {min(unknown)}")
    with ProcessPoolExecutor(arguments.workers) as workers:
        for name in arguments.sections or SECTIONS:
            print(f"\n## {name}\n")
            for number, row in enumerate(SECTIONS[name](Teams(arguments.teams, workers))):
                print(f"| {' | '.join(map(str, row))} |", flush=True)
                if not number:
                    print("|---" * len(row) + "|")


if __name__ == "__main__":
    main()
