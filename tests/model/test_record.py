"""How records become JSON."""

import json
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from buildaudit.model.record import to_json

TEXTS = st.text('a"{\n\\é', max_size=4)
VALUES = st.recursive(
    st.none() | st.integers(-9, 9) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
)


@given(VALUES, st.integers(2, 60))
def test_a_document_is_the_same_when_it_is_indented_in_pieces(value, size):
    expected = json.dumps(value, indent=1, sort_keys=True, ensure_ascii=False) + "\n"
    with patch("buildaudit.model.record._INDENTED_AT_ONCE", size):
        assert to_json(value).decode() == expected
