"""Random logic trees."""

from hypothesis import strategies as st

from textmed.logic.build import ANYONE, all_of, any_of, at_least, negate
from textmed.logic.tree import Age, Ask, Compare, Has, Named, Period, Sex, Tense, Unread

STROKE = Named("MESH:D020521", "stroke")
WARFARIN = Named("MESH:D014859", "warfarin")
SODIUM = Named("TM:sodium", "sodium")

operators = st.sampled_from(["<", "<=", "=", ">=", ">"])
days = st.builds(Period, st.sampled_from([10.0, 30.0, 100.0]), st.just("day"))
leaves = st.one_of(
    st.builds(Has, st.sampled_from([STROKE, WARFARIN]), st.just(Tense.EVER)),
    st.builds(Has, st.just(WARFARIN), st.just(Tense.NOW)),
    st.builds(
        Has, st.sampled_from([STROKE, WARFARIN]), st.sampled_from([Tense.WITHIN, Tense.BEGUN_BEFORE]), days
    ),
    st.builds(
        Compare,
        st.just(SODIUM),
        operators,
        st.sampled_from([130.0, 135.0]),
        st.just("mmol/L"),
        st.none() | days,
    ),
    st.builds(Age, operators, st.builds(Period, st.sampled_from([40.0, 50.0]), st.just("year"))),
    st.builds(Sex, st.sampled_from(["female", "male"])),
    st.builds(Unread, st.text(max_size=8)),
    st.builds(Ask, st.text(max_size=8)),
    st.just(ANYONE),
)


def _joined(children):
    several = st.lists(children, min_size=2, max_size=4)
    return st.one_of(
        children.map(negate),
        several.map(all_of),
        several.map(any_of),
        st.builds(at_least, st.just(2), several),
    )


trees = st.recursive(leaves, _joined, max_leaves=8)
