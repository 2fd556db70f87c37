"""Settles each item's language: a column wins, then --language, then what is stored, then detection."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from operator import attrgetter

from calibration.core.errors import MiyarError, quoted
from calibration.core.identity import Content, is_item_id
from calibration.core.languages import UNKNOWN, slice_of, split_slice
from calibration.core.progress import OnProgress
from calibration.core.records import Batch, Item
from calibration.core.wording import counted
from calibration.formats.rating import Rating
from calibration.importing.detection.alphabets import LATIN, script_of_language, words_by_script
from calibration.importing.detection.detector import LanguageDetector
from calibration.importing.items import Match
from calibration.store import items as stored_items
from calibration.store.workspace import Workspace

_NOT_STORED = (UNKNOWN, False)
_WORDS_THAT_TELL = 4
_AS_STATED = attrgetter("language", "context_language", "language_detected")


def settle_languages(
    workspace: Workspace, batch: Batch, matches: Sequence[Match], flag: str | None, on_progress: OnProgress
) -> set[str]:
    """Give the batch's items their languages, and return the ids of those that the project has already."""
    with workspace.store.reading() as db:
        stored = stored_items.active_languages(db, batch.items)
        # A reviewer's word outlasts the withdrawal of the item.
        known = {item: (language, False) for item, language in stored_items.corrected_languages(db).items()} | stored
    rows_of: dict[str, list[Rating]] = defaultdict(list)
    for rating, _, item, _ in matches:
        # A row with a stored item's id matches on that alone: a spreadsheet may have changed the rest.
        if stored.get(rating.item or "", _NOT_STORED)[0] == UNKNOWN:
            rows_of[item.id].append(rating)
    unstated, unchecked, torn, overruled = [], [], 0, 0
    stated_by = cache(_stated)
    for item_id, rows in rows_of.items():
        item, (earlier, was_detected) = batch.items[item_id], known.get(item_id, _NOT_STORED)
        is_overruled = bool(flag) and not any(row.language for row in rows) and _is_in_another_script(item, flag or "")
        languages, of_passages, is_guess = stated_by(frozenset(map(_AS_STATED, rows)), None if is_overruled else flag)
        if len(languages) > 1 and item.content is None:
            raise _two_languages(rows)
        overruled += is_overruled
        item.language, item.detected = earlier, was_detected
        if len(languages) > 1 or len(of_passages) > 1:
            item.language, item.detected, torn = UNKNOWN, False, torn + 1
        elif languages and not (is_guess and earlier != UNKNOWN):
            [language], (earlier_language, earlier_passages) = languages, split_slice(earlier)
            is_same = language == earlier_language
            item.language = slice_of(language, of_passages[0] if of_passages else earlier_passages if is_same else None)
            item.detected = is_guess or (was_detected and is_same and not of_passages and "/" in earlier)
            # An export says all that is known.
            if not of_passages and not is_same and not (rows[0].item and is_item_id(rows[0].item)):
                unchecked.append((item, None))
        elif earlier == UNKNOWN and item.content is not None:
            unstated.append((item, of_passages[0] if of_passages else None))
    _detect(workspace, batch, [*unstated, *unchecked], on_progress)

    changed = [each for each in rows_of if each in stored and stored[each] != _language_of(batch.items[each])]
    batch.changed_languages += changed
    if overruled:
        batch.warnings.append(
            f"--language {flag} is not applied to {counted(overruled, 'item')} written in another alphabet, so miyar "
            "detected their language. To overrule that, add a language column."
        )
    if torn:
        batch.warnings.append(
            f"The rows of {counted(torn, 'item')} name different languages, so the language is left unknown."
        )
    if moved := sum(stored[each][0] not in (UNKNOWN, batch.items[each].language) for each in changed):
        batch.warnings.append(f"This import changed the language of {counted(moved, 'stored item')}.")
    return set(stored)


def _is_in_another_script(item: Item, flag: str) -> bool:
    """Latin names turn up in every script, so they speak against a flag only where nothing speaks for it."""
    if item.content is None or flag == UNKNOWN:
        return False
    text = _as_one_exchange(item.content)
    words = {name: len(own) for name, own in words_by_script(f"{text.question}\n{text.answer}").items()}
    own = words.pop(script_of_language(split_slice(flag)[0]), 0)
    return 2 * sum(count for name, count in words.items() if name != LATIN or not own) > own


