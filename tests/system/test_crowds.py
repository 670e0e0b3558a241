"""Crowds on a whole install. Platforms are fakes on loopback, and no request leaves it."""

import csv
import io
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import httpx
from playwright.sync_api import expect

from tests.fake_prolific import TOKEN, FakeProlific
from tests.installs import PASSWORD, wait_for
from tests.raters import PUBLIC_URL, Visitor, outputs_csv


def draft(install, table, *options):
    """Returns the path of a study named `s`, on an install with a public address."""
    install.env["METAEVAL_PUBLIC_URL"] = PUBLIC_URL
    path = install.folder / "outputs.csv"
    path.write_text(table)
    return urlsplit(install.run("study", "create", "s", path, *options).stdout.strip()).path


@contextmanager
def site_that_frames(address):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            rights = "allow-forms allow-scripts allow-same-origin"
            frame = (
                f'<iframe src="{address}{self.path[1:]}" sandbox="{rights}" width=1200 height=700>'
            )
            self.wfile.write(frame.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://localhost:{server.server_port}/"  # another site than 127.0.0.1
        server.shutdown()


def test_a_worker_finishes_in_a_cross_site_frame_with_cookies_blocked(
    install, browser, browser_path
):
    path = draft(install, outputs_csv(2), "--open")
    assert PUBLIC_URL + path in install.run("study", "recruit", "s", "--platform", "mturk").stdout
    install.serve("--no-worker")
    profile = install.folder / "profile/Default"
    profile.mkdir(parents=True)
    (profile / "Preferences").write_text(
        '{"profile":{"default_content_setting_values":{"cookies":2}}}'
    )
    context = browser.browser_type.launch_persistent_context(
        profile.parent,
        executable_path=browser_path,
        # No other host resolves, so not even a request that slipped past the route could leave.
        args=[
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
            "--no-proxy-server",
        ],
    )
    submitted = []

    def stand_in_for_mturk(route):
        submitted.append(
            (route.request.method, route.request.url, parse_qs(route.request.post_data))
        )
        route.fulfill(body="Submitted")

    context.route("https://**/*", stand_in_for_mturk)
    page = context.new_page()
    frame = page.frame_locator("iframe")
    with site_that_frames(install.url + path) as site:
        page.goto(f"{site}?assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE&hitId=H")
        expect(frame.get_by_text("Accept the HIT")).to_be_visible()
        assert page.frames[1].evaluate("document.cookie = 'a=1', document.cookie") == ""
        assert page.evaluate("document.cookie = 'a=1', document.cookie") == ""
        page.goto(
            f"{site}?assignmentId=A1&hitId=H&workerId=W1&turkSubmitTo=https://workersandbox.mturk.com"
        )
        frame.get_by_role("button", name="I agree").click()
        frame.get_by_role("button", name="Start rating").click()
        for number in (1, 2):
            frame.get_by_role("heading", name=f"Item {number} of").click()
            page.frames[1].wait_for_load_state()
            page.keyboard.type("1234" * 3 + "\n")
        code = frame.locator("#completion-code").inner_text()
        frame.get_by_role("button", name="Submit the HIT").click()
        expect(frame.get_by_text("Submitted")).to_be_visible()
    context.close()
    form = {"assignmentId": ["A1"], "code": [code]}
    assert submitted == [("POST", "https://workersandbox.mturk.com/mturk/externalSubmit", form)]
    assert len(install.ratings()) == 24


def test_the_dashboard_still_works_on_loopback_once_the_address_is_public(install, browser):
    install.env["METAEVAL_PUBLIC_URL"] = PUBLIC_URL
    install.run("account", "password", "ada", "--password", PASSWORD)
    install.serve("--no-worker")
    page = browser.new_page()
    page.goto(install.url)
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("link", name="New study")).to_be_visible()


def test_a_study_launched_by_commands_looks_after_itself(install):
    path = draft(install, outputs_csv(2), "--raters-per-item", "2")
    with FakeProlific() as prolific, httpx.Client(base_url=install.url) as client:
        install.env |= {"METAEVAL_PROLIFIC_API_URL": prolific.url, "METAEVAL_PROLIFIC_TOKEN": TOKEN}
        install.run("study", "recruit", "s", "--platform", "prolific")
        install.run("study", "pay", "s", "--reward", "1.50")
        install.run("study", "rules", "s", "--returned")
        install.run("study", "prolific", "connect", "s")
        install.run("study", "prolific", "draft", "s")
        install.run("study", "prolific", "publish", "s", "--yes")
        install.serve("--no-worker")
        Visitor(path, client=client, **prolific.accept("ann")).begin().answer()
        bob = Visitor(path, client=client, **prolific.accept("bob")).begin().finish()
        prolific.set_status("ann", "RETURNED")
        prolific.come_back("bob", bob.way_back)
        install.run(
            "django", "shell", "-c", "ProlificStudy.objects.update(tried_at=None)"
        )  # a minute on
        install.start("worker")
        with install.api() as api:

            def raters():
                return api.get("studies/1/raters/").json()["results"]

            wait_for(lambda: raters()[0]["excluded"] and raters()[1]["flags"])
        install.run("study", "prolific", "approve", "s", "--yes")
    paid = csv.DictReader(io.StringIO(install.run("study", "export", "s", "--table", "pay").stdout))
    assert [(row["standing"], row["total"]) for row in paid] == [("part", "0.15"), ("paid", "1.50")]
    assert TOKEN not in install.log.read_text() and "Traceback" not in install.log.read_text()
