"""The ways to a usable judge in one language."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from calibration.agreement.results import FAIR_CHANCE, AgreementRow, ReviewersRow, ThresholdRow
from calibration.agreement.study import JudgeVerdicts
from calibration.certification.advice import LEAST_TO_COMPARE
from calibration.certification.assessment import Assessment
from calibration.certification.decisions.splits import Split
from calibration.certification.needs import need_of
from calibration.certification.phrases import about_queueing
from calibration.core.languages import language_name
from calibration.core.names import toml_key
from calibration.core.shell import shell_command, shell_word
from calibration.core.wording import counted, percent
from calibration.improving.estimates import Expected, labels_to_trust, panel_estimates
from calibration.improving.results import Option, Way
from calibration.panels.fitting import MAJORITY_OF
from calibration.panels.making import usual_members
from calibration.ratings.verdicts import calls_an_item
from calibration.routing.earning import Earning
from calibration.routing.results import DEFAULT_BOUND
from calibration.routing.states import route_command
from calibration.routing.thresholds import SIDES
from calibration.stats import measures, thresholds
from calibration.stats.measures import Floats

# A smaller gain in kappa is not worth a change.
_LEAST_GAIN = 0.03
_RIVALS_SHOWN = 2
_LEAST_SETTLED = 0.05


class Ways:
    """The ways on from one judge. `flag` is added to a command where the project has several criteria."""

    def __init__(self, assessment: Assessment, judged: JudgeVerdicts, splits: list[Split], flag: str) -> None:
        self._assessment, self._judged, self._splits, self._flag = assessment, judged, splits, flag
        self._certification, self._study = assessment.certification, assessment.study
        self._name = assessment.name_of(judged)
        newest = sorted(self._study.judges, key=lambda each: each.fit.at if each.fit and each.judge.is_panel else "")
        self._others = [each for each in {e.judge.name: e for e in newest}.values() if each is not judged]
        self._is_pair = self._study.criterion.kind == "preference"

    def of(self, row: AgreementRow, tuned: ThresholdRow | None, people: ReviewersRow | None) -> Iterator[Option]:
        yield from self._rubric(row, people)
        yield from self._more_labels(row)
        yield from self._settings(row, tuned)
        yield from self._rivals(row)
        yield from self._prompt(row)
        if not self._is_pair:
            yield from self._panels(row)
            yield from self._splits_of_stored(row)
            bound = "" if self._study.config.gate.sets_a_bound else " --fail-under 0.8"
            yield self._option(
                row,
                "gate_on_labels",
                "Gate on people's labels",
                "This works tonight, with no trusted judge: people label just enough of each run to tell whether "
                "it passes.",
                f"miyar sample --for-gate --judge {shell_word(self._name)}{bound}{self._flag}",
            )

    def _option(self, row: AgreementRow, way: Way, title: str, why: str, command: str, **figures: Any) -> Option:
        figures = {"judge": self._name, "calls": calls_an_item(self._judged.judge)} | figures
        rounded = {name: round(each, 4) if isinstance(each, float) else each for name, each in figures.items()}
        return Option(language=row.language, way=way, title=title, why=why, command=command, **rounded)

    def _is_better(self, kappa: float | None, row: AgreementRow) -> bool:
        return kappa is not None and kappa >= (row.kappa.estimate or 0) + _LEAST_GAIN

    def _rubric(self, row: AgreementRow, people: ReviewersRow | None) -> Iterator[Option]:
        if not people or people.n < LEAST_TO_COMPARE or (ceiling := people.kappa.estimate) is None:
            return
        is_no_better = row.outcome == "not_trusted" and not self._is_better(ceiling, row)
        if is_no_better or ceiling < self._study.config.policy.kappa:
            why = (
                f"Reviewers agree with each other too little (kappa {ceiling:.2f}, on "
                f"{counted(people.n, 'item')}), and a judge can hardly do better. Read the app's Disputes page, "
                "and make the rubric say how to rate those items."
            )
            yield self._option(row, "rubric", "Mend the rubric first", why, "miyar serve", calls=None)

    def _more_labels(self, row: AgreementRow) -> Iterator[Option]:
        if row.labels_needed and (row.chance_of_trust is None or row.chance_of_trust >= FAIR_CHANCE):
            is_queued, more = (row.new_questions_needed or 0) < row.labels_needed, row.outstanding.to_queue
            waiting = self._certification.grounds(self._judged, row.language).cell.evidence.cases.open
            why = about_queueing(row, more, waiting) if more else ""
            yield self._option(
                row,
                "labels",
                "Label more for this judge",
                f"It is too early to tell, and more labels may earn the judge trust.{why}",
                row.command or ("miyar serve" if is_queued else "miyar import FILE --run NAME"),
                kappa=row.kappa.estimate,
                labels_needed=row.labels_needed,
            )

    def _to_trust(self, row: AgreementRow, table: Floats, labels: int, tried: int = 1) -> int | None:
        """A changed judge opens the next round."""
        logs = self._certification.rounds.ledger.in_language(row.language)
        attempt = 1 + max((log.trial.attempt for log in logs if log.is_used), default=0)
        return labels_to_trust(table, labels, self._study, attempt, tried)

    def _settings(self, row: AgreementRow, tuned: ThresholdRow | None) -> Iterator[Option]:
        criterion, vouching = toml_key(row.criterion), row.n - row.development_labels
        table = self._certification.cells(self._judged)[row.language].estimator.table
        for rule, other in row.other_rules.items():
            if self._is_better(kappa := other.kappa.estimate, row):
                yield self._option(
                    row,
                    "rule",
                    f"Change the rule to {rule}",
                    "The rule says which of people's labels count as a pass, and the judge fits this one better. "
                    "Change it only if that is what you mean to measure.",
                    shell_command(["miyar", "set", f"criteria.{criterion}.rule", rule]),
                    kappa=kappa,
                    labels_needed=self._to_trust(
                        row, _with_kappa(table, kappa or 0), vouching, len(row.other_rules) + 1
                    ),
                )
        if tuned and tuned.best != tuned.current and self._is_better(kappa := tuned.held_out_kappa, row):
            key = ".".join(["thresholds", criterion, toml_key(self._judged.judge.exact_name), toml_key(row.language)])
            tried = len(thresholds.grid(self._judged.mapping.scale))
            yield self._option(
                row,
                "threshold",
                f"Pass at {tuned.best:g}",
                f"The judge agrees with people better at this pass mark than at {tuned.current:g}.",
                shell_command(["miyar", "set", key, f"{tuned.best:g}"]),
                kappa=kappa,
                cross_validated=True,
                labels_needed=self._to_trust(row, _with_kappa(table, kappa or 0), vouching, tried),
            )

    def _kappa_of(self, other: JudgeVerdicts, language: str) -> float | None:
        """A judge that miyar fitted is measured only on the labels that it has not seen."""
        running = self._certification.rounds.running.get((other, language))
        cell = running.whole if other.fit and running else self._certification.cells(other).get(language)
        return cell.kappa.estimate if cell and cell.evidence.questions >= LEAST_TO_COMPARE else None

    def _rivals(self, row: AgreementRow) -> Iterator[Option]:
        kappas = {each: self._kappa_of(each, row.language) for each in self._others}
        better = sorted(
            (each for each in kappas if self._is_better(kappas[each], row)), key=lambda e: -(kappas[e] or 0)
        )
        for other in better[:_RIVALS_SHOWN]:
            name, grounds = self._assessment.name_of(other), self._certification.grounds(other, row.language)
            need = (
                need_of(grounds.running, self._study.config) if grounds.running and grounds.waits_for_labels else None
            )
            is_likely = need is not None and (need.chance is None or need.chance >= FAIR_CHANCE)
            key = f"gate.criteria.{toml_key(row.criterion)}.languages.{toml_key(row.language)}.judge"
            adopt = (
                f"miyar decide --judge {shell_word(name)}{self._flag} && {shell_command(['miyar', 'set', key, name])}"
            )
            is_trusted = grounds.outcome == "trusted"
            yield self._option(
                row,
                "judge",
                f"Use {name}",
                f"It {'is trusted' if is_trusted else 'agrees with people better'} in {language_name(row.language)}, "
                "and the gate can use another judge in each language.",
                adopt if is_trusted else f"miyar report --judge {shell_word(name)}{self._flag}",
                judge=name,
                kappa=kappas[other],
                calls=calls_an_item(other.judge),
                labels_needed=0 if is_trusted else need.labels if need and is_likely else None,
            )

    @cached_property
    def _members(self) -> list[JudgeVerdicts]:
        return usual_members(self._study, [])

    @cached_property
    def _estimates(self) -> dict[bool, dict[str, Expected]]:
        """By whether the panel is a majority. One that the project has already is among the stored judges."""
        own = {(each.judge.name, each.judge.fingerprint) for each in self._members}
        made = [set(each.judge.members) for each in self._study.judges if each.judge.is_panel]
        wanted = {
            False: len(own) >= 2 and own not in made,
            True: len(own) >= MAJORITY_OF and not any(len(each) == MAJORITY_OF and each < own for each in made),
        }
        return {
            kind: panel_estimates(self._study, self._members, self._splits, majority=kind)
            for kind in wanted
            if wanted[kind]
        }

    def _routing(self, name: str, row: AgreementRow) -> str:
        """Where a judge is trusted, a split would only give people needless work."""
        has_trust = any(each.outcome == "trusted" for each in self._certification.statuses())
        return route_command(name) + f" --language {row.language}" * has_trust + self._flag

    def _free_name(self, stem: str) -> str:
        taken = {*(each.judge.name for each in self._study.judges), *self._study.config.judges}
        return next(name for number in count(1) if (name := stem + f"-{number}" * (number > 1)) not in taken)

    def _panels(self, row: AgreementRow) -> Iterator[Option]:
        for is_majority, by_language in self._estimates.items():
            if (expected := by_language.get(row.language)) is None:
                continue
            name, kappa = self._free_name("majority" if is_majority else "panel"), float(measures.kappa(expected.table))
            size = MAJORITY_OF if is_majority else len(self._members)
            make = f"miyar panel {name}{' --majority' * is_majority}{self._flag}"
            calls = sum(sorted(calls_an_item(each.judge) for each in self._members)[:size])
            shared = {
                "judge": name,
                "kappa": None if np.isnan(kappa) else kappa,
                "cross_validated": True,
                "calls": calls,
            }
            what = "the majority of the three best judges" if is_majority else f"a panel of all {size} judges"
            if self._is_better(kappa, row):
                needed = self._to_trust(row, expected.table, expected.labels)
                why = "A panel combines several judges' verdicts, and does better where they err on different answers."
                way: Way = "majority" if is_majority else "panel"
                yield self._option(row, way, f"Use {what}", why, make, labels_needed=needed, **shared)
            if (settled := float(np.mean(expected.settled))) >= _LEAST_SETTLED:
                command = f"{make} && {self._routing(name, row)}"
                shared |= {"settled": settled, "labels_needed": 0}
                yield self._option(
                    row, "route", f"Split the work with {what}", _split(settled, expected.settled), command, **shared
                )

    def _splits_of_stored(self, row: AgreementRow) -> Iterator[Option]:
        """Of this judge, and of panels. The best of many judges would owe its bounds partly to luck."""
        for each in (self._judged, *(other for other in self._others if other.judge.is_panel)):
            rounds, name = self._certification.rounds, self._assessment.name_of(each)
            if (each, row.language) not in rounds.running:
                continue
            earning = Earning(rounds, each, row.language, dict.fromkeys(SIDES, DEFAULT_BOUND), self._splits, "")
            figures = {"judge": name, "kappa": self._kappa_of(each, row.language), "calls": calls_an_item(each.judge)}
            title, settled = f"Split the work with {name}", earning.split.settled
            if earning.split.outcome == "holds" and not earning.is_new:
                why = (
                    f"The judge already settles about {percent(settled)} of answers, and people check the rest. "
                    "Run this on each new run."
                )
                figures |= {"settled": settled, "labels_needed": 0, "is_in_force": True}
                title = f"Keep the split with {name}"
                yield self._option(row, "route", title, why, self._routing(name, row), **figures)
            elif earning.split.outcome == "holds" and (settled >= _LEAST_SETTLED or not earning.labels_wanted):
                command = self._routing(name, row)
                yield self._option(
                    row, "route", title, _split(settled), command, settled=settled, labels_needed=0, **figures
                )
            elif earning.labels_wanted and earning.command and earning.labels.beats_chance:
                why = " ".join(reason.text for reason in earning.reasons)
                yield self._option(
                    row,
                    "route",
                    title,
                    why,
                    earning.command + self._flag,
                    labels_needed=earning.labels_wanted,
                    **figures,
                )

    def _prompt(self, row: AgreementRow) -> Iterator[Option]:
        judge = self._judged.judge
        table, name = self._study.config.judge(judge.name), shell_word(self._name)
        if not any(
            count for label, counts in row.table.items() for verdict, count in counts.items() if verdict != label
        ):
            return
        if table.can_run and table.kind == "chat":
            new = self._free_name(judge.name.replace("/", "-").replace(" ", "-") + "-tuned")
            why = "A model rewrites the prompt from some of your labels, and the rest are kept to test the result."
            yield self._option(
                row, "tune", "Tune its prompt", why, f"miyar tune {shell_word(new)} --judge {name}", judge=new
            )
        elif not judge.is_panel:
            why = (
                "See where the judge goes wrong, then change its prompt or model in your own tool. The changed "
                "judge needs new labels to earn trust."
            )
            yield self._option(
                row,
                "prompt",
                "Read its errors",
                why,
                f"miyar errors --judge {name} --language {row.language} --out errors.xlsx{self._flag}",
            )


def _split(settled: float, tries: Sequence[float] = ()) -> str:
    least, most = percent(min(tries, default=settled)), percent(max(tries, default=settled))
    spread = f" That is an average: it settled {least} to {most}, depending on which labels it learnt from."
    return (
        f"The judge would settle about {percent(settled)} of answers like the labelled ones, and people check the "
        f"rest.{spread * (least != most)} At most {DEFAULT_BOUND:.0%} of the bad answers would get past it."
    )


def _with_kappa(table: Floats, kappa: float) -> Floats:
    """A table with this kappa, in which the judge gives each class as often as people do."""
    shares = table.sum(axis=1) / table.sum()
    return np.asarray(max(kappa, 0) * np.diag(shares) + (1 - max(kappa, 0)) * np.outer(shares, shares))
