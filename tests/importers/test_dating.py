"""Nothing is silently dated today, and "today" is the speaker's."""

import json
import time
from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st
from importers.samples import CLAUDE_CODE, MESSAGES, conversations, damage, found, ingested, jsonl

from memfs import MemfsError, Memory
from memfs.importers.messages import from_each
from memfs.text.times import parse_time, read_time, stamp

NINE = "2026-03-14T09:00:00.000Z"
GREYHOUND = {"role": "user", "content": "I adopted a greyhound today."}


def from_dicts(messages):
    return [message for group in from_each(messages) for message in group]


def logged(root):
    return [json.loads(line) for log in root.glob("raw/*/*") for line in log.read_text("utf-8").splitlines()]


@pytest.mark.parametrize(
    "fields",
    [
        {"createdAt": 1773478800000},
        {"created": 1773478800},
        {"ts": "1773478800.000200"},
        {"SENT_AT": "14 March 2026 09:00"},
        {"DateTime": "14.03.2026 09:00"},
        {"Timestamp": "3/14/26 9:00 AM"},
        {"timestamp_ms": 1773478800000},
        {"date": "2026-03-14", "time": "09:00"},
        {"metadata": {"createdAt": NINE}},
        {"additional_kwargs": {"meta": {"time": NINE}}},
        {"createdAt": {"$date": NINE}},
        {"time": {"created": 1773478800000}},
        {"time": 0.53, "created": True, "updatedAt": "2027-01-01", "sentAt": NINE},
    ],
    ids=str,
)
def test_the_usual_time_fields_are_read_from_files_and_by_add(fields):
    [conversation] = conversations(json.dumps([MESSAGES[0] | fields]))
    assert conversation.messages[0].time == from_dicts([MESSAGES[0] | fields])[0].time == NINE


@pytest.mark.parametrize(
    ("spelt", "offset"),
    [
        ("2026-03-14T01:00-08:00", -480),
        ("Sat Mar 14 2026 10:00:00 GMT+0100 (Central European Standard Time)", 60),
        ("14 Mar 2026 01:00 PST", -480),
        ("14 Mar 2026 09:00 IST", 0),
        ("2026-03-14 09:00", 0),
        (NINE, None),
    ],
)
def test_a_zone_gives_the_moment_and_the_speakers_offset(spelt, offset):
    assert read_time(spelt) == (NINE, offset)


@given(st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)), st.sampled_from(["%d/%m/%Y", "%m/%d/%y", "%d-%m-%Y"]))
def test_a_date_is_read_rightly_or_refused(moment, form):
    if moment.day <= 12 and moment.day != moment.month:
        with pytest.raises(MemfsError, match="day from the month"):
            parse_time(moment.strftime(form))
    else:
        assert parse_time(moment.strftime(f"{form} %H:%M"))[:16] == stamp(moment)[:16]
    assert parse_time(moment.strftime("%d.%m.%Y"))[:10] == stamp(moment)[:10]


def test_an_ambiguous_date_is_refused_at_every_door(memory):
    for call in (
        lambda: memory.add([GREYHOUND | {"createdAt": "03/04/2026"}]),
        lambda: memory.remember("I live in Oslo.", valid_at="03/04/2026"),
        lambda: memory.recall("dog", as_of="03/04/2026"),
    ):
        with pytest.raises(MemfsError, match="day from the month in 03/04/2026"):
            call()
    for data in ([GREYHOUND | {"ts": "03/04/2026"}], "---\ndate: 03/04/2026\n---\nA note."):
        assert "day from the month in 03/04/2026" in ingested(memory, data).problems[0]
    assert memory.status().events == 0


def test_one_date_of_a_list_settles_the_order_of_the_others():
    [conversation] = conversations(jsonl([MESSAGES[0] | {"ts": "03/04/2026"}, MESSAGES[1] | {"ts": "25/04/2026"}]))
    assert conversation.messages[0].time[:10] == "2026-04-03"


@pytest.mark.parametrize(
    "data",
    [
        jsonl([MESSAGES[0] | {"time": "soon 2026"}, MESSAGES[1] | {"time": NINE}]),
        jsonl([CLAUDE_CODE[0] | {"timestamp": "soon 2026"}, CLAUDE_CODE[3] | {"timestamp": NINE}]),
        "[soon 2026] User: Hi\n[2026-03-14 09:00] Assistant: Hello\n",
    ],
    ids=["list", "claude-code", "log"],
)
def test_a_time_that_cannot_be_read_is_named_and_a_neighbour_dates_the_words(memory, root, data):
    report = ingested(memory, data)
    assert "'soon 2026'" in report.problems[0]
    assert (report.undated, [event["time"] for event in logged(root)]) == (0, [NINE, NINE])


