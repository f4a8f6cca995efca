import json

import pytest
from vaults import line_of, page_of, said

from memfs import MemfsError


@pytest.fixture
def fact(memory):
    memory.add([said("Good morning! I am allergic to peanuts. Any tips?")], session="intro")
    memory.distill()
    return next(fact for fact in memory.facts() if "peanuts" in fact.text)


def chain(node):
    return [node, *(chain(node.children[0]) if node.children else [])]


def test_a_persona_line_leads_down_to_the_quoted_words(memory, fact, root):
    nodes = chain(memory.trace(f"p{fact.id[1:]}"))
    assert [node.layer for node in nodes] == ["persona", "scene", "fact", "event"]
    assert "allergic to peanuts" in nodes[-1].text[slice(*nodes[-1].span)]
    for node in nodes:
        assert node.id in (root / node.path).read_text().splitlines()[node.line - 1]


def test_up_shows_what_was_built_on_a_message(memory, fact):
    (built,) = [node for node in memory.trace(fact.sources[0], up=True).children if node.id == fact.id]
    assert [node.layer for node in chain(built)] == ["fact", "scene", "persona"]


def test_a_prefix_a_path_and_a_wikilink_all_resolve(memory, fact, root):
    scene = page_of(memory, fact.id)
    link = line_of(root / "persona.md", "peanuts").partition("[[")[2].partition("]]")[0]
    for name in (fact.id[:7], fact.id.upper(), f"^{fact.id}", fact.id[2:], f"[[{link}]]"):
        assert memory.trace(name).id == fact.id
    for name in (f"scenes/{scene.name}", str(scene), f"[[{scene.stem.lower()}]]"):
        assert memory.trace(name).children[0].id == fact.id


def test_an_ambiguous_or_mistyped_id_lists_the_candidates(memory):
    ids = memory.add([said(f"message {n}") for n in range(40)], session="s")
    twins = next(same for id in ids if len(same := [other for other in ids if other[:3] == id[:3]]) > 1)
    with pytest.raises(MemfsError) as ambiguous:
        memory.trace(twins[0][:3])
    assert all(id in str(ambiguous.value) for id in twins)
    with pytest.raises(MemfsError, match=ids[0]):
        memory.trace(ids[0][:-1] + "u")


@pytest.mark.parametrize("name", ["", "../memfs.yaml", "/etc/hostname", "%", "e-", "\x00", "[[]]", "x" * 5000])
def test_a_name_of_nothing_is_an_error(memory, fact, name):
    with pytest.raises(MemfsError):
        memory.read(name)


def test_the_command_marks_the_span_and_cannot_be_made_to_steer_the_terminal(memory, fact, cli):
    assert "Good morning! »I am allergic to peanuts" in cli("trace", fact.id).stdout
    assert json.loads(cli("trace", fact.id, "--json").stdout)["children"][0]["id"] == fact.sources[0]
    (id,) = memory.add([said("red \x1b[31m alert\nsecond")], session="s")
    assert "\x1b" not in cli("trace", id).stdout
    assert cli("trace", id, "--lines", "2").stdout == "2: second\n"
