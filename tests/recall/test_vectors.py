"""The real local model, and an endpoint on loopback."""

import json
import threading
import time
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product

import pytest
from recall.recalling import chatter, ids, say

from memfs import MemfsError, Memory
from memfs.memory import workspace_of
from memfs.providers.embed_local import DEFAULT_MODEL, LocalEmbedder


class Endpoint(BaseHTTPRequestHandler):
    """Its vectors count words, and it holds that a violin is a fiddle."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.headers["Authorization"], body["input"]))
        size = int(body["model"].removeprefix("words-"))
        data = [{"index": at, "embedding": self.vector(text, size)} for at, text in enumerate(body["input"])]
        failing = self.server.fails_after is not None and len(self.server.seen) > self.server.fails_after
        failing |= self.server.refuses(body["input"])
        self.server.headers = str(self.headers)
        self.send_response(400 if failing else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"error": "no"} if failing else {"data": data}).encode())

    def vector(self, text, size):
        counts = [0.0] * size
        for word in text.lower().replace("violin", "fiddle").strip(".?").split():
            counts[zlib.crc32(word.encode()) % size] += 1
        return counts

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Endpoint)
    server.seen, server.fails_after, server.refuses = [], None, lambda texts: False
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("MEMFS_EMBEDDER", "endpoint")
    monkeypatch.setenv("MEMFS_EMBED_URL", f"http://127.0.0.1:{server.server_port}/v1")
    monkeypatch.setenv("MEMFS_EMBED_MODEL", "words-300")
    yield server
    server.shutdown()
    server.server_close()


def test_the_local_model_finds_other_words_and_knows_when_nothing_fits(root, monkeypatch):
    monkeypatch.setenv("MEMFS_EMBEDDER", "local")
    with Memory.init(root) as memory:
        chatter(memory)
        puppy = say(memory, "We adopted a puppy from the shelter.")
        memory.distill()
        assert ids(memory.recall("Do we have a dog?", depth="raw"))[0] == puppy
        assert not memory.recall("How are quarterly payroll taxes computed?").hits
        fresh = say(memory, "The boiler was serviced by a plumber.", "2026-03-05")
        assert ids(memory.recall("Who serviced the boiler?"))[0] == fresh
        cello = memory.remember("I own a cello.")
        assert cello.id in ids(memory.recall("string instruments"))  # with no distill between


@pytest.mark.slow
def test_a_missing_model_is_told_once_and_keywords_still_work(memory, cli, monkeypatch, tmp_path):
    chatter(memory)
    monkeypatch.setenv("MEMFS_EMBEDDER", "local")
    monkeypatch.setenv("MEMFS_EMBED_MODEL", str(tmp_path / "no-model"))
    told = [
        cli(*command).stderr.count("cannot be loaded") for command in (["distill"], ["distill"], ["recall", "ferry"])
    ]
    assert told == [1, 0, 0]
    assert "ferry" in cli("recall", "ferry").stdout


def test_changing_the_model_embeds_again_and_never_mixes_vectors(root, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-someone-else")
    with Memory.init(root) as memory:
        chatter(memory)
        fiddle = say(memory, "Old fiddle.")
        memory.distill()
        assert ids(memory.recall("violin", depth="raw"))[0] == fiddle
    monkeypatch.setenv("MEMFS_EMBED_MODEL", "words-500")
    with Memory(root) as memory:
        assert not memory.recall("violin").hits
        memory.distill()
        assert ids(memory.recall("violin", depth="raw"))[0] == fiddle
    assert {key for key, _ in endpoint.seen} == {"Bearer none"}


def test_embedding_resumes_after_a_failure(root, endpoint):
    with Memory.init(root) as memory:
        memory.add([{"role": "assistant", "content": f"Crate {number} is sealed."} for number in range(150)])
        endpoint.fails_after = 2
        memory.distill()
        assert workspace_of(memory).embedding.status()["waiting"] == 150 - 64
        assert "Crate 7 is" in memory.recall("crate 7").hits[0].text
        endpoint.fails_after, endpoint.seen = None, []
        memory.distill()
        assert sum(len(texts) for _, texts in endpoint.seen) == 150 - 64
        assert workspace_of(memory).embedding.status()["problem"] is None


def test_scrubbing_leaves_no_word_of_a_dropped_text(root, monkeypatch):
    monkeypatch.setenv("MEMFS_EMBEDDER", "local")
    with Memory.init(root) as memory:
        chatter(memory)
        (root / "Note.md").write_text("The passphrase is zanzibarquokka.\n")
        memory.sync()
        memory.distill()
        (root / "Note.md").write_text("Nothing here.\n")
        memory.sync()
        workspace_of(memory).store.index.docs.scrub()
        workspace_of(memory).store.index.db.run("VACUUM INTO ?", str(root.parent / "copy.db"))
        assert b"zanzibar" not in (root.parent / "copy.db").read_bytes()
        assert memory.recall("ferry").hits


def test_a_refused_batch_is_halved_and_no_one_text_blocks_the_rest(endpoint, memory, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "ambient-account")
    endpoint.refuses = lambda texts: len(texts) > 10 or any(len(text) > 200 or "taboo" in text for text in texts)
    chatter(memory)
    say(memory, "That is taboo.")
    say(memory, "The violin is here, " + "and then some more " * 20)
    memory.distill()
    assert (memory.status().unembedded, memory.status().problems) == (0, ())
    assert "violin" in memory.recall("fiddle here").text
    assert "ambient" not in endpoint.headers


def test_queries_and_texts_get_the_prefixes_that_are_set(endpoint, memory, monkeypatch):
    monkeypatch.setenv("MEMFS_EMBED_QUERY_PREFIX", "query:")
    monkeypatch.setenv("MEMFS_EMBED_TEXT_PREFIX", "passage: ")
    say(memory, "I play the violin.")
    memory.distill()
    assert all(text.startswith("passage: ") for _, texts in endpoint.seen for text in texts)
    memory.recall("violin")
    assert endpoint.seen[-1][1] == ["query: violin"]


def test_a_local_model_is_pooled_and_prefixed_as_its_own_files_say(tmp_path):
    from memfs.providers.embed_local import DEFAULT_MODEL, LocalEmbedder, _files

    for file in _files(DEFAULT_MODEL):
        (tmp_path / file.name).symlink_to(file)
    plain = LocalEmbedder(str(tmp_path))
    by_mean = plain.embed(["query: a fiddle", "passage: a violin"])
    prompts = {"prompts": {"query": "query: ", "document": "passage: "}}
    (tmp_path / "config_sentence_transformers.json").write_text(json.dumps(prompts))
    assert (LocalEmbedder(str(tmp_path)).embed(["a fiddle", "a violin"], queries=1) == by_mean).all()

    (pooling := tmp_path / "1_Pooling/config.json").parent.mkdir()
    pooling.write_text('{"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false}')
    by_first = LocalEmbedder(str(tmp_path))
    assert by_first.embed(["a violin"])[0] @ by_mean[1] < 0.9
    assert by_first.name == f"{plain.name}, cls pooling, prefix 'passage:'"
    pooling.write_text('{"pooling_mode": "weightedmean"}')
    with pytest.raises(MemfsError, match="weightedmean pooling"):
        LocalEmbedder(str(tmp_path)).embed(["a violin"])


@pytest.mark.slow
def test_the_command_recalls_by_meaning_and_imports_nothing_for_writing(root, cli, monkeypatch):
    monkeypatch.setenv("MEMFS_EMBEDDER", "local")
    with Memory.init(root) as memory:
        chatter(memory)
        say(memory, "We adopted a puppy from the shelter.")
        memory.distill()
    cli("status")  # pages that were only just written are read once more
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = cli("recall", "Do we have a dog?")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "puppy" in done.stdout and "onnxruntime" in imported
    assert imported.isdisjoint({"jinja2", "markdown_it", "filelock", "numpy.ma", "memfs.pages.outline"})


def test_a_query_begun_on_another_core_gets_its_own_vector(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    embedder, queries = LocalEmbedder(DEFAULT_MODEL), ("Do we have a dog?", "Who serviced the boiler?")
    expected = {query: embedder.embed([query], 1).tolist() for query in queries}
    for begun, asked, pause in product(queries, queries, (0, 0.05)):
        embedder.begin(begun)
        time.sleep(pause)
        assert embedder.embed([asked], 1).tolist() == expected[asked]


def test_what_is_stored_while_a_query_is_embedded_is_found(root, monkeypatch):
    monkeypatch.setenv("MEMFS_EMBEDDER", "local")
    with Memory.init(root) as memory, Memory(root) as other:
        chatter(memory)
        memory.distill()
        embed, added = LocalEmbedder.embed, []

        def slowly(self, texts, queries=0):
            if queries and not added:
                added.append(say(other, "The zither is in the attic."))
            return embed(self, texts, queries)

        monkeypatch.setattr(LocalEmbedder, "embed", slowly)
        assert ids(memory.recall("Where is the zither?", depth="raw"))[:1] == added
