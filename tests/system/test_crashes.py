"""Real servers and workers, killed without warning."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil

from tests.installs import wait_for
from tests.raters import SYSTEMS, Visitor, outputs_csv

CRITERIA = ["readability", "creativity", "meta-v", "meta-s"]


class PatientClient(httpx.Client):
    """Sends a request again until the server replies, as a rater would."""

    failures = 0

    def request(self, *arguments, **options):
        for _ in range(600):
            try:
                return super().request(*arguments, **options)
            except httpx.TransportError:
                self.failures += 1
                time.sleep(0.1)
        raise AssertionError("the server never came back")


def test_forty_raters_lose_nothing_when_the_server_is_killed(install):
    link = install.create_study(outputs_csv(100), "--items-per-rater", "100")
    server = install.serve()
    acknowledged = []

    def rate(name):
        chance = random.Random(name)
        with PatientClient(base_url=install.url, timeout=60, verify=False) as client:
            rater = Visitor(link, name, client).begin()
            while rater.texts:
                scores = {
                    (text, at): chance.randint(1, 5) for text in rater.texts for at in range(4)
                }
                rater.answer(lambda *cell, scores=scores: scores[cell])
                acknowledged.append((name, scores))
            return client.failures

    with ThreadPoolExecutor(40) as pool:
        failures = pool.map(rate, [f"r{number}" for number in range(40)])
        for answers in (150, 300):
            wait_for(lambda answers=answers: len(acknowledged) >= answers)
            server.kill()
            server.wait()
            server = install.serve()
        assert sum(failures) > 0

    expected = [
        (f"key{text.split()[1]}", SYSTEMS[int(text.split()[4]) - 1], name, CRITERIA[at], str(score))
        for name, scores in acknowledged
        for (text, at), score in scores.items()
    ]
    rows = install.ratings("--all")
    assert sorted(tuple(row.values())[:5] for row in rows) == sorted(expected)
    assert {row["status"] for row in rows} == {"counted"}
    raters_by_item = Counter(item for item, _ in {(row["item"], row["rater"]) for row in rows})
    assert list(raters_by_item.values()) == [5] * 100


def start_long_import(api):
    file = ("big.csv", outputs_csv(20_000).encode())
    return api.post("studies/", data={"name": "s"}, files={"file": file}).headers["Location"]


def test_a_job_waits_for_a_worker_and_outlasts_a_killed_one(install):
    api = install.api()
    install.serve("--no-worker")
    job = start_long_import(api)
    assert (api.get(job).json()["state"], api.get(job).json()["lacks_worker"]) == ("queued", True)
    worker = install.start("worker", "--queue", "cpu")
    wait_for(lambda: "Reading" in api.get(job).json()["log"])
    worker.kill()
    install.start("worker")
    wait_for(lambda: api.get(job).json()["state"] == "done")
    done = api.get(job).json()
    assert (done["attempt"], "Its worker stopped" in done["log"]) == (2, True)
    assert api.get("studies/").json()["count"] == 1

    base = f"studies/{done['result']['study']}/"
    export = api.post(base + "exports/", json={"table": "outputs"}).headers["Location"]
    file = wait_for(lambda: api.get(export).json()["file"], seconds=20)
    assert len(api.get(file).text.splitlines()) == 1 + 60_000


def test_a_job_whose_process_is_killed_is_retried_and_can_be_cancelled(install):
    api = install.api()
    install.serve("--no-worker")
    worker = psutil.Process(install.start("worker").pid)
    job = start_long_import(api)
    wait_for(lambda: "Reading" in api.get(job).json()["log"])
    worker.children()[0].kill()
    wait_for(lambda: api.get(job).json()["attempt"] == 2, seconds=20)
    api.post(job + "cancel/")
    wait_for(lambda: api.get(job).json()["state"] == "cancelled")
    assert api.get("studies/").json()["count"] == 0
