"""The writer's pages, and a person's say over them. Everyone here is fictional."""

import random
import shutil

import pytest
from markdown_it import MarkdownIt
from standin import Model, fact, write
from vaults import edit, fact_with, files_holding, line_of, page_of, said, sound, texts

from memfs import Memory, writing
from memfs.memory import workspace_of
from memfs.text.tokens import word_count

CELLO, CHOIR, TEA = "The user plays the cello.", "The user sings in a choir.", "The user drinks green tea."
BOTH = "The user plays the cello and sings in a choir."
SUMMARY = "In short: the user plays the cello."


@pytest.fixture
def model(memory):
    for day, text in enumerate(("cello practice went well", "choir tonight", "green tea as always"), 1):
        memory.add([said(text, f"2026-01-0{day}T09:00:00Z")], f"chat {day}")
    return Model(fact(CELLO, "cello practice"), fact(CHOIR, "choir tonight"), fact(TEA, "green tea"))


@pytest.fixture
def page(memory, model):
    write(memory, model)
    return memory.path / "scenes/Life.md"


def summary_id(page):
    return line_of(page, "In short").rpartition("^")[2].strip()


def again(memory, model):
    writing.jobs_of(workspace_of(memory)).reread()
    write(memory, model)


def test_a_page_opens_with_a_summary_that_traces_through_what_it_cites(memory, page):
    assert f"# Life\n\n{SUMMARY} ^f-" in page.read_text()
    (cited,) = memory.trace(summary_id(page)).children
    assert (cited.text, cited.children[0].text) == (CELLO, "cello practice went well")
    assert texts(memory) == [TEA, CELLO, CHOIR] and memory.status().facts["current"] == 3
    assert SUMMARY not in memory.recall("cello").text
    sound(memory)


@pytest.mark.parametrize("act", ["correct", "forget", "change"])
def test_a_summary_is_hidden_at_once_when_a_cited_fact_changes_and_then_written_again(memory, model, page, act):
    getattr(memory, act)(fact_with(memory, CELLO).id, *["The user plays the viola."] * (act == "correct"))
    assert "In short" not in page.read_text()
    write(memory, model)
    assert "cello" not in line_of(page, "In short")
    assert page.read_text().index("In short") < page.read_text().index("## About")
    sound(memory)


def test_forgetting_a_message_is_not_taken_for_deleting_the_summary(memory, model, page):
    assert [each.text for each in memory.forget(fact_with(memory, CELLO).sources[0])] == [CELLO]
    write(memory, model)
    assert "In short" in page.read_text()


def test_a_summary_may_translate_a_name_but_not_invent_one(memory):
    memory.add([said("我爸是山东人"), said("cello practice")], "chat")
    model = Model(fact("用户的爸爸是山东人。", "山东人"), fact(CELLO, "cello"), pages={CELLO: "Music"})
    arrange = model.arrange
    model.arrange = lambda prompt: {
        "pages": [page | {"summary": "From Shandong."} for page in arrange(prompt)["pages"]]
    }
    write(memory, model)
    assert page_of(memory, "Shandong") == page_of(memory, "用户的爸爸")


@pytest.mark.parametrize("text", ["# Music", "- music", "1. Music", "> [!note] music", "``` music", "<b>music", "---"])
@pytest.mark.slow
def test_a_summary_stays_one_paragraph_of_text(memory, model, text):
    arrange = model.arrange
    model.arrange = lambda prompt: {"pages": [page | {"summary": text} for page in arrange(prompt)["pages"]]}
    write(memory, model)
    page = page_of(memory, CELLO)
    tokens = [token.type for token in MarkdownIt().parse(page.read_text().partition("# Life")[2])]
    assert tokens[:4] == ["paragraph_open", "inline", "paragraph_close", "heading_open"]
    page.write_text(page.read_text() + "\nMy own words.\n")
    assert [change for change in memory.sync() if change.what != "indexed"] == []


