"""The pages in Chromium."""

import json

import pytest
from playwright.sync_api import expect

from tests.installs import PASSWORD
from tests.raters import outputs_csv

LAPTOP = {"width": 1366, "height": 650}  # a 1366 x 768 screen, less the browser's own bars
PHONE = {"width": 360, "height": 700}


def begin(page, link, participant="ann"):
    page.goto(f"{link}?participant={participant}")
    page.get_by_role("button", name="I agree").click()
    page.get_by_role("button", name="Start rating").click()
    page.wait_for_selector("#scores")
    page.wait_for_load_state()
    return page


def checked(page):
    return "".join(radio.get_attribute("value") for radio in page.locator("input:checked").all())


def sign_in(install, browser):
    install.run("account", "password", "ada", "--password", PASSWORD)
    page = browser.new_page(viewport=LAPTOP)
    page.goto(install.url)
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    return page


def upload(page, path):
    page.get_by_role("link", name="New study").click()
    page.get_by_label("Outputs file").set_input_files(path)
    page.get_by_role("button", name="Continue").click()
    page.get_by_label("Name").fill("s")
    page.get_by_role("button", name="Create the study").click()


def test_real_outputs_go_from_upload_through_rating_to_the_verdict(install, browser, real_data):
    install.serve()
    dashboard = sign_in(install, browser)
    upload(dashboard, real_data / "outputs/metaphoric-paraphrases.csv")
    expect(dashboard.get_by_text("raters see all outputs in one form")).to_be_visible()
    dashboard.get_by_role("button", name="Open for raters").click()
    rater = begin(browser.new_page(), dashboard.get_by_label("Link for raters").input_value())
    for number in range(1, 11):
        expect(rater.get_by_role("heading", name=f"Item {number} of")).to_be_visible()
        texts = rater.locator(".text").all_inner_texts()
        assert not any(text.endswith(" .") for text in texts)
        rater.keyboard.type("5432" * len(texts) + "\n")
    expect(rater.locator("#completion-code")).to_be_visible()
    expect(dashboard.get_by_text("10 of 500")).to_be_visible(timeout=15_000)  # with no reload
    dashboard.get_by_role("link", name="Verdict").click()
    expect(
        dashboard.locator("section", has_text="creativity").get_by_text("4.00", exact=True)
    ).to_have_count(3)


def test_a_long_import_shows_its_job_and_then_the_study(install, browser):
    install.serve("--no-worker")
    path = install.folder / "big.csv"
    path.write_text(outputs_csv(6000))
    dashboard = sign_in(install, browser)
    upload(dashboard, path)
    expect(dashboard.get_by_text("No worker is running")).to_be_visible()
    install.start("worker")
    expect(dashboard.get_by_text("Imported 6,000 items")).to_be_visible(timeout=60_000)


def test_seven_outputs_fit_a_laptop_in_under_50_kb_and_keys_score_them(install, browser):
    long_texts = outputs_csv(2, "abcdefg").replace("melts.", "melts " + "a long sentence " * 5)
    link = install.create_study(long_texts)
    install.serve("--no-worker")
    begin(browser.new_page(), link)
    page, replies, complaints = browser.new_page(viewport=LAPTOP), [], []
    page.on("response", lambda reply: replies.append(reply))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(f"{link}?participant=ann")
    assert sum(len(reply.body()) for reply in replies) < 50_000
    expect(page.get_by_role("button", name="Save")).to_be_in_viewport(ratio=1)

    page.keyboard.type("1294")  # 9 is not on the scale
    page.keyboard.press("Backspace")
    page.keyboard.type("3\n")
    expect(page.get_by_role("alert").first).to_contain_text("25 scores missing")
    page.keyboard.type("5" * 25)
    assert checked(page) == "123" + "5" * 25
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Item 2")).to_be_focused()
    first_row = [row["score"] for row in install.ratings() if row["position"] == "1"]
    assert (first_row, checked(page), complaints) == (["1", "2", "3", "5"], "", [])


def test_a_phone_with_no_javascript_and_a_screen_readers_labels_suffice(install, browser):
    link = install.create_study(outputs_csv(1))
    install.serve("--no-worker")
    context = browser.new_context(viewport=PHONE, java_script_enabled=False, has_touch=True)
    page = begin(context.new_page(), link)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    for group in page.get_by_role("group", name="meta-s Is the whole sentence a metaphor?").all():
        expect(group).to_have_accessible_description(group.locator("xpath=../../p").inner_text())
        radio = group.get_by_role("radio", name="4 interesting metaphor")
        assert min(radio.bounding_box()[side] for side in ("width", "height")) >= 44
        radio.tap()
    page.get_by_role("button", name="Save").tap()
    expect(page.locator(".missing")).to_have_count(9)
    assert checked(page) == "444"
    for group in page.locator(".missing").all():
        group.get_by_role("radio", name="2").tap()
    page.get_by_role("button", name="Save").tap()
    expect(page.locator("#completion-code")).to_be_visible()
    assert (context.cookies(), len(install.ratings())) == ([], 12)


@pytest.mark.parametrize("loss", ["the server", "only the reply"])
def test_scores_survive_a_failed_submit(install, browser, loss):
    link = install.create_study(outputs_csv(1))
    server = install.serve("--no-worker")
    page = begin(browser.new_page(), link)
    page.keyboard.type("1234" * 3)
    if loss == "the server":
        server.kill()
        server.wait()
    else:
        page.route("**/r/**", lambda route: (route.fetch(), route.abort()))
    page.keyboard.press("Enter")
    expect(page.get_by_text("did not reach the server")).to_be_visible()
    if loss == "the server":
        install.serve("--no-worker")
        page.reload()
    page.unroute("**/r/**")
    assert checked(page) == "1234" * 3
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#completion-code")).to_be_visible()
    assert len(install.ratings("--all")) == 12


def test_a_persian_study_runs_right_to_left(install, browser):
    instructions, criteria = install.folder / "instructions.txt", install.folder / "criteria.json"
    instructions.write_text("هر جمله را بخوانید.")
    criteria.write_text(json.dumps([{"name": "روانی", "lowest": 0, "highest": 9}]))
    table = (
        "item,system,text,verb\n1,a,Google به تهران رفت.,رفتن\n1,b,من به خانه می\u200cروم.,رفتن\n"
    )
    options = ("--language", "fa", "--instructions", instructions, "--criteria", criteria)
    link = install.create_study(table, *options)
    install.serve("--no-worker")
    page = begin(browser.new_page(viewport=LAPTOP), link)
    for text in page.locator(".text").all():
        expect(text).to_have_css("direction", "rtl")
        assert text.bounding_box()["x"] > page.locator("fieldset").first.bounding_box()["x"]
    assert sorted(page.locator(".text mark").all_inner_texts()) == ["رفت", "می\u200cروم"]
    page.locator("body").dispatch_event("keydown", {"key": "۷", "code": "Digit7"})
    assert checked(page) == "7"
