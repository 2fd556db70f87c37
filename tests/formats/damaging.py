"""Makes archives, and damages files."""

import io
import zipfile

from hypothesis import strategies as st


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
