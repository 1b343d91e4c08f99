"""`/v1/drift`, its metrics, and who gets to see callers' terms."""

import json
import re
import stat
import time
from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath

import nearword
from nearword.builder.embeddings import Sample
from nearword_service.telemetry import monitor
from nearword_service.telemetry.drift_metrics import DriftMetrics
from nearword_service.telemetry.metrics import Metrics

NEWS = Path(datapath("lee_background.cor")).read_text().splitlines()[:40]
ADMIN = {"authorization": "Bearer admin"}


def send(client, text, headers=None, **fields):
    response = client.post("/v1/documents/vectors", json={"texts": [text], **fields}, headers=headers)
    return response.raise_for_status().json()["documents"][0]


def test_two_workers_give_the_offline_report_and_only_the_admin_sees_terms(serving, total, logged, cli, tmp_path):
    (tmp_path / "news.txt").write_text("\n".join(NEWS))
    offline = json.loads(cli("drift", "demo", tmp_path / "news.txt", "--json").out)
    options = "--workers", 2, "--access-log", "--scratch", tmp_path / "scratch"
    with serving(*options, NEARWORD_ADMIN_KEY="admin") as client:
        for text in NEWS:
            send(client, text, {"connection": "close"})
        answer = client.get("/v1/drift", headers=ADMIN).json()
        history = answer.pop("history")
        assert (len(history), sum(each["tokens"] for each in history)) == (12, answer["tokens"])
        assert time.time() - 360 < history[-1]["start"] <= time.time() + 1
        assert answer == {name: value for name, value in offline.items() if "type" not in name}
        assert answer["status"] == "drifting"
        assert total(client, "nearword_drift_tokens_total") == answer["tokens"]
        public = client.get("/v1/drift")
        assert answer.keys() - public.json().keys() == {"top_unknown", "top_unknown_lookups", "rising"}
        assert public.json()["causes"] == [
            {key: each[key] for key in ("signal", "message")} for each in answer["causes"]
        ]
        term = answer["top_unknown"][0]["term"]
        assert term not in public.text + client.get("/metrics").text + client.log.read_text()
        (folder,) = tmp_path.glob("scratch/*/drift")
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert logged(client)[-1]["message"] == "Shutting down."


def test_a_new_term_raises_the_alarm_and_adding_it_ends_the_alarm(
    serving, total, eventually, make_model, cli, tmp_path
):
    found = re.split(r"(?<=\.)\s+", Path(datapath("lee_background.cor")).read_text().lower())
    sentences = np.random.default_rng(0).permutation(np.array(found, object)).tolist()
    words = list(dict.fromkeys(re.findall(r"[a-z]+", " ".join(sentences))))
    traffic = [f"Zentrix {text}" if at % 20 == 0 else text for at, text in enumerate(sentences[:600])]
    (tmp_path / "usual.txt").write_text("\n".join(sentences[600:]))
    (tmp_path / "recent.txt").write_text("\n".join(traffic))
    folder = tmp_path / "news"
    nearword.import_vectors(make_model(words), folder, reference_text=tmp_path / "usual.txt")

    with serving(folder, "--workers", 2, "--poll-interval", 0.02, NEARWORD_ADMIN_KEY="admin") as client:

        def report_on_traffic(**fields):
            for at in 0, 300:
                body = {"texts": traffic[at : at + 300], **fields}
                client.post("/v1/documents/vectors", json=body, headers={"connection": "close"}).raise_for_status()
            return client.get("/v1/drift", params=fields, headers=ADMIN).json()

        alarm = report_on_traffic()
        assert (alarm["status"], alarm["causes"][0]["terms"]) == ("drifting", ["Zentrix"])
        judged = total(client, "nearword_drift_judged_tokens_total")
        assert total(client, "nearword_drift_score_total", signal="new_terms") > judged > 0

        new = cli("add-words", folder, tmp_path / "recent.txt", "-o", folder, "--no-promote").out.strip()
        assert cli("compare", folder, new).status == 0
        assert cli("promote", new).status == 0
        eventually(lambda: client.get("/v1/models/news").json()["version"] == nearword.load(new).version)
        # The other worker may not have followed yet.
        assert report_on_traffic(model=f"news@{nearword.load(new).version}")["status"] == "ok"


