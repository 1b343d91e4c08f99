import json
import time

import pytest
from prometheus_client.parser import text_string_to_metric_families


@pytest.fixture(scope="session")
def total():
    """The sum of a server's series that have these labels."""

    def add(client, name, **labels):
        families = text_string_to_metric_families(client.get("/metrics").text)
        samples = (each for family in families for each in family.samples)
        return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())

    return add


@pytest.fixture(scope="session")
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 20
        while not (outcome := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.01)
        return outcome

    return wait


@pytest.fixture(scope="session")
def logged():
    """A server's log, every line of which must be JSON."""
    return lambda client: [json.loads(line) for line in client.log.read_text().splitlines()]
