from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st
from stated import fact

from memfs.facts.timeline import links, settle
from memfs.memory import workspace_of
from memfs.text.times import parse_time

SENTENCES = [
    "I live in Berlin.", "I moved to Lisbon.", "I live in Germany.", "I no longer live in Berlin.", "I like jazz.",
    "I don't like jazz.", "I like opera.", "I use Vim.", "I switched from Vim to Zed.", "I use Zed.",
    "I work at Litware.", "I also work at Contoso.", "I quit my job.", "It rained.",
]  # fmt: skip
histories = st.lists(
    st.tuples(
        st.sampled_from(SENTENCES), st.integers(1, 5), st.sampled_from(["current"] * 4 + ["retracted", "archived"])
    ),
    max_size=12,
).map(lambda rows: [fact(text, f"2026-0{month}-01", f"f-{n}", status=s) for n, (text, month, s) in enumerate(rows)])


def said(*texts):
    return [fact(text, f"2026-{month:02}-01") for month, text in enumerate(texts, 1)]


def statuses(facts):
    return [fact.status for fact in settle(facts)]


def components(facts):
    groups = []
    for new in facts:
        offers, seeks = links(new)
        near = [group for group in groups if any(offers & links(old)[1] or seeks & links(old)[0] for old in group)]
        groups = [group for group in groups if group not in near] + [[new, *(old for group in near for old in group)]]
    return groups


@given(histories.flatmap(lambda facts: st.tuples(st.just(facts), st.permutations(facts))))
def test_any_order_of_import_gives_the_same_timeline(orders):
    assert settle(orders[0]) == settle(orders[1])


@given(histories)
def test_linked_facts_settle_the_same_without_the_rest(facts):
    apart = [fact for group in components(facts) for fact in settle(group)]
    assert {fact.id: fact for fact in apart} == {fact.id: fact for fact in settle(facts)}


@given(histories)
def test_no_source_is_lost_and_no_interval_runs_backwards(facts):
    settled = settle(facts)
    assert sorted(span.source for f in settled if f.status != "merged" for span in f.spans) == sorted(
        f.spans[0].source for f in facts
    )
    assert all(f.valid_from <= f.valid_until and f.known_from <= f.known_until for f in settled if f.superseded_by)


def test_berlin_lisbon_berlin_is_three_intervals():
    timeline = settle(said("I live in Berlin.", "I live in Lisbon.", "I live in Berlin."))
    assert [(f.value, f.valid_from[:7], (f.valid_until or "")[:7]) for f in timeline] == [
        ("Berlin", "2026-01", "2026-02"),
        ("Lisbon", "2026-02", "2026-03"),
        ("Berlin", "2026-03", ""),
    ]


def test_equal_times_keep_the_order_in_which_they_were_said():
    facts = [fact(f"The limit is {n}.", "2026-01-01", f"f-{99 - n}", session="one", position=n) for n in range(33)]
    assert [f.value for f in settle(facts) if f.status == "current"] == ["32"]


def test_a_late_arrival_about_the_past_displaces_nothing_newer():
    now, then = fact("I live in Oslo.", "2026-01-01"), fact("I moved to Rome in 2015.", "2026-06-01")
    old, new = settle([now, then])
    assert (old.value, old.status, old.valid_until, new.status) == ("Rome", "superseded", now.said_at, "current")
    assert old.known_until == old.known_from  # it was never believed to be current


def test_belief_ends_with_the_first_later_value_that_was_learnt():
    first, between, last = said("I live in Oslo.", "I live in Rome.", "I live in Riga.")
    oslo, *_ = settle([first, replace(between, known_from=parse_time("2026-09-01")), last])
    assert (oslo.valid_until, oslo.known_until) == (between.said_at, last.known_from)


def test_a_move_this_year_follows_what_was_said_earlier_in_the_year():
    vague = fact("I moved to Rome.", "2026-06-01", origin="local", valid_at=parse_time("2026-01-01"))
    assert [f.value for f in settle([fact("I live in Oslo.", "2026-03-01"), vague]) if f.status == "current"] == [
        "Rome"
    ]