def test_messages_without_any_time_are_counted_once(cli):
    cli("init")
    first = cli("ingest", "-", input=jsonl(MESSAGES))
    assert ("Dated today, as the source gives no time: 2 events." in first.stdout, first.stderr) == (True, "")
    assert json.loads(cli("ingest", "-", "--json", input=jsonl(MESSAGES)).stdout)["undated"] == 0


@pytest.mark.parametrize(
    ("setting", "when", "day"),
    [
        ("", "2026-03-05T18:30:00-08:00", "5 Mar"),
        ("", "2026-03-05T00:30:00+09:00", "5 Mar"),
        ("", "2026-03-06T02:30:00Z", "6 Mar"),
        ("timezone: America/Los_Angeles", "2026-03-06T02:30:00Z", "5 Mar"),
        ("timezone: America/Los_Angeles", "2026-07-06T07:30:00Z", "6 Jul"),
        ("timezone: America/Los_Angeles", "2026-03-06 02:30", "6 Mar"),
        ("timezone: America/Los_Angeles", "2026-03-06T02:30:00+01:00", "6 Mar"),
    ],
)
def test_today_is_the_speakers_day(memory, root, setting, when, day):
    with (root / "memfs.yaml").open("a") as settings:
        settings.write(setting)
    memory.add([GREYHOUND | {"time": when}])
    memory.reindex()
    memory.distill()
    assert [fact.text for fact in memory.facts()] == [f"The user adopted a greyhound on {day} 2026."]


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="needs a process's own zone")
def test_a_live_message_has_this_machines_offset(memory, root):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "XXX-14")
        time.tzset()
        memory.add([GREYHOUND])
    time.tzset()
    memory.distill()
    [event] = logged(root)
    local = datetime.fromisoformat(event["time"]).astimezone(timezone(timedelta(hours=14)))
    assert (event["utc_offset"], f"on {local.day} " in memory.facts()[0].text) == (840, True)


def test_an_unknown_zone_is_named(memory, root):
    (root / "memfs.yaml").write_text("format: 1\ntimezone: Europe/Atlantis\n")
    with pytest.raises(MemfsError, match="`Europe/Atlantis` is no time zone"):
        Memory(root)
    (root / "memfs.yaml").write_text("format: 1\n")


@pytest.mark.parametrize(
    "header",
    [
        "20/6/2026 8:28 p. m. - ",
        "20/6/26, 8:28\u202fp.\xa0m. - ",
        "6/20/26, 8:28\u202fPM - ",
        "\u200e[20/06/2026, 8:28:00\u202fpm] ",
        "[20.06.26, 20:28:00] ",
        "20.06.26, 8:28 nachm. - ",
        "20-06-2026 20:28 - ",
        "20/06/2026 à 20:28 – ",
        "[20.6.2026 klo 20.28.00] ",
        "2026-06-20 20 h 28 - ",
        "2026/6/20 下午8:28 - ",
        "2026. 6. 20. 오후 8:28 - ",
        "\u200f٢٠\u200f/٦\u200f/٢٠٢٦، ٨:٢٨ م - ",
        "[20:28, 20/06/2026] ",
    ],
)
def test_a_messengers_export_is_read_in_any_locale(header):
    lines = ["Messages are encrypted.", "Ilse 🐝: I keep bees.\nNote: two hives", "\u202a+372 5550 0100\u202c: Nice"]
    items = found("".join(f"{header}{line}\n" for line in lines), "_chat.txt")
    assert (items[0].reason, damage(items)) == ("a messenger's own notice", [])
    assert [(message.name, message.text, message.time) for message in items[1].messages] == [
        ("Ilse 🐝", "I keep bees.\nNote: two hives", "2026-06-20T20:28:00.000Z"),
        ("+372 5550 0100", "Nice", "2026-06-20T20:28:00.000Z"),
    ]


def test_an_unknown_word_for_the_time_of_day_is_named_and_the_day_is_kept():
    items = found("20/6/2026 8:28 qwerty - Ilse: Hi\n20/6/2026 8:29 qwerty - Olek: Hello\n")
    assert ("qwerty" in damage(items)[0][1], items[-1].messages[0].time[:10]) == (True, "2026-06-20")


def test_a_reply_without_a_time_is_not_taken_for_the_persons_words():
    [conversation] = conversations("[2026-03-14 09:00] User: Hi\nAssistant: I live in a rack.\n")
    assert [message.role for message in conversation.messages] == ["user", "assistant"]


@given(st.lists(st.sampled_from([*"0129/.:-[] \n,\u200e", "20/6/2026 8:28 - ", "Ada: ", "p. m."]), max_size=25))
def test_no_line_stops_a_messengers_export(parts):
    assert found("20/6/2026 8:28 - Ada: Hi\n20/6/2026 8:28 - Bo: Hi\n" + "".join(parts))
