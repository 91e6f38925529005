import re
import textwrap
import time
from collections import Counter
from collections.abc import Iterable, Iterator

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textmed.criteria.segmenting import Item, segment
from textmed.criteria.segmenting.nesting import MAXIMUM_DEPTH
from textmed.criteria.segmenting.outline import MAXIMUM_CHARACTERS
from textmed.errors import InputError

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)

PIECES = [
    *[
        "Inclusion Criteria:",
        "EXCLUSION CRITERIA",
        "Withdrawal criteria:",
        "PATIENT CHARACTERISTICS:",
        "Age:",
    ],
    *["Cohort B:", "Controls:", "Patients will be excluded if", "one of the following:", "Prior Medication:"],
    *["Excluded:", "OR", "and", "asthma", "Gout.", "Note:", "(", ")", ":", "|", "**", "\\<", "~", "Donors"],
    *[
        "\n",
        "\n",
        "\n\n",
        "\n    ",
        "\r\n",
        "\t",
        "\n- ",
        "\n  * ",
        "\n1. ",
        "\n2) ",
        "\na. ",
        "\n## ",
        "\n5.2 ",
    ],
]
WORDS = ["asthma", "within", "6", "months", "-", "2.", ">", "Stroke", "or", "of", "(mild)", "type", "1.5"]
criteria = st.lists(st.sampled_from(WORDS), max_size=40).map(
    lambda words: " ".join(["Known", *(f"{word} disease" for word in words)])
)


def every_item(items: Iterable[Item]) -> Iterator[Item]:
    for item in items:
        yield item
        yield from every_item(item.children)


def long_words(text: str) -> Counter[str]:
    return Counter(re.findall("[A-Za-z]{2,}", text))


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=40).map(" ".join))
def test_every_word_is_kept_once(text):
    items = list(every_item(segment(text)))
    assert long_words(" ".join(f"{item.heading} {item.text}" for item in items)) == long_words(text)
    assert all(item.text and child.section == item.section for item in items for child in item.children)


@seeded
@given(st.text(max_size=200))
def test_any_text_gives_items_of_one_line(text):
    assert all(item.text == " ".join(item.text.split()) != "" for item in every_item(segment(text)))


@seeded
@given(st.lists(criteria, min_size=1, max_size=4), st.lists(criteria, min_size=1, max_size=4))
def test_both_of_the_registrys_layouts_give_the_criteria_back(inclusions, exclusions):
    def wrapped(text: str) -> str:
        return textwrap.fill(text, 99, initial_indent=" " * 10 + "-  ", subsequent_indent=" " * 13)

    sections = {"Inclusion Criteria:": inclusions, "Exclusion Criteria:": exclusions}
    xml = "".join(
        f"\n\n        {title}\n\n" + "\n\n".join(map(wrapped, texts)) for title, texts in sections.items()
    )
    markdown = "".join(f"{title}\n\n* " + "\n* ".join(texts) + "\n\n" for title, texts in sections.items())
    expected = [("inclusion", text) for text in inclusions] + [("exclusion", text) for text in exclusions]
    assert [(item.section, item.text) for item in segment(xml)] == expected
    assert segment(markdown.replace(">", "\\>")) == segment(xml)


def test_nesting_is_limited_without_losing_items():
    items = segment("\n".join(f"{'  ' * level}- Level {level}" for level in range(50)))
    assert len(list(every_item(items))) == 50
    for _ in range(MAXIMUM_DEPTH - 1):
        items = list(items[0].children)
    assert not any(item.children for item in items)


def test_size_is_limited():
    with pytest.raises(InputError, match="longer than the limit"):
        segment("x" * (MAXIMUM_CHARACTERS + 1))


@pytest.mark.parametrize(
    "piece", ["Exclusion criteria: ", "- any of:\n", "(", "*a ", " ", "1. ", "a:", ". A", "Cohort 1:\n"]
)
def test_time_grows_in_step_with_the_text(piece):
    def seconds(repeats: int) -> float:
        start = time.process_time()
        segment("Inclusion criteria: " + piece * repeats + "x")
        return time.process_time() - start

    # Sixteen times the text would take 256 times as long if any step were quadratic.
    assert seconds(4000) < 64 * seconds(250) + 0.05