def _as_one_exchange(content: Content) -> Content:
    """A conversation as its language is found. A follow-up such as "OK" is in the language of the turns before it."""
    if not content.history:
        return content
    says_enough = len(content.question.split()) >= _WORDS_THAT_TELL
    question = content.question if says_enough else "\n".join(content.said_by("user"))
    return Content(question, content.contexts, content.rated_text)


def _language_of(item: Item) -> tuple[str, bool]:
    return item.language, item.detected


def _stated(
    rows: frozenset[tuple[str | None, str | None, bool]], flag: str | None
) -> tuple[list[str], list[str], bool]:
    """The languages that the rows, or else the flag, give the question and the passages, and whether one is a guess."""
    stated = {split_slice(language) for language, _, _ in rows if language is not None and language != UNKNOWN}
    slices = stated or ({split_slice(flag)} if flag and flag != UNKNOWN else set())
    in_column = {passages for _, passages, _ in rows if passages}
    in_slices = {passages for language, passages in slices if passages != language}
    of_passages = in_column | in_slices if stated else in_column or in_slices
    return list({language for language, _ in slices}), list(of_passages), any(is_guess for _, _, is_guess in rows)


def _two_languages(rows: list[Rating]) -> MiyarError:
    stated = [(row, split_slice(row.language)[0]) for row in rows if row.language not in (None, UNKNOWN)]
    first, language = stated[0]
    other = next(row for row, tag in stated if tag != language)
    return other.place.error(
        f"the id {quoted(other.item or other.id)} is in {other.language} here, and in {language} at "
        f"{first.place}. Give each item an id of its own, or put them in different runs."
    )


def _detect(workspace: Workspace, batch: Batch, wanted: list[tuple[Item, str | None]], on_progress: OnProgress) -> None:
    """Find what is not stated of each item. It comes with its passages' language, if that is."""
    if not wanted:
        return
    with workspace.store.reading() as db:
        in_project = stored_items.stated_languages(db)
    stated = [item for item in batch.items.values() if not item.detected]
    of_question = _stated_for_questions(workspace, [item for item, _ in wanted if item.language == UNKNOWN], stated)
    config = workspace.config
    slices = {*config.languages, *config.policy.languages, *in_project, *(item.language for item in stated)}
    detector = LanguageDetector({tag for each in slices for tag in split_slice(each)} - {UNKNOWN})
    for count, (item, of_passages) in enumerate(wanted):
        if not count % 500:
            on_progress("Finding languages", count / len(wanted))
        if item.content is None:
            continue
        text, language = _as_one_exchange(item.content), item.language
        if language == UNKNOWN:
            known = of_question[text.question]
            language = min(known) if len(known) == 1 else detector.of_question(text)
        if language != UNKNOWN:
            found = slice_of(language, of_passages or _of_passages(detector, text, language))
            item.language, item.detected = found, item.detected or found != item.language


def _stated_for_questions(workspace: Workspace, unknown: list[Item], stated: list[Item]) -> dict[str, set[str]]:
    """Teams rerun one set of questions, and a tool may drop the language that an earlier file gave."""
    of_question: dict[str, set[str]] = defaultdict(set)
    if asked := {_as_one_exchange(item.content).question for item in unknown if item.content}:
        with workspace.store.reading() as db:
            pairs = stored_items.stated_for_questions(db, asked - {""})
        pairs += [
            (_as_one_exchange(item.content).question, item.language)
            for item in stated
            if item.content and item.content.has("question")
        ]
        for question, language in pairs:
            of_question[question] |= {split_slice(language)[0]} - {UNKNOWN}
    return of_question


def _of_passages(detector: LanguageDetector, content: Content, language: str) -> str:
    """Where even the question is not in its stated language's script, the text is a translation or a stand-in."""
    found = detector.of_passages(content.contexts, language)
    return found if found == language or script_of_language(language) in words_by_script(content.question) else language