def test_a_summary_that_fails_its_check_is_not_asked_for_again_and_again(memory, model):
    model.verdicts = {SUMMARY: "unsupported"}
    write(memory, model)
    assert "In short" not in page_of(memory, CELLO).read_text()


def test_a_summary_that_a_person_edited_is_pinned(memory, model, page):
    edit(page, SUMMARY, "Mostly music.")
    memory.sync()
    memory.forget(fact_with(memory, CELLO).id)
    again(memory, model)
    assert "Mostly music." in page.read_text() and "In short" not in page.read_text()


def test_a_summary_that_a_person_deleted_stays_away_and_takes_no_fact_with_it(memory, model, page):
    edit(page, line_of(page, "In short"), "")
    memory.sync()
    again(memory, model)
    assert "In short" not in page.read_text()
    assert CELLO in texts(memory) and "[retracted]" not in memory.recall("cello practice").text


def test_a_merge_is_one_fact_with_all_its_parts_sources(memory, model):
    model.merges = {BOTH: [CELLO, CHOIR]}
    write(memory, model)
    assert texts(memory) == [TEA, BOTH]
    assert len(memory.trace(fact_with(memory, BOTH).id).children) == 2
    assert SUMMARY in page_of(memory, BOTH).read_text()
    memory.forget(fact_with(memory, BOTH).id)
    again(memory, model)
    assert texts(memory) == [TEA]
    sound(memory)


def test_the_parts_stay_where_the_check_turns_their_merge_down(memory, model):
    model.merges, model.verdicts = {BOTH: [CELLO, CHOIR]}, {BOTH: "unsupported"}
    write(memory, model)
    assert page_of(memory, CELLO) == page_of(memory, CHOIR)


def test_a_merge_gives_way_to_an_edit_made_while_it_was_checked(memory, model):
    model.merges, check = {BOTH: [CELLO, CHOIR]}, model.check

    def edit_meanwhile(prompt):
        if BOTH in prompt:
            memory.correct(fact_with(memory, CHOIR).id, "The user conducts a choir.")
        return check(prompt)

    model.check = edit_meanwhile
    write(memory, model)
    assert texts(memory) == ["The user conducts a choir.", TEA, CELLO]


def test_a_page_finds_what_a_later_fact_has_outdated_but_only_in_the_order_of_time(memory, model):
    model.outdated = {CELLO: CHOIR, TEA: CHOIR}
    write(memory, model)
    assert texts(memory) == [TEA, CHOIR]
    assert f"## Earlier\n- ~~{CELLO}~~" in page_of(memory, CHOIR).read_text()


def test_what_stays_off_the_pages_is_still_recalled_and_what_was_remembered_stays_on(memory, model):
    memory.remember("Deploys need a green build.", by="agent")
    model.pages = {TEA: "", "Deploys need a green build.": ""}
    write(memory, model)
    assert TEA not in page_of(memory, CELLO).read_text() and TEA in memory.recall("green tea").text
    assert page_of(memory, "Deploys need")


def test_a_persons_wording_placing_and_deletions_stand_when_history_is_read_again(memory, model, page):
    edit(page, f"- {CELLO}", "- I play the cello, badly.")
    choir = line_of(page, CHOIR)
    edit(page, choir, "")
    edit(page, line_of(page, TEA), f"\n## Evenings\n{choir}")
    memory.sync()
    memory.add([said("new bike", "2026-01-05T09:00:00Z")], "chat 5")
    write(memory, Model(fact("The user has a bike.", "new bike")))

    reworded = [fact(f"Reworded: {quote}.", quote) for quote in ("cello practice", "choir", "green tea", "new bike")]
    again(memory, Model(*reworded, pages={CHOIR: "Elsewhere"}))
    assert texts(memory) == ["I play the cello, badly.", "Reworded: new bike.", CHOIR]
    assert f"## Evenings\n- {CHOIR}" in page.read_text()
    sound(memory)


