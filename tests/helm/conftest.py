"""The chart as Helm renders it, and its containers' commands as Kubernetes would start them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml


@pytest.fixture(scope="session")
def chart():
    return Path(__file__).parents[2] / "helm" / "nearword"


@pytest.fixture(scope="session")
def helm():
    if not shutil.which("helm"):
        pytest.skip("helm is not on PATH")

    def call(*arguments, **values):
        command = ["helm", *map(str, arguments), "--values", "-"]
        return subprocess.run(command, input=json.dumps(values), capture_output=True, text=True)

    return call


@pytest.fixture(scope="session")
def render(helm, chart):
    """The manifests by their kind."""

    def call(release="nearword", **values):
        done = helm("template", release, chart, **{"models": ["demo"]} | values)
        assert done.returncode == 0, done.stderr
        manifests = list(filter(None, yaml.load_all(done.stdout, yaml.CSafeLoader)))
        by_kind = {manifest["kind"]: manifest for manifest in manifests}
        assert len(by_kind) == len(manifests)
        return by_kind

    return call


@pytest.fixture(scope="session")
def pod():
    """The pod in a Deployment, a CronJob or a Pod."""

    def find(manifest):
        spec = manifest["spec"]
        return spec["jobTemplate"]["spec"]["template"] if "jobTemplate" in spec else spec.get("template", manifest)

    return find


@pytest.fixture(scope="session")
def command(pod):
    """A container's command line, after Kubernetes has expanded it with every variable set."""

    def expand(manifest):
        [container] = pod(manifest)["spec"]["containers"]
        words = container["command"] + container["args"]
        return [re.sub(r"\$(\$)|\$\(.*?\)", lambda found: found[1] or "EXPANDED", word) for word in words]

    return expand


@pytest.fixture
def environment():
    return os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
