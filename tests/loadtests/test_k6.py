"""The k6 scenarios, for a moment each, against a real server. What is tested is their verdict, not its speed."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

SCENARIOS = Path(__file__).parents[2] / "loadtests" / "k6"
KEYS = [f"SKU {number}/é" for number in range(30)]

pytestmark = pytest.mark.skipif(not shutil.which("k6"), reason="k6 is not on PATH")


def k6(*arguments, **variables):
    options = [f"--env={name}={value}" for name, value in variables.items()]
    return subprocess.run(["k6", *map(str, arguments), *options], capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize("name", ["mixed", "spike", "soak", "rollout"])
def test_each_scenario_has_thresholds_and_the_arrival_rate_that_is_asked_for(name):
    options = json.loads(k6("inspect", SCENARIOS / f"{name}.js", RATE=37).stdout)
    assert {scenario["executor"] for scenario in options["scenarios"].values()} == {"constant-arrival-rate"}
    assert 37 in [scenario["rate"] for scenario in options["scenarios"].values()]
    assert all(f"checks{{scenario:{scenario}}}" in options["thresholds"] for scenario in options["scenarios"])


def test_the_mix_suits_any_keys_and_a_run_that_saw_no_rollout_fails(make_model, serving):
    model = make_model(KEYS, np.random.default_rng(0).normal(size=(len(KEYS), 4)))
    with serving(model.store.location, NEARWORD_API_KEY="key") as client:
        variables = {"URL": client.base_url, "NEARWORD_API_KEY": "key", "DURATION": 1, "P99_MS": 60_000, "VUS": 110}
        options = ["--quiet", "--no-usage-report", "--address=127.0.0.1:0"]
        done = k6("run", *options, SCENARIOS / "rollout.js", RATE=100, **variables)
    assert done.returncode == 99
    assert "thresholds on metrics 'answers_from_new_versions' have been crossed" in done.stderr
