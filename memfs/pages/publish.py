"""Writing the pages that are out of date. One that holds an edit not yet taken in is left for after the next sync."""

from collections.abc import Callable
from functools import partial
from itertools import islice

from memfs.errors import MemfsError
from memfs.index.facts import topic_key
from memfs.index.work import Key, Queue
from memfs.markdown import frontmatter
from memfs.markdown.blocks import lines_of
from memfs.markdown.conflicts import has_conflict, union
from memfs.markdown.escape import escape
from memfs.pages import outline, plans, transcript
from memfs.pages.files import MID_SAVE_SECONDS, File, Pages
from memfs.pages.identity import identify
from memfs.pages.merge import merge
from memfs.pages.plans import Plan
from memfs.pages.revisions import Mark, Revision, heading_key
from memfs.pages.selection import TOPIC_WORDS
from memfs.pages.templating import render, template_text
from memfs.records import Event, Fact, Page
from memfs.records.events import FROM_FOLDERS
from memfs.records.pages import (
    IN_A_NOTE,
    INBOX,
    PERSONA,
    TRANSCRIPT_EVENTS,
    WITH_BULLETS,
    PageKind,
    TopicKey,
    TranscriptKey,
    transcript_key,
)
from memfs.text.ids import fingerprint, make_id
from memfs.text.tokens import clip


class _UnreadError(Exception):
    """The file is not as the index last saw it."""


def transcript_id(key: str) -> str:
    return make_id("t", "transcript", key)


def mark_stale(pages: Pages, page: Page | None) -> None:
    """Have the next pass bring this page in step with the logs."""
    index = pages.store.index
    if page and page.kind in WITH_BULLETS:
        index.work.pages.add([page.id])
    elif page and page.kind == "wiki":
        index.work.wikis.add(index.records.projects())
    elif page and page.kind == "transcript" and (key := _transcript_key_of(pages, page.id)):
        index.work.transcripts.add([key])


def mark_linking(pages: Pages) -> None:
    """The same for each page that may link to one that has moved or gone."""
    index = pages.store.index
    index.work.pages.add([page.id for kind in WITH_BULLETS for page in index.pages.of_kind(kind)])
    index.work.wikis.add(index.records.projects())


def _transcript_key_of(pages: Pages, id: str) -> TranscriptKey | None:
    events = pages.store.index.events.many(islice(pages.revisions.latest(id).entries, 10)).values()
    return next((transcript_key(event.session, event.position) for event in events), None)