def test_lookups_stand_apart_backfills_opt_out_and_refused_text_counts(serving, total, logged, make_model):
    model = make_model(["old", "words"])
    with serving(model.store.location, NEARWORD_ADMIN_KEY="admin") as client:
        client.post("/v1/vectors", json={"words": ["old", *["new"] * 6]})
        assert client.get("/v1/neighbors?word=new").status_code == 404
        send(client, "old words " * 50, {"X-Nearword-Drift": "off"})
        assert client.get("/v1/neighbors?text=all+quite+strange").status_code == 422
        assert client.post("/v1/documents/rank", json={"query": ["odd"], "texts": []}).status_code == 422
        answer = client.get("/v1/drift", headers=ADMIN).json()
        assert (answer["status"], answer["tokens"], answer["oov_rate"]) == ("no_baseline", 4, 1)
        assert (answer["lookups"], answer["lookup_oov_rate"]) == (8, 7 / 8)
        assert (answer["top_unknown"], answer["top_unknown_lookups"]) == ([], [{"term": "new", "count": 7}])
        assert total(client, "nearword_tokens_total") == 12
        client.post("/v1/vectors", json={"words": ["old", "new"] * 100})
        (cause,) = client.get("/v1/drift", headers=ADMIN).json()["causes"]
        assert (cause["signal"], cause["terms"]) == ("lookup_oov_rate", ["new"])
        assert [total(client, f"nearword_drift_{name}_total") for name in ("lookups", "oov_lookups")] == [208, 107]
    assert logged(client)[-1]["message"] == "Shutting down."


def test_a_new_version_starts_afresh_and_a_pinned_one_raises_no_alert(serving, total, eventually, make_model, tmp_path):
    def publish(keys):
        return make_model(keys, folder=tmp_path / "m", baseline=Sample("usual", [" ".join(keys) + " "] * 20_000))

    old = publish(["a", "b"])
    with serving(tmp_path / "m", "--poll-interval", 0.02) as client:
        send(client, "a b c " * 2000)
        assert client.get("/v1/drift").json()["status"] == "drifting"
        scored = total(client, "nearword_drift_score_total", signal="oov_rate")
        assert scored == pytest.approx(2000 / old.artifact.baseline.limits["oov_rate"])
        new = publish(["a", "b", "c"])
        eventually(lambda: client.get("/v1/models/m").json()["version"] == new.version)
        send(client, "a b c " * 1000)
        assert client.get("/v1/drift").json()["status"] == "insufficient_data"
        send(client, "a b c " * 1000)
        send(client, "a b c " * 2000, model=f"m@{old.version}")
        assert client.get("/v1/drift").json()["status"] == "ok"
        assert client.get("/v1/drift", params={"model": f"m@{old.version}"}).json()["tokens"] == 12_000
        assert total(client, "nearword_drift_judged_tokens_total") == 12_000
        assert total(client, "nearword_drift_score_total", signal="oov_rate") == scored


@pytest.fixture
def watch(demo, tmp_path, monkeypatch):
    monkeypatch.setattr(monitor, "monotonic", lambda: 0)
    return monitor.Monitor(lambda: {"demo": [demo]}, DriftMetrics(Metrics()), tmp_path, shared=False)


def test_the_hour_slides_and_old_terms_leave_the_disk(watch, demo, tmp_path, monkeypatch):
    def tokens_at(minute, text=""):
        monkeypatch.setattr(monitor, "monotonic", lambda: minute * 60)
        watch.flush()
        watch.read(demo, demo.terms(text)[0], len(text))
        return watch.report(demo, terms=0)["tokens"]

    assert [tokens_at(*each) for each in [(0, "a"), (30, "a a"), (59,), (61,), (91,)]] == [1, 3, 3, 2, 0]
    assert len(list((tmp_path / "drift").iterdir())) == 3


def test_heavy_traffic_is_sampled_and_its_totals_stay_whole(watch, demo, monkeypatch):
    monkeypatch.setattr(monitor, "_BURST_BYTES", 1000)
    reading = demo.document_vectors(["the king zzqq INV-20417"] * 100).reading
    for second in range(3):
        monkeypatch.setattr(monitor, "monotonic", lambda second=second: second)
        for _ in range(10):
            watch.read(demo, reading, 2500)
        found = watch.report(demo, terms=1)
    assert (found["texts"], found["tokens"], found["codes"], found["oov_rate"]) == (3000, 15_000, 3000, 0.33333)
    assert 100 <= found["top_unknown"][0]["count"] <= 130


def test_losing_the_scratch_folder_fails_no_request(watch, demo, tmp_path, caplog):
    (tmp_path / "drift").rmdir()
    for _ in range(2):
        watch.read(demo, demo.terms("a b")[0], 2**21)
        watch.flush()
    assert caplog.text.count("--scratch") == 1
