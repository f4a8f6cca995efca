"""Conversations and whole pages, over the API."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memfs.markdown.escape import escape
from memfs.markdown.runs import Run, runs
from memfs.records import Page
from memfs.server.views.page_json import page_json

alone = pytest.mark.parametrize("served", ["vault"], indirect=True)


def talk(memory, session, *said, **options):
    roles = ("user", "assistant")
    time = options.pop("time", "2026-03-01T10:00Z")
    messages = [{"role": roles[n % 2], "content": text, "time": time} for n, text in enumerate(said)]
    return memory.add(messages, session, **options)


def words(turns):
    return [turn["text"] for turn in turns]


def test_the_turns_around_a_message_are_those_of_its_own_conversation_in_order(api, memory):
    ids = talk(memory, "boats", *(f"Remark {n}." for n in range(7)), title="Boats")
    talk(memory, "other", "Elsewhere.")
    found = api.get(f"/api/around/{ids[3]}?before=2&after=3").json()
    assert (found["title"], found["turn"]["text"]) == ("Boats", "Remark 3.")
    assert (words(found["before"]), found["more_before"]) == (["Remark 1.", "Remark 2."], True)
    assert (words(found["after"]), found["more_after"]) == (["Remark 4.", "Remark 5.", "Remark 6."], False)


@alone
def test_a_fact_and_a_step_lead_to_their_turns_and_a_page_to_none(api, memory):
    said, _ = talk(memory, "home", "I live in Lisbon.", "Noted.")
    task = memory.task("build")
    task.offload("12 passed", "shell", arguments={"command": "make test"})
    memory.distill()
    assert api.get(f"/api/around/{memory.facts()[0].id}").json()["turn"]["id"] == said
    step = api.get(f"/api/around/{task.steps[0].node_id}").json()
    assert (step["turn"]["text"], words(step["before"])) == ("12 passed", ['{"command": "make test"}'])
    assert "in no conversation" in api.get("/api/around/persona").json()["error"]
    assert api.get(f"/api/around/{said}?before=501").status_code == 422


@alone
def test_words_are_marked_in_each_form_and_found_in_any_case_but_never_as_a_pattern(api, memory):
    ids = talk(memory, "boats", "The Rudders creaked.", "100% (sure).", "A rudder at the ÉCLUSE.")

    def ask(**params):
        return api.get(f"/api/around/{ids[0]}", params=params).json()

    assert ask(query="where is the rudder?")["marks"] == ["rudder", "rudders"]
    assert ask(grep="écluse", after=0)["found"] == [ids[2]]
    assert ask(grep="% (|creak")["found"] == ids[:2]
    assert ask(grep=".*")["found"] == ask(grep="|")["found"] == []


@alone
@pytest.mark.parametrize(
    ("stored", "typed"), [("İstanbul", "istanbul"), ("izmir", "İZMİR"), ("ılık", "ILIK"), ("οδοστρωτήρας", "ΟΔΟΣ")]
)
def test_a_conversation_and_an_output_are_searched_in_the_cases_of_turkish_and_greek(api, memory, stored, typed):
    (id,) = talk(memory, "trip", f"{'İ' * 700} {stored}")
    assert api.get(f"/api/around/{id}", params={"grep": typed}).json()["found"] == [id]
    assert memory.read(id, grep=typed) == f"1: [offset 551] {'İ' * 149} {stored}…"


@alone
def test_facts_are_filtered_without_regard_to_accents(api, memory):
    memory.remember("The café in İstanbul opens at six.")
    assert api.get("/api/facts?grep=istanbul CAFE").json()["total"] == 1


@alone
def test_a_conversation_shows_what_a_person_amended_and_nothing_purged(api, memory):
    ids = talk(memory, "boats", "The boat is red.", "Noted.", "The code word is quince.")
    memory.distill()
    (page,) = memory.path.glob("transcripts/**/*.md")
    page.write_text(page.read_text("utf-8").replace("boat is red.", "boat is green."), "utf-8")
    memory.sync()
    memory.forget(ids[2], purge=True)
    answer = api.get(f"/api/around/{ids[1]}?grep=green|quince")
    assert [(turn["text"], turn["amended"]) for turn in answer.json()["before"]] == [("The boat is green.", True)]
    assert answer.json()["found"] == [ids[0]]
    assert "quince" not in answer.text + api.get("/api/dashboard/conversations").text


@alone
def test_conversations_are_listed_latest_first_and_filtered(api, memory):
    reply = "## Cause\n\nA shroud was **slack**.\n\n| Side | Turns |\n|---|---|\n| Port | 2 |"
    talk(memory, "a", "Why does the mast lean?", reply, "commit", "Done.", project="Boats")
    talk(memory, "b", "Plan the garden.", "Beans go north.", time="2026-04-01T23:30Z", title="Beds")
    task = memory.task("deploy")
    task.offload("ok", "shell")
    task.finish("Shipped to staging.")

    def listed(**params):
        return [each["session"] for each in api.get("/api/dashboard/conversations", params=params).json()["items"]]

    everything = api.get("/api/dashboard/conversations").json()
    assert [(each["title"], each["project"], each["outcome"]) for each in everything["items"]] == [
        ("deploy", None, "Done. Shipped to staging."),
        ("Beds", None, "Beans go north."),
        ("Why does the mast lean?", "Boats", "A shroud was slack."),
    ]
    assert (everything["total"], everything["projects"]) == (3, ["Boats"])
    assert listed(project="BOATS") == listed(grep="SLACK mast") == listed(until="2026-03-31") == ["a"]
    assert listed(since="2026-04-01", until="1 April 2026") == listed(offset=1, limit=1) == ["b"]
    assert listed(tasks=True) == ["deploy"]
    assert "soon" in api.get("/api/dashboard/conversations?since=soon").json()["error"]


@alone
@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_a_note_is_given_as_written_without_its_comments_and_private_parts(api, memory, newline, encoding):
    note = """---
