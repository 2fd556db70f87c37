"""Freezes judged items into a pool, and gives each the random number that it is drawn by."""

import hashlib

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from calibration.core.identity import HASH_RANGE, digest, seeded_hashes
from calibration.core.records import Pool

CANDIDATE = ["content_key", "item", "language", "verdict", "case"]


def new_pool(
    criterion: str, judge: str, seed: int, candidates: pd.DataFrame, earlier: pd.DataFrame
) -> tuple[Pool, pd.DataFrame]:
    """Number the items so that a question's answers are seldom drawn twice, and each is as likely as any other.

    Each case has a permanent place on a circle. A case's items are spread evenly around it, and a rerun
    starts where earlier samples of its questions stopped. Passing over labelled cases would be simpler, and
    biased: the questions on which the judge fails are labelled first, so later runs would look too easy.

    `candidates` has the columns of `CANDIDATE`. `earlier` and the result are members, as a `Draw` takes them.
    """
    items = candidates[CANDIDATE].sort_values("content_key", ignore_index=True)
    questions = _questions(items)
    pool_id = digest("pool/1", criterion, judge, seed, _fingerprint(items, questions))[:12]
    pool = Pool(pool_id, criterion, judge, seed, len(earlier))
    reruns = (
        earlier[pd.Index(questions.unique()).get_indexer(pd.Index(_questions(earlier))) >= 0]
        if len(earlier)
        else earlier
    )
    circle_seed = int(reruns["seed"].iloc[0]) if len(reruns) else seed
    starts = items["language"].map(_starts(reruns) if len(reruns) else {}).astype(float).fillna(0)
    places = np.array(seeded_hashes(circle_seed, "draw", items["case"].tolist())) / HASH_RANGE - starts
    if (is_shared := questions.duplicated(keep=False)).any():
        content_keys = items["content_key"][is_shared]
        answers = pd.Series(seeded_hashes(seed, "answer", content_keys.tolist()), content_keys.index).groupby(
            questions[is_shared]
        )
        places[is_shared] += (answers.rank(method="first") - 1) / answers.transform("size")
    members = items.assign(number=(places % 1).round(12), position=np.nan, reviewers=1, seed=seed)
    same = np.zeros(len(items), dtype=np.int8)
    return pool, members.assign(
        pool=pd.Categorical.from_codes(same, pd.Index([pool.id])),
        groups=pd.Categorical.from_codes(same, pd.Index(["[]"])),
    )


def _questions(items: pd.DataFrame) -> "pd.Series[str]":
    return pd.Series(_spaced(items["language"], items["case"]), items.index, dtype="str")


def _fingerprint(items: pd.DataFrame, questions: "pd.Series[str]") -> str:
    lines = _spaced(questions, items["verdict"], items["item"])
    whole = pc.binary_join(pa.LargeListArray.from_arrays([0, len(lines)], lines), pa.scalar("\n", pa.large_string()))
    return hashlib.sha256(whole[0].as_buffer()).hexdigest()


def _spaced(*columns: "pd.Series[str]") -> pa.Array:
    texts = (pa.table({"cells": column})["cells"].cast(pa.large_string()) for column in columns)
    return pc.binary_join_element_wise(*texts, pa.scalar(" ", pa.large_string())).combine_chunks()


def _starts(reruns: pd.DataFrame) -> dict[str, float]:
    """For each language, how many times over its questions have been drawn already."""
    return {str(tag): own["position"].count() / own["case"].nunique() for tag, own in reruns.groupby("language")}
