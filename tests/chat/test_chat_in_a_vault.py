def say(memory, text, month):
    memory.add([{"role": "user", "content": text, "time": f"2026-{month:02}-10T09:00Z"}], session=f"chat-{month}")
    memory.distill()


def test_the_persona_follows_what_the_user_says_of_themself(memory, root):
    say(memory, "Hi! I live in Ghent and I'm allergic to sesame. Please always answer in Dutch.", 1)
    say(memory, "I moved to Porto last week. Use Latin for this poem. Yesterday I visited the Serralves museum.", 6)
    persona = (root / "persona.md").read_text(encoding="utf-8")
    assert all(kept in persona for kept in ("moved to Porto", "allergic to sesame", "always answer in Dutch"))
    assert not any(left in persona for left in ("Ghent.", "Latin", "Serralves"))
    assert "sesame" in (root / "scenes" / "Health.md").read_text(encoding="utf-8")


def test_an_instruction_joins_the_persona_only_once_it_is_a_habit(memory, root):
    shown = []
    for month in (1, 2, 3):
        say(memory, "Don't use emojis.", month)
        shown.append(any("emojis" in page.read_text(encoding="utf-8") for page in root.glob("persona.md")))
    assert shown == [False, False, True]