def test_a_plan_replaces_nothing():
    plan = fact("I live in Rome.", "2026-06-01", origin="model", valid_at=parse_time("2027-02-03"))
    assert statuses([fact("I live in Oslo.", "2026-03-01"), plan]) == ["current", "current"]


def test_a_repeat_adds_a_source_and_weight_once_for_each_conversation():
    facts = said("I live in Oslo.", "I still live in Oslo.", "I am based in Oslo.")
    facts = [replace(f, weight=0.4, session=session) for f, session in zip(facts, "aab", strict=True)]
    holder, *repeats = settle(facts)
    assert (len(holder.sources), holder.mentions, holder.weight) == (3, 2, 0.64)
    assert {(f.status, f.merged_into) for f in repeats} == {("merged", holder.id)}
    assert holder.last_said_at == facts[-1].said_at


def test_a_restatement_with_news_is_not_hidden_and_ends_with_the_value():
    facts = said("I live in Oslo.", "I live in Oslo with two parrots.", "I moved to Rome.")
    assert statuses(facts[:2]) == ["current", "current"]
    assert statuses(facts) == ["superseded", "superseded", "current"]


def test_a_persons_wording_wins_a_merge():
    first, second = said("The user lives in Oslo.", "I am based in Oslo.")
    holder, _ = settle([first, replace(second, edited=True)])
    assert (holder.id, holder.text) == (first.id, "I am based in Oslo.")


def test_the_value_before_returns_when_a_change_is_retracted():
    first, second = said("I live in Oslo.", "I moved to Rome.")
    assert statuses([first, replace(second, status="retracted")]) == ["current", "retracted"]


def test_archiving_a_change_does_not_bring_the_old_value_back():
    first, second = said("I live in Oslo.", "I moved to Rome.")
    assert statuses([first, replace(second, status="archived")]) == ["superseded", "archived"]


def test_an_archived_fact_returns_when_it_is_said_again():
    first, second = said("I like jazz.", "I like jazz.")
    assert statuses([replace(first, status="archived"), second]) == ["current", "merged"]


def test_a_confirmed_fact_yields_only_to_what_is_said_afterwards():
    oslo, rome, riga = said("I live in Oslo.", "I moved to Rome.", "I moved to Riga.")
    oslo = replace(oslo, confirmed_at=parse_time("2026-02-15"))
    assert [(f.status, f.rivals) for f in settle([oslo, rome])] == [("current", (rome.id,)), ("current", ())]
    assert statuses([oslo, rome, riga]) == ["superseded", "superseded", "current"]


def test_when_unsure_both_stay_until_a_person_decides():
    old, new = said("I use Vim.", "I use Emacs.")
    assert [(f.status, f.rivals) for f in settle([old, new])] == [("current", ()), ("current", (old.id,))]
    assert statuses([old, replace(new, overrules=(old.id,))]) == ["superseded", "current"]


def test_no_longer_ends_one_of_many_values():
    facts = said("I like jazz.", "I like opera.", "I no longer like jazz.")
    assert statuses(facts) == ["superseded", "current", "current"]


def test_naming_one_of_two_jobs_again_keeps_the_other():
    facts = said("I work at Litware.", "I also work at Contoso.", "I work at Litware.")
    assert statuses(facts) == ["current", "current", "merged"]


def test_projects_do_not_replace_each_other():
    facts = said("The timeout is 5 seconds.", "The timeout is 9 seconds.")
    assert statuses([replace(f, project=name) for f, name in zip(facts, "ab", strict=True)]) == ["current", "current"]


def test_values_that_accumulate_are_not_one_component():
    likes = [fact(f"I like Band{number}.", "2026-01-01", f"f-{number}") for number in range(20)]
    assert len(components(likes)) == 20


def test_facts_that_only_share_words_are_settled_apart(memory):
    from memfs.store.settling import _component

    others = [memory.remember(f"I like green {thing}.") for thing in ("olives", "curry", "tea")]
    ended = memory.remember("I no longer like green tea.")
    assert _component(workspace_of(memory).store.index, [ended.id]) == {ended.id, others[-1].id}