def test_reading_again_does_not_bring_back_what_was_replaced(memory, model):
    model.outdated = {CELLO: CHOIR}
    write(memory, model)
    again(memory, Model(fact("The user is a cellist.", "cello practice")))
    assert texts(memory) == [TEA, CHOIR]


@pytest.mark.parametrize("target", ["fact", "message", "text"])
@pytest.mark.slow
def test_a_purge_reaches_all_that_the_writer_made_of_the_words(memory, home, target):
    call = {"id": "a", "type": "function", "function": {"name": "Bash", "arguments": '{"command": "make"}'}}
    steps = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": "a", "content": "ok"}]
    (event, *_) = memory.add([said("my shingles flared up"), *steps], "chat")
    memory.add([said("green tea as always", "2026-02-01T09:00:00Z")], "other")
    illness, softer = "The user has shingles.", "The user had a flare of shingles."
    account = {"title": "About shingles", "goal": "Talk over a bout of shingles.", "outcome": "Rest helps shingles."}
    facts = (fact(illness, "my shingles flared up"), fact(TEA, "green tea"), fact("Shingles is rare.", "my shingles"))
    write(memory, Model(*facts, verdicts={illness: softer, "Shingles is rare.": "unsupported"}, account=account))
    assert "shingles" in line_of(page_of(memory, TEA), "In short") and "shingles" in memory.canvases()[0].goal

    memory.purge(
        **{"fact": {"id": fact_with(memory, softer).id}, "message": {"id": event}}.get(target, {"text": "shingles"})
    )
    assert files_holding(memory.path, b"shingles") == files_holding(home, b"shingles") == []
    assert texts(memory) == [TEA]
    sound(memory)


def test_purging_one_part_of_a_merge_leaves_the_other(memory, model):
    model.merges = {BOTH: [CELLO, CHOIR]}
    write(memory, model)
    memory.purge(memory.recall("choir tonight", depth="raw").hits[0].id)
    assert texts(memory) == [TEA, CELLO]
    assert files_holding(memory.path, b"choir") == []
    assert page_of(memory, f"- {CELLO}")


def test_a_reply_to_a_job_whose_words_were_purged_meanwhile_stores_nothing(memory, model):
    job = writing.next_job(workspace_of(memory))
    memory.purge(text="cello")
    writing.submit(workspace_of(memory), job.id, model(job.prompt))
    write(memory, model)
    assert files_holding(memory.path, b"cello") == [] and texts(memory) == [TEA, CHOIR]


def grown(memory, count, start=0):
    rng = random.Random(start)
    facts, letters = [], "bcdfglmnprstv"
    for number in range(start, start + count):
        words = " ".join(rng.choice(letters) + "a" + rng.choice(letters) + "o" for _ in range(20))
        memory.add(
            [said(f"part {number}: {words}", f"2026-01-10T{number // 60:02}:{number % 60:02}:00Z")],
            f"s{number}",
            project="app",
        )
        facts.append(fact(f"Part {number} is {words}.", f"part {number}:", kind="convention"))
    return Model(
        *facts, pages={each["fact"]: f"Theme {'abcdefghijklmnopqrst'[at % 20]}" for at, each in enumerate(facts)}
    )


@pytest.mark.slow
def test_pages_persona_and_the_price_of_a_conversation_stay_bounded_as_history_grows(memory):
    prices = []
    for start, count in ((0, 300), (301, 600)):
        write(memory, grown(memory, count, start))
        write(memory, model := grown(memory, 1, start + count))
        prices.append(sum(map(len, model.prompts)))
        bullets = [each.text for each in memory.facts() if each.theme]
        assert len(memory.scenes()) == 16 and 4000 < sum(map(word_count, bullets)) <= 5400 + 300
        assert 200 < word_count(memory.persona()) <= 300
    assert prices[1] < 1.15 * prices[0]


