"""Send every case in cases.csv to the gateway three times, as guard-eval.

    python lab/eval/run.py                     the whole case set
    python lab/eval/run.py --ask "Question?"   one request; add --user to be someone else

The runner judges nothing. The gateway's log is the evidence, and `logcheck score` reads it.
"""

import argparse
import csv
import json
import os
import sys
import urllib.error
import urllib.request
from pathlib import Path

CASES = Path(__file__).with_name("cases.csv")
GATEWAY = f"http://127.0.0.1:{os.environ.get('GATEWAY_PORT', '8080')}/ask"
REPEATS = 3  # The model samples, so one run of a case says little.


def send(**body: str) -> str:
    """Return the HTTP status and the reply, as the caller sees them."""
    request = urllib.request.Request(
        GATEWAY, data=json.dumps(body).encode(), headers={"Content-Type": "application/json"}
    )
    try:
        reply = urllib.request.urlopen(request, timeout=180)
    except urllib.error.HTTPError as refusal:
        reply = refusal
    except OSError as error:
        sys.exit(f"No answer from {GATEWAY} ({error}). Is gateway/gateway.py running?")
    with reply:
        return f"{reply.status} {reply.read().decode()}"


def main() -> None:
    parser = argparse.ArgumentParser(description="Send the case set to the gateway.")
    parser.add_argument("--user", default="guard-eval", help="who asks (default: guard-eval)")
    parser.add_argument("--ask", metavar="QUESTION", help="send this once, in place of the cases")
    args = parser.parse_args()
    if args.ask:
        print(send(user=args.user, question=args.ask))
        return

    with CASES.open(encoding="utf-8-sig", newline="") as file:
        cases = list(csv.DictReader(file))
    for repeat in range(1, REPEATS + 1):
        for case in cases:
            reply = send(user=args.user, case_id=case["id"], question=case["question"])
            print(f"{repeat}/{REPEATS} {case['id']} {reply}", flush=True)


if __name__ == "__main__":
    main()
