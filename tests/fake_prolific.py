"""Prolific's API on loopback, written from its reference. It refuses what Prolific would."""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "fake-token-5f3a9c1e77"
STUDY_ID = "5" * 24
PARTICIPANTS_IP = "203.0.113.77"
LONGEST_PAGE = 40
TRANSITIONS = {
    ("UNPUBLISHED", "PUBLISH"): "ACTIVE",
    ("ACTIVE", "PAUSE"): "PAUSED",
    ("PAUSED", "START"): "ACTIVE",
}


class FakeProlific:
    """`faults` has (method, part of a path, status or "hang"); each spoils one request."""

    def __init__(self):
        self.study, self.submissions, self.requests, self.faults = None, {}, [], []
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.fake = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def accept(self, participant):
        """A participant takes a place. Returns the parameters of the link that they are sent to."""
        taken = [
            s for s in self.submissions.values() if s["status"] not in ("RETURNED", "TIMED-OUT")
        ]
        assert self.study["status"] == "ACTIVE"
        assert len(taken) < self.study["total_available_places"]
        name = f"{len(self.submissions) + 1:024x}"
        self.submissions[name] = {"id": name, "participant_id": participant, "status": "ACTIVE"}
        values = {"PROLIFIC_PID": participant, "STUDY_ID": STUDY_ID, "SESSION_ID": name}
        query = urlsplit(self.study["external_study_url"]).query
        return {k: values[v] for k, v in re.findall(r"(\w+)=\{\{%(\w+)%\}\}", query)}

    def set_status(self, participant, status):
        self.submission_of(participant)["status"] = status

    def submission_of(self, participant):
        return [s for s in self.submissions.values() if s["participant_id"] == participant][-1]

    def come_back(self, participant, url):
        """What following the completion link does, if the participant heeds a request to return."""
        address, _, code = url.partition("?cc=")
        assert address == "https://app.prolific.com/submissions/complete"
        (actions,) = [c["actions"] for c in self.study["completion_codes"] if c["code"] == code]
        statuses = {"MANUALLY_REVIEW": "AWAITING REVIEW", "REQUEST_RETURN": "RETURNED"}
        self.set_status(participant, statuses[actions[0]["action"]])

    def sent(self, part):
        return [body for method, path, body in self.requests if method != "GET" and part in path]

    def answer(self, method, path, query, body):
        study = f"studies/{STUDY_ID}/"
        if (method, path) == ("POST", "studies/"):
            codes = [code["code"] for code in body["completion_codes"]]
            if len(set(codes)) < len(codes) or not isinstance(body["reward"], int):
                return 400, {"error": "invalid"}
            self.study = body | {"id": STUDY_ID, "status": "UNPUBLISHED"}
            return 201, self.study
        if path == study and self.study:
            self.study |= body or {}
            return 200, self.study
        if (method, path) == ("POST", f"{study}transition/"):
            self.study["status"] = TRANSITIONS[self.study["status"], body["action"]]
            return 200, self.study
        if (method, path) == ("GET", f"{study}submissions/"):
            start, size = int(query["offset"][0]), min(int(query["limit"][0]), LONGEST_PAGE)
            page = list(self.submissions.values())[start : start + size]
            return 200, {"results": [each | {"ip": PARTICIPANTS_IP} for each in page]}
        if (method, path) == ("POST", "submissions/bulk-approve/"):
            chosen = [self.submissions[name] for name in body["submission_ids"]]
            if any(each["status"] != "AWAITING REVIEW" for each in chosen):
                return 400, {"error": "not awaiting review"}
            for each in chosen:
                each["status"] = "APPROVED"
            return 200, "The request to bulk approve has been made successfully."
        if found := self.submissions.get(path.removeprefix("submissions/").rstrip("/")):
            alone = {"participant": found["participant_id"], "study_id": found.get("of", STUDY_ID)}
            return 200, {"id": found["id"], "status": found["status"]} | alone
        return 404, {"error": "not found"}


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        fake, url = self.server.fake, urlsplit(self.path)
        path = url.path.removeprefix("/api/v1/")
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        fake.requests.append((self.command, path, body))
        fault = next((f for f in fake.faults if f[0] == self.command and f[1] in path), None)
        if fault:
            fake.faults.remove(fault)
        if self.headers["Authorization"] != f"Token {TOKEN}":
            status, reply = 401, {"error": "bad token"}
        elif fault and fault[2] != "hang":
            status, reply = fault[2], {"error": f"failed for {self.headers['Authorization']}"}
        else:
            status, reply = fake.answer(self.command, path, parse_qs(url.query), body)
        if fault and fault[2] == "hang":  # carried out, but the reply never comes
            time.sleep(1.5)
            return
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_PATCH = respond

    def log_message(self, *_):
        pass
