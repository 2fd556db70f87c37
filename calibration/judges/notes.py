"""The warnings of a run."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from calibration.core.addresses import is_loopback
from calibration.core.wording import counted, listed
from calibration.judges import calls
from calibration.judges.declared import RunnableJudge
from calibration.judges.planning import JudgeRequest, Plan, needed_text
from calibration.judges.recorder import CallRecorder
from calibration.store.workspace import Workspace

_REMEDIES = {
    "truncated": "Raise the limit on tokens in the judge's parameters: Hebrew, Arabic and Persian reach it first.",
    "too_long": (
        "Raise the server's context or the account's rate limit, or lower --concurrency if calls share one context. "
        "Then `miyar withdraw {batch}` lets this run's calls be made again."
    ),
    "deadline": "Run the same command to try again. A higher timeout, or a lower --concurrency, may help.",
    "raised": "Call project.judge() again to retry them.",
    "transport": "Run the same command to try again.",
}


def notes(
    workspace: Workspace, runnable: RunnableJudge, request: JudgeRequest, planned: Plan, ledger: CallRecorder
) -> list[str]:
    return [
        *workspace.notes(),
        *_about_identity(workspace, runnable, ledger),
        *_about_items(runnable, request, planned),
        *(
            f"{count:,} unscored{', such as' if count > 1 else ':'} “{ledger.first_errors[cause]}”. "
            f"{_REMEDIES.get(cause, '').format(batch=ledger.batch)}".strip()
            for cause, count in ledger.unscored.most_common()
        ),
        *_about_settings(runnable, request, ledger),
    ]


def _about_identity(workspace: Workspace, runnable: RunnableJudge, ledger: CallRecorder) -> Iterator[str]:
    judge, criterion = runnable.judge, runnable.criterion.name
    namesakes = [each.judge for each in workspace.scorings(criterion) if each.judge.name == judge.name]
    if earlier := [each for each in namesakes if each != judge]:
        yield (
            f"{judge.exact_name} counts as a new judge, and has none of the verdicts or trust of "
            f"{earlier[-1].exact_name}. They differ in {listed(judge.changes_from(earlier[-1]))}."
        )
    with workspace.store.reading() as db:
        models = calls.answering_models(db, judge, criterion)
    if len(models) > 1:
        yield (
            f"The endpoint has answered as {listed(models[:5])}, so these verdicts may be of different models. Set "
            "the judge's `model` to a fixed version."
        )
    elif models and not _may_be_one_model(models[0], str(judge.model)):
        yield (
            f"The endpoint answers as {models[0]}, but the judge's `model` is {judge.model}. Some servers answer any "
            "name with the model that they have loaded, so check that these are the same."
        )


def _may_be_one_model(*names: str) -> bool:
    """Endpoints add a date to a name, drop its owner, or give the name of its file."""
    stems = (re.sub(r".*[/\\]|\.gguf$|[\W_]", "", name.casefold()) for name in names)
    shorter, longer = sorted(stems, key=len)
    return shorter in longer


def _about_items(runnable: RunnableJudge, request: JudgeRequest, planned: Plan) -> Iterator[str]:
    criterion = runnable.criterion
    if planned.without_text:
        yield (
            f"Left out {counted(planned.without_text, 'item')} without the text that {criterion.name} needs "
            f"({', '.join(needed_text(criterion))})."
        )
    if runnable.table.kind == "nli" and (count := sum(each.has_earlier_turns for each in planned.chosen)):
        yield (
            f"An NLI model reads only the answer and the passages, so it did not see the earlier turns of "
            f"{counted(count, 'item')}. If answers rely on those turns, use a chat judge."
        )
    if request.swap and not any(each.has_other_order for each in planned.chosen):
        yield (
            "--swap only repeated calls, since no item has two answers or several passages to reorder for "
            f"{criterion.name}."
        )


def _about_settings(runnable: RunnableJudge, request: JudgeRequest, ledger: CallRecorder) -> Iterator[str]:
    table = runnable.table
    if table.price is None and table.base_url and request.trial_size is not None:
        yield "For costs, give the judge the price of a million tokens, as in price = { input = 0.15, output = 0.60 }."
    if table.price is not None and ledger.uncounted:
        unkept = ", and no budget can be kept" if request.budget and not ledger.priced else ""
        yield f"No tokens were counted for {counted(ledger.uncounted, 'call')}, so the run's cost is unknown{unkept}."
    if table.price is not None and ledger.abandoned:
        yield f"The provider may also bill for {counted(ledger.abandoned, 'call')} that timed out."
    address = urlsplit(table.base_url or "")
    if table.header_variables and address.scheme == "http" and not is_loopback(address.hostname or ""):
        variables = listed(table.header_variables)
        yield f"The key in {variables} goes to {address.hostname} unencrypted. Use https if it is offered."