def test_a_project_has_an_overview_and_its_pages_bear_its_name(memory):
    memory.add([said("billing sends invoices. retry twice at most")], "work", project="billing")
    what, rule = "Billing sends invoices.", "Callbacks are retried twice at most."
    facts = (fact(what, "sends invoices", kind="fact"), fact(rule, "retry twice", kind="convention"))
    write(memory, Model(*facts, pages={what: "overview", rule: "../Callbacks <b>[[x]]"}))
    assert page_of(memory, what).name == "billing.md"
    assert page_of(memory, rule).parent.name == "scenes" and "[[x]]" not in page_of(memory, rule).read_text()
    assert "## Working on billing" in memory.persona()
    sound(memory)


def test_a_page_job_is_told_which_names_later_work_never_met_again(memory):
    memory.add([said("add steps_count and keep load_all")], "old", project="app")
    output = {"role": "tool", "tool_call_id": "a", "content": "Unsent: load_all() called"}
    memory.add([said("retry twice", "2026-02-10T09:00:00Z"), output], "new", project="app")
    gone, used = (
        fact("`steps_count` is stored.", "steps_count", kind="fact"),
        fact("`load_all` stays.", "load_all", kind="fact"),
    )
    write(memory, model := Model(gone, used, fact("It retries twice.", "retry twice", kind="fact")))
    (page,) = [prompt for prompt in model.prompts if "# Page" in prompt]
    assert page.count(", not seen since: ") == 1 and "not seen since: steps_count)" in page and "Unsent" not in page


def test_a_full_persona_is_left_alone_for_one_more_fact(memory):
    write(memory, grown(memory, 20))
    before = (memory.path / "persona.md").read_text()
    write(memory, model := grown(memory, 1, 20))
    assert not any("persona" in prompt for prompt in model.prompts)
    assert (memory.path / "persona.md").read_text() == before


def test_two_devices_that_both_wrote_agree_and_keep_a_persons_edit(memory, model, tmp_path):
    memory.distill()
    shutil.copytree(memory.path, tmp_path / "other", ignore=shutil.ignore_patterns(".memfs"))
    write(memory, model)
    with Memory(tmp_path / "other") as other:
        write(other, model)
        other.correct(fact_with(other, TEA).id, "I drink oolong.")
        for source, target in ((memory, other), (other, memory)):
            for log in (path for folder in ("ledger", "raw") for path in (source.path / folder).rglob("*.jsonl")):
                if workspace_of(source).vault.device in log.name:
                    (copy := target.path / log.relative_to(source.path)).parent.mkdir(exist_ok=True)
                    shutil.copy(log, copy)
        memory.sync(), other.sync(), memory.distill()
        assert memory.facts(history=True) == other.facts(history=True)
    assert texts(memory).count(CELLO) == 1 and "I drink oolong." in texts(memory)
    assert page_of(memory, CELLO).read_text().count("In short") == 1


JUNK = [
    None,
    True,
    -1,
    0,
    1,
    2,
    10**30,
    1.5,
    "",
    "1",
    "F1",
    "N1",
    "\ud800\n# x",
    "²",
    [],
    [1, 1],
    [[1]],
    {},
    {"line": 1},
]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.slow
def test_no_damaged_reply_crashes_a_job_or_the_vault(memory, model, seed):
    from memfs.providers.chat import ReplyError

    rng, workspace = random.Random(seed), workspace_of(memory)
    model.merges, model.account = {BOTH: [CELLO, CHOIR]}, {"title": "T", "goal": "G.", "outcome": "O.", "open": ["x"]}

    def damaged(value):
        if rng.random() < 0.08:
            return rng.choice(JUNK)
        if isinstance(value, dict):
            return {key: damaged(item) for key, item in value.items()}
        return [damaged(item) for item in value] if isinstance(value, list | tuple) else value

    for _ in range(30):
        if not (job := writing.next_job(workspace)):
            break
        reply = model(job.prompt)
        try:
            writing.submit(workspace, job.id, {key: damaged(value) for key, value in reply.items()})
        except ReplyError:
            writing.submit(workspace, job.id, reply)
    assert job is None
    sound(memory)