maker: "[[The yard]]"
tags:
  - boats
  - kit
rating:
---
## Kit

| Boat | Seats |
|---|--:|
| `a\\|b` | [[Heron\\|four]] |

- [X] Oil the oars %% hushcomment %%
  1. See [the yard](https://example.org/yard)

> Mind the *boom*. <private>hushprivate</private>

> [!warning]- Low water
> Use the slip.

> [!TIP]

<!-- hushhtml -->
~~~
%% kept %%
~~~
"""
    (memory.path / "Kit list #2.md").write_text(note, encoding, newline=newline)
    memory.sync()
    answer = api.get("/api/dashboard/pages/kit list %232")
    assert "hush" not in answer.text
    properties, section = answer.json()["sections"]
    assert properties["lines"][0]["text"] == "Property | Value\nmaker | The yard\ntags | boats, kit"
    assert [(line["kind"], line["marker"], line["text"]) for line in section["lines"]] == [
        ("table", "", "Boat | Seats\n`a|b` | four"),
        ("text", "[x]", "Oil the oars"),
        ("text", "1.", "See the yard (https://example.org/yard)"),
        ("quote", "", "Mind the boom. [private]"),
        ("quote", "", "Low water Use the slip."),
        ("quote", "", "Tip"),
        ("code", "", "%% kept %%"),
    ]
    assert section["lines"][0]["rows"][1][1] == [{"text": "four", "style": "", "link": "Heron"}]
    assert section["lines"][4]["runs"][0] == {"text": "Low water", "style": "strong", "link": None}


@alone
def test_only_pages_and_notes_of_a_stated_size_are_laid_out(api, memory):
    (memory.path.parent / "outside.md").write_text("Not in the vault.")
    (memory.path / "Large.md").write_text("word " * 220_000)
    memory.sync()
    for name in ("memfs.yaml", "..%2Foutside.md", str(memory.path.parent / "outside.md")):
        assert api.get(f"/api/dashboard/pages/{name}").status_code == 404
    assert "larger than 1 MiB" in api.get("/api/dashboard/pages/Large.md").json()["error"]


def test_a_shared_page_links_only_to_what_its_reader_may_open(folder_team):
    team, page = folder_team, folder_team.ids.scene
    ana, member = team.clients["ana"], team.clients["member"]
    file = team.hub.vault("ana") / ana.get(f"/api/dashboard/pages/{page}").json()["path"]
    before = file.read_text("utf-8")
    mine = f"\nSee [[diary|my notes]]. %%hushaside%% [[Home#^{team.ids.private}|hushlabel]]\n"
    file.write_text(before + mine, "utf-8")
    try:
        ana.post("/api/share", json={"page": page, "visibility": "team"})
        answers = [who.get(f"/api/dashboard/pages/{page}?vault=ana") for who in (ana, member)]
    finally:
        file.write_text(before, "utf-8")
    own, shared = (answer.json()["sections"][-1]["lines"][-1] for answer in answers)
    assert [run["link"] for run in own["runs"] if run["link"]] == ["diary", team.ids.private]
    assert (shared["text"], [run["link"] for run in shared["runs"] if run["link"]]) == ("See my notes.", [])
    assert not [word for word in ("hush", "diary", team.ids.private) if word in answers[1].text]


class Owner:
    def follows(self, link):
        return link

    def summed_up(self, fact):
        return []


MARKUP = ["\n", "\n\n", "- ", "1. ", "> ", "  ", "```", "`", "|", "|---|", "# ", "[[", "]]", "[ ] ", "*", "\\", "é"]


@given(st.lists(st.sampled_from([*MARKUP, " ^f-0123456789ab", "%%", "<!--", "-->", "[!a]"]), max_size=30).map("".join))
def test_any_markdown_is_laid_out_and_a_private_part_never_shows(text):
    sheet = page_json(Page("s-0123456789ab", "scene", "a.md", "A"), f"<private>{text}hush</private>\n\n{text}", Owner())
    assert "hush" not in repr(sheet)


@given(st.lists(st.sampled_from([*MARKUP[2:], "word", "<b>", "&amp;", "[a](b)", "~~"]), min_size=1).map("".join))
def test_escaped_text_comes_back_as_plain_words(text):
    text = f"a{text}z".replace("`", "")
    assert {Run("", run.style, run.link) for run in runs(escape(text))} == {Run("")}
    assert "".join(run.text for run in runs(escape(text))).split() == text.split()
