"""`benchmarks/answers.py`, on small fictional files in the published layouts."""

import json
import subprocess
import sys

import pytest
from generated import PROJECT
from standin import Model, fact

LOCOMO = [{
    "sample_id": "conv-1",
    "conversation": {
        "speaker_a": "Ada", "speaker_b": "Bo", "session_1_date_time": "1:56 pm on 8 May, 2023",
        "session_1": [{"speaker": "Ada", "dia_id": "D1:1", "text": "I adopted a ferret.", "blip_caption": "a cage"}],
        "session_2_date_time": "9:00 am on 1 June, 2023",
    },
    "qa": [
        {"question": "What did Ada adopt?", "answer": "ferret", "evidence": ["D1:1"], "category": 4},
        {"question": "In which year did Bo move?", "answer": 2022, "evidence": [], "category": 2},
        {"question": "What did Bo adopt?", "adversarial_answer": "ferret", "evidence": [], "category": 5},
    ],
}]  # fmt: skip
LONGMEMEVAL = [
    {
        "question_id": id, "question_type": "single-session-user", "question": "What did I adopt?", "answer": "ferret",
        "question_date": "2023/06/01 (Thu) 10:00", "haystack_dates": ["2023/05/08 (Mon) 13:56"],
        "haystack_session_ids": ["s"], "haystack_sessions": [[{"role": "user", "content": text, "has_answer": True}]],
    }
    for id, text in (("a", "I adopted a ferret."), ("b", "I adopted a new routine."))
]  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize("samples", [LOCOMO, LONGMEMEVAL])
def test_it_reports_accuracy_with_its_interval_and_tokens_and_pays_once(writer, tmp_path, samples):
    model = Model(fact("A ferret was adopted.", "I adopted a ferret"))

    def reply(prompt):
        if prompt.startswith("Question:"):
            return {"correct": prompt.count("ferret") == 2}
        return model(prompt) if "<memfs-job>" in prompt else {"answer": "ferret" if "A ferret was" in prompt else "?"}

    writer.model = reply
    (tmp_path / "set.json").write_text(json.dumps(samples))
    command = [sys.executable, PROJECT / "benchmarks/answers.py", tmp_path / "set.json", "--writer", "--keep", tmp_path]
    report = json.loads(subprocess.check_output(command))
    assert (report["questions"], report["accuracy"], report["interval"]) == (2, 0.5, [0.095, 0.905])
    assert all(report["tokens"].values())
    calls = len(writer.requests)
    assert json.loads(subprocess.check_output(command)) == report and len(writer.requests) == calls
