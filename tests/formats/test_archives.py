import io
import struct
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibration.core.errors import MiyarError
from calibration.formats import archives
from calibration.formats.archives import member_bytes, open_archive, zipfile

METHODS = [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD]
TEXT = "שלום, سلام. ".encode() * 50


def zipped(members, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


@st.composite
def damage(draw, whole):
    """The bytes with a few changed, removed or put in, or with the end cut off."""
    broken = bytearray(whole)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.randoms(use_true_random=True)).randrange(len(broken) + 1)
        new = draw(st.binary(max_size=4))
        broken[start : start + draw(st.sampled_from([len(new), len(new), len(new), 0, 9, len(whole)]))] = new
    return bytes(broken)


def read(content, name="log.json", *, most_unpacked=10**6, most=10**6):
    with open_archive(io.BytesIO(content), "run.eval", most_unpacked=most_unpacked) as archive:
        return member_bytes(archive, name, "run.eval", most=most)


def with_directory_field(content, offset, layout, value):
    changed = bytearray(content)
    struct.pack_into(layout, changed, content.rindex(b"PK\x01\x02") + offset, value)
    return bytes(changed)


@pytest.mark.parametrize("method", METHODS)
def test_a_member_is_read_up_to_the_limits(method):
    content = TEXT * 500
    assert read(zipped({"log.json": content}, method), most_unpacked=len(content), most=len(content)) == content


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (zipped({"log.json": TEXT, "other": TEXT}), {"most_unpacked": 1500}, "run.eval unpacks to .* 1,500 bytes"),
        (zipped({"log.json": TEXT}), {"most": 100}, "'log.json' unpacks to .* 100 bytes"),
        (zipped({"other": TEXT}), {}, "lacks its part 'log.json'"),
        (zipped({"log.json": TEXT})[:-30], {}, "cut off"),
        (zipped({"log.json": TEXT}, zipfile.ZIP_BZIP2), {}, "packed in a way"),
        (with_directory_field(zipped({"log.json": TEXT}), 8, "<H", 1), {}, "password"),
        (b'{"eval": {}}', {}, "not a zip archive"),
        (b"", {}, "not a zip archive"),
    ],
    ids=["whole", "member", "missing", "cut", "bzip2", "encrypted", "json", "empty"],
)
def test_a_refusal_says_why(content, options, message):
    with pytest.raises(MiyarError, match=message):
        read(content, **options)


def test_too_long_a_list_of_members_is_not_loaded(monkeypatch):
    monkeypatch.setattr(archives, "LARGEST_DIRECTORY", 1000)
    with pytest.raises(MiyarError, match="list of files"):
        read(zipped({str(number): b"" for number in range(100)}))


@pytest.mark.parametrize("method", METHODS[1:])
def test_a_member_that_understates_its_size_is_not_unpacked(method):
    content = with_directory_field(zipped({"log.json": bytes(200_000_000)}, method), 24, "<I", 1000)
    tracemalloc.start()
    try:
        with pytest.raises(MiyarError, match="damaged"):
            read(content)
        assert tracemalloc.get_traced_memory()[1] < 150_000_000
    finally:
        tracemalloc.stop()


def test_the_callers_own_errors_pass_through():
    with pytest.raises(KeyError), open_archive(io.BytesIO(zipped({})), "run.eval", most_unpacked=1):
        raise KeyError


@settings(max_examples=300)
@given(st.sampled_from(METHODS).flatmap(lambda method: damage(zipped({"log.json": TEXT}, method))))
def test_damage_gives_an_error_or_the_right_bytes(content):
    try:
        outcome = read(content)
    except MiyarError as error:
        outcome = str(error)[:8]
    assert outcome in (TEXT, "run.eval")
