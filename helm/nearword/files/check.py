"""`helm test`: the Service is ready, refuses a caller without the key, and answers from every model."""

import json
import os
import re
import sys
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

URL = sys.argv[1]
KEY = re.split(r"[,\n]", os.environ.get("NEARWORD_API_KEY", "").strip())[0].strip()


def ask(path, body=None, *, key=KEY, expect=200):
    headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
    request = Request(URL + path, body and json.dumps(body).encode(), headers)
    try:
        answer = build_opener(ProxyHandler({})).open(request, timeout=10)
    except HTTPError as refusal:
        answer = refusal
    except OSError as error:
        sys.exit(f"Cannot reach {URL}: {error}.")
    if answer.status != expect:
        sys.exit(f"{path} gave {answer.status}, not {expect}: {answer.read(300).decode(errors='replace')}")
    return json.load(answer)


ask("/readyz")
if KEY:
    ask("/v1/models", key="", expect=401)
for model in ask("/v1/models")["data"]:
    found = ask("/v1/neighbors/batch", {"model": model["id"], "words": model["samples"], "k": 1})
    if not any(result["neighbors"] for result in found["results"]):
        sys.exit(f"{model['id']} has no neighbours for its own words.")
    print(f"{found['model']}@{found['version']} answers.")
