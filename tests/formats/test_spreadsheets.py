from hypothesis import given
from hypothesis import strategies as st

from metaeval.formats.spreadsheets import as_text, from_text


@given(st.text("'=-@1a.", max_size=5))
def test_guarded_text_reads_back_as_it_was(cell):
    assert from_text(as_text(cell)) == cell