class PagePass:
    """One pass, under the vault's lock."""

    def __init__(self, pages: Pages, unreadable: Callable[[str], bool]) -> None:
        self.pages, self.store, self.index = pages, pages.store, pages.store.index
        self.unreadable = unreadable
        self.unread: list[str] = []

    def run(self) -> None:
        """Transcripts, then scenes, then the persona, since each links to the one before."""
        work = self.index.work
        self.transcripts(work.transcripts.waiting())
        if not work.pages.waiting() and not work.topics.waiting():
            return
        sections = plans.persona_sections(self.index, self.store.vault.settings.owner)
        required = [fact for section in sections for fact in section.facts]
        self._scenes(required)
        work.pages.add([PERSONA])  # a bullet that it links to may have moved
        self._attempt(lambda: self._bullets(plans.persona_plan(self.index, sections)), work.pages, PERSONA)
        if INBOX in work.pages.waiting():
            self._attempt(lambda: self._bullets(plans.inbox_plan(self.index)), work.pages, INBOX)

    def transcripts(self, keys: list[TranscriptKey]) -> None:
        for key in keys:
            self._attempt(partial(self._transcript, key), self.index.work.transcripts, key)

    def _scenes(self, required: list[Fact]) -> None:
        work, indexed = self.index.work, self.index.pages
        shown = {block.id for block in indexed.blocks(fact.id for fact in required)}
        was_required = {
            f"f{block.id[1:]}" for block in indexed.blocks_in(self._path(PERSONA) or "") if block.id[0] == "p"
        }
        left = self.index.facts.many(was_required - {fact.id for fact in required}).values()
        work.topics.add({t for fact in (*required, *left) if fact.id not in shown and (t := topic_key(fact))})
        for id in work.pages.waiting():
            if id == IN_A_NOTE:
                work.pages.done(id)
            elif id[0] != "s":
                continue
            elif topic := self.pages.revisions.latest(id).topic:
                work.topics.add([topic])
            else:
                self._attempt(partial(self._bullets, plans.scene_plan(self.index, id, "", (), None)), work.pages, id)
        rooms = plans.rooms(self.index)
        work.topics.add(indexed.resize(rooms))  # one project's growth takes room from the others
        for topic in work.topics.waiting():
            self._attempt(partial(self._topic, topic, required, rooms.get(topic, TOPIC_WORDS)), work.topics, topic)

    def _topic(self, topic: TopicKey, required: list[Fact], room: int) -> None:
        work, planned = self.index.work, plans.topic_plans(self.index, topic, required, room)
        waiting = set(work.pages.waiting()) - {plan.id for plan in planned}
        planned += [
            plans.scene_plan(self.index, id, "", (), topic)
            for id in sorted(waiting)
            if id[0] == "s" and self.pages.revisions.latest(id).topic == topic
        ]
        for plan in planned:
            if not self._attempt(partial(self._bullets, plan), work.pages, plan.id):
                work.pages.add([plan.id])

    def _attempt(self, write: Callable[[], None], queue: Queue[Key], key: Key) -> bool:
        try:
            write()
        except _UnreadError as unread:
            self.unread.append(unread.args[0])
            return False
        queue.done(key)
        return True

    def _bullets(self, plan: Plan) -> None:
        vault, template = self.store.vault, f"{plan.kind}.md.j2"
        summary = fingerprint(plan.sections, sorted(plan.placed), plan.topic, template_text(vault, template))
        exists = self._path(plan.id)
        if (exists and self.index.pages.plan(plan.id) == summary) or not (
            exists or plan.sections or plan.kind != "scene"
        ):
            return
        path, file = self._open(plan.id, plan.kind, plan.title)
        fresh = render(vault, template, title=plan.title, sections=plan.sections)
        wanted = {line.id for _, lines in plan.sections for line in lines}
        if lacking := wanted - {bullet.said.id for bullet in outline.parse(fresh).bullets}:
            raise MemfsError(f"The template {template} leaves out the line {min(lacking)}.", "End each in its ^id.")
        old = file.text if file and file.data.strip() else ""
        text, own = self._patched(plan, old, fresh) if old else (fresh, {heading for heading, _ in plan.sections})
        parsed = outline.parse(text)
        entries = {str(each.said.id): str(Mark.of(each)) for each in parsed.bullets if each.said.id in wanted}
        entries |= {heading_key(heading.text): "" for heading in parsed.headings if heading.text in own}
        bare = plan.kind == "scene" and text != old and is_bare(text)
        unfinished = file and 0 <= file.age < MID_SAVE_SECONDS and self._may_be_cut_short(plan.id, old, parsed)
        if file and (bare or unfinished):
            # Recorded first, so that no other device takes a page that goes for a deletion.
            self.pages.revisions.record(plan.id, {} if bare else entries, plan.topic)
            if unfinished:
                raise _UnreadError(path)
            self.pages.delete(file)
            return
        self._save(plan.id, path, file, text, entries, plan.topic, plan.updated)
        self.index.pages.set_plan(plan.id, summary)

    def _may_be_cut_short(self, id: str, old: str, new: outline.Outline) -> bool:
        """Whether bullets have gone, and no other needs a change. The rest may be on its way into this very file."""
        said = [bullet.said for bullet in outline.parse(old).bullets]
        base = self.pages.revisions.get(id, frontmatter.prop(old, "memfs_rev")) or Revision()
        gone = base.blocks.keys() - {each.id for each in said}
        return bool(gone) and not has_conflict(old) and said == [bullet.said for bullet in new.bullets]

    def _patched(self, plan: Plan, old: str, fresh: str) -> tuple[str, set[str]]:
        """The page with the plan's bullets, and the headings in it that memfs wrote."""
        text = union(old) if has_conflict(old) else old
        rev, current = frontmatter.prop(text, "memfs_rev"), outline.parse(text)
        base = self.pages.revisions.get(plan.id, rev)
        bullets = [b for b in current.bullets if plan.kind != "inbox" or (b.said.id or "")[:1] == "i"]
        letter, ids = {"scene": "f", "persona": "p", "inbox": "i"}[plan.kind], {}
        for line in identify(self.index, plan.id, rev, base, bullets):
            fact = self.index.facts.holder(line.fact)
            # A bullet of a fact that is unknown here stays: its ledger may still be on its way.
            if fact or line.was or self.index.records.about(line.fact, "purge"):
                ids[line.bullet.start] = letter + (fact.id if fact else line.fact)[1:]
        known = (base or self.pages.revisions.latest(plan.id)).entries
        own = {heading.text for heading in current.headings if heading_key(heading.text) in known}
        patched = merge(current, outline.parse(fresh), ids, plan.placed, own)
        return patched.text, own | patched.headings

    def _transcript(self, key: str) -> None:
        part, _, session = key.partition(":")
        id, start = transcript_id(key), int(part) * TRANSCRIPT_EVENTS
        events = transcript.shown(self.index.events.of_session(session, start, start + TRANSCRIPT_EVENTS))
        if events and events[0].kind in FROM_FOLDERS and self.index.records.is_detached(events[0].project):
            events = [event for event in events if self.index.facts.citing([event.id])]
        if not events and not self._path(id):
            return
        title = (self.index.events.title(session) or _title(events) or session) + f" ({int(part) + 1})" * bool(start)
        path, file = self._open(id, "transcript", f"{events[0].time[:10]} {title}" if events else title)
        old = file.text if file and file.data.strip() else f"# {escape(title)}\n"
        old = union(old) if has_conflict(old) else old
        base = self.pages.revisions.get(id, frontmatter.prop(old, "memfs_rev"))
        amended = self.index.events.amended(event.id for event in events)
        text, entries = transcript.patch(self.store.vault, old, events, amended, base.entries if base else {})
        if file and not events and is_bare(text):
            self.pages.delete(file)
            return
        linkable = {block.id for block in self.index.pages.blocks_in(path)}
        self._save(id, path, file, text, entries, None, max((event.time[:10] for event in events), default=""))
        # Bullets that were written while their message had no page can now link to it.
        citing = self.index.facts.citing(entries.keys() - linkable)
        ids = [letter + fact.id[1:] for fact in citing for letter in "fi"]
        self.index.work.pages.add({block.page for block in self.index.pages.blocks(ids) if block.page})

    def _path(self, id: str) -> str | None:
        return page.path if (page := self.pages.find(id)) else None

    def _open(self, id: str, kind: PageKind, name: str) -> tuple[str, File | None]:
        known = self._path(id)
        path = known or self.pages.new_path(kind, name)
        seen = self.index.files.get(path)
        if known and (self.unreadable(path) or (seen and seen.unreadable)):
            raise _UnreadError(path)  # `status` names it, and the other pages need not wait
        file = self.pages.load(path)
        if file and known and not file.data.strip():
            if file.age > MID_SAVE_SECONDS:
                return path, file
        elif (file.digest if file else None) == (seen.digest if seen else None) and bool(known) == bool(file):
            return path, file
        raise _UnreadError(path)

    def _save(
        self,
        id: str,
        path: str,
        file: File | None,
        text: str,
        entries: dict[str, str],
        topic: TopicKey | None,
        updated: str,
    ) -> None:
        base = self.pages.revisions.get(id, frontmatter.prop(text, "memfs_rev"))
        untouched = file and text == file.text and frontmatter.prop(text, "memfs_id") == id
        if untouched and base and (base.entries, base.topic) == (entries, topic):
            return
        values = {"memfs_id": id, "memfs_rev": self.pages.revisions.record(id, entries, topic)}
        if not self.pages.save(
            id, path, file, frontmatter.with_props(text, values | ({"updated": updated} if updated else {}))
        ):
            raise _UnreadError(path)


def _title(events: list[Event]) -> str:
    first = next((event for event in events if event.kind == "message" and event.role == "user"), None)
    return clip(first.text, 60) if first else ""


def is_bare(text: str) -> bool:
    """Nothing but memfs's own properties and a title."""
    top = frontmatter.body_start(text)
    lines = [line for line in lines_of(text) if line.strip()]
    own = ("---", "memfs_", "updated:")
    return all(line.startswith(own) for line in lines[:top]) and [line[:2] for line in lines[top:]] in ([], ["# "])
