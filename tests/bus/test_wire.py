"""The adapter's bytes, held against dbus-next's own unchanged marshalling."""

import io
import struct

import pytest
from dbus_next import Message, Variant
from dbus_next._private.unmarshaller import Unmarshaller
from dbus_next.signature import SignatureTree
from hypothesis import given, settings
from hypothesis import strategies as st

from padseatd.transport import wire
from padseatd.transport.wire import Field, Header, Typed

pytestmark = pytest.mark.slow

CALL = Header(wire.CALL, 0, 7, {Field.PATH: "/a", Field.MEMBER: "M"})
TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=80)
SCALARS = {
    "y": st.integers(0, 255),
    "b": st.booleans(),
    "n": st.integers(-(2**15), 2**15 - 1),
    "u": st.integers(0, 2**32 - 1),
    "t": st.integers(0, 2**64 - 1),
    "d": st.floats(allow_nan=False),
    "s": TEXT,
}


def dictionary(entries):
    forms = ({key: entry[form] for key, entry in entries.items()} for form in range(3))
    ours, theirs, plain = forms
    return Typed("a{sv}", ours), Variant("a{sv}", theirs), plain


# Each value as we send it, as the library does, and as we receive it.
VALUES = st.recursive(
    st.one_of(
        *(
            values.map(lambda v, t=t: (Typed(t, v), Variant(t, v), v))
            for t, values in SCALARS.items()
        ),
        *(
            st.lists(SCALARS[t], max_size=3).map(
                lambda v, t=t: (Typed(f"a{t}", v), Variant(f"a{t}", v), v)
            )
            for t in "nts"
        ),
    ),
    lambda inner: st.dictionaries(TEXT, inner, max_size=4).map(dictionary),
)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(TEXT, VALUES)
def test_we_and_the_library_write_and_read_the_same(padding, value):
    ours, theirs, plain = value
    expected = bytes(
        Message(path="/a", member="M", serial=7, signature="sv", body=[padding, theirs])._marshall()
    )
    data = wire.encode(CALL, "sv", [padding, ours])
    assert data == expected
    assert Unmarshaller(io.BytesIO(data)).unmarshall().body == [padding, theirs]
    assert wire.decode_body(expected, "sv") == [padding, plain]


def test_a_big_endian_message_with_an_unknown_field_is_read():
    fields = b"\x03\x01s\0\0\0\0\x01M\0" + bytes(6) + b"\x63\x01u\0\0\0\0\x05"
    data = b"B\x01\0\x01" + struct.pack(">III", 8, 9, len(fields)) + fields
    data += struct.pack(">hxxI", -2, 0x01020304)
    assert wire.decode_header(data) == Header(wire.CALL, 0, 9, {Field.MEMBER: "M", 99: 5})
    assert wire.decode_body(data, "nu") == [-2, 0x01020304]


@pytest.mark.parametrize(
    ("signature", "value"),
    [
        *(("s", "a\0b"), ("s", "\udcff"), ("s", 1), ("u", -1), ("q", 1 << 16), ("o", "no path")),
        *(("(uu)", [1]), ("a{sv}", {"key": None}), ("uu", 1)),
    ],
)
def test_what_the_bus_would_hang_up_on_is_never_written(signature, value):
    with pytest.raises(ValueError):
        wire.encode(CALL, signature, [value])


@pytest.mark.parametrize("field", [Field.PATH, Field.INTERFACE, Field.MEMBER, Field.DESTINATION])
def test_nor_is_a_bad_name(field):
    with pytest.raises(ValueError, match="'two words' is not a valid"):
        wire.encode(CALL._replace(fields={**CALL.fields, field: "two words"}), "", [])


def test_signatures_do_not_pile_up_in_the_librarys_cache():
    before = len(SignatureTree._cache)
    for size in range(1, 200):
        data = wire.encode(CALL, "v", [Typed(f"({'y' * size})", [1] * size)])
        assert wire.decode_body(data, "v") == [[1] * size]
    assert len(SignatureTree._cache) == before
