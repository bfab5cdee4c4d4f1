"""The dashboard, in a real browser."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from harness.browser import firefox
from harness.service import eventually, serving
from selenium.webdriver import ActionChains, Keys

ROOT = Path(__file__).parents[2]
MARKUP = '<img src=x onerror="document.title=1">'
LEADS = '[feed.leads]\nhttp = true\ntable = "{table}"\nkey = ["id"]\n'


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("browser")) as started:
        yield started


def sign_in(browser, service, token="", place=""):
    browser.open(f"{service.url}/login#token={token or service.token}")
    browser.sees("Sign out")
    browser.open(f"{service.url}/#/{place}")


def push(service, *records):
    for record in records:
        service.json("POST", "/api/v1/feeds/leads/records", record)


def drift(drumlin, table="raw.leads", field="seats"):
    """Makes a table, and returns the id of a plan for it that waits."""
    for value in ("1", '"many"'):
        loaded = drumlin.json("ingest", "-", "--table", table, stdin=f'{{"{field}": {value}}}')
    return loaded["waiting"][0]["id"]


@pytest.mark.engines("postgres", "clickhouse")
def test_a_drifting_record_is_reviewed_approved_and_rolled_back(browser, drumlin, feed):
    drumlin.write("drumlin.toml", LEADS.format(table=feed.table) + '[registry]\nsamples = "whole"')
    tags = f"-- @target {feed.table}_seats\n-- @append\n"
    drumlin.write("models/licences.sql", f"{tags}SELECT id, seats FROM {feed.table}")
    with serving(drumlin) as service:
        browser.open(f"{service.url}/#/review")
        browser.sees("Sign in to Drumlin")
        browser.press("not a token", Keys.ENTER)
        browser.sees("That token is unknown")
        browser.press(service.new_token("steward", "approver"), Keys.ENTER)
        browser.sees("Nothing waits for review")

        push(service, {"id": 1, "seats": 12}, {"id": 9007199254740993, "seats": "unlimited"})
        browser.click("Convert seats to")
        browser.sees("values are kept meanwhile", "aside")
        browser.settle()
        before, after = (browser.text(f".diff {tag}").lower() for tag in ("del", "ins"))
        assert "int" in before
        assert after in ("text", "nullable(string)")
        assert browser.texts(".record > div") == ['seats "unlimited"', "id 9007199254740993"]
        assert browser.texts(".card .title") == [feed.table, f"{feed.table}_seats"]
        assert browser.until(lambda: len(browser.all(".lineage path"))) == 1
        assert "ALTER TABLE" in browser.text(".steps pre")

        browser.click("Rehearse")
        browser.sees("The copy keeps its rows", ".checks")
        browser.click("Approve")
        browser.sees("ALTER TABLE", "dialog")
        browser.press("seats may be a word")
        browser.click("Approve", "dialog")
        browser.sees("Approved by steward, and applied")
        browser.until(lambda: feed.select("seats", "ORDER BY id") == [("12",), ("unlimited",)])
        approval = next(e for e in drumlin.json("history")["entries"] if e["event"] == "approved")
        assert (approval["actor"], approval["why"]) == ("steward", "seats may be a word")

        browser.click(feed.table, ".trail")
        browser.click("Roll back", ".timeline")
        browser.sees("ALTER TABLE", "dialog")
        assert feed.select("seats", "WHERE id = 1") == [("12",)]
        browser.click("Roll back", "dialog")
        browser.sees("Rolled back by steward", ".timeline")
        assert feed.select("seats", "WHERE id = 1") == [(12,)]


def test_markup_from_a_feed_stays_text_on_every_page(browser, drumlin):
    table = '"raw"."<b>t/?#%</b>"'
    toml = LEADS.format(table=table.replace('"', '\\"')) + '[registry]\nsamples = "whole"'
    drumlin.write("drumlin.toml", toml)
    with serving(drumlin) as service:
        push(service, {"id": 1, MARKUP: 1}, {"id": 2, MARKUP: "<script>x</script>\u202e"})
        push(service, {"no key": MARKUP})
        sign_in(browser, service)

        def shows(text):
            browser.sees(text)
            browser.settle()
            assert browser.all("main :is(img, script), main b:not(.legend b)") == []

        shows("raw.<b>t/?#%</b>")
        browser.click("Convert")
        shows(MARKUP)
        assert "<script>x</script>\\u202e" in browser.text(".record")
        browser.click("raw.<b>", ".trail")
        shows("Timeline")
        browser.click("Schema versions")
        shows(MARKUP)
        browser.click("Feeds")
        browser.until(lambda: browser.all("td summary"))[0].click()
        shows("<img src=x")
        loaded = browser.driver.execute_script("return performance.getEntriesByType('resource')")
        assert loaded
        assert all(each["name"].startswith(service.url) for each in loaded)


def test_only_what_the_caller_may_do_is_offered(browser, drumlin):
    stewards = '[[policy.stewards]]\npeople = ["owner"]\n'
    drumlin.write("drumlin.toml", LEADS.format(table="raw.leads") + stewards)
    plan = drift(drumlin, "raw.deals")

    def offered(token):
        sign_in(browser, service, token)
        controls = set()
        for place in ("tables/raw.deals", "feeds", f"plans/{plan}"):
            browser.open(f"{service.url}/#/{place}")
            controls.update(browser.texts("main button"))
        return controls - {"Copy", ""}

    with serving(drumlin) as service:
        push(service, {"id": 1}, {"no key": 1})
        anyone = {"Rehearse", "Pause", "Replay…"}
        assert offered(service.new_token("watcher", "viewer")) == set()
        assert "A viewer cannot decide" in browser.text("aside")
        assert offered(service.new_token("other", "approver")) == anyone
        assert "owner" in browser.text("aside")
        decisions = {"Approve…", "Reject…", "Roll back…"}
        assert offered(service.new_token("owner", "approver")) == anyone | decisions


def test_the_keyboard_alone_finds_and_rejects_a_plan(browser, drumlin):
    first, second = drift(drumlin, "raw.deals"), drift(drumlin, "raw.tickets", "priority")
    with serving(drumlin) as service:
        sign_in(browser, service)
        assert browser.text("h1") == "2 plans wait for review"
        browser.press("gr")
        browser.sees("Review", "h1")
        browser.press("/", "PRIOR")
        browser.until(lambda: browser.texts(".row-link") == ["Convert priority to VARCHAR"])
        browser.press(Keys.ARROW_DOWN, Keys.ENTER)
        browser.sees(second, ".trail")
        browser.press("r", "not a number")
        keys = ActionChains(browser.driver).key_down(Keys.CONTROL).send_keys(Keys.ENTER)
        keys.key_up(Keys.CONTROL).perform()
        browser.sees("It is not proposed again")
        browser.press("n")
        browser.sees(first, ".trail")
        assert [plan["id"] for plan in drumlin.json("status")["plans"]] == [first]


def test_a_decision_that_comes_too_late_says_why(browser, drumlin):
    plan = drift(drumlin)
    with serving(drumlin) as service:
        sign_in(browser, service, place=f"plans/{plan}")
        browser.click("Reject")
        service.json("POST", f"/api/v1/plans/{plan}/approve")
        service.json("POST", f"/api/v1/plans/{plan}/apply")
        browser.click("Reject", "dialog")
        browser.sees("is applied, so it cannot be rejected", "dialog")


def test_a_feed_is_paused_resumed_and_replayed(browser, drumlin):
    drumlin.write("drumlin.toml", LEADS.format(table="raw.leads"))
    with serving(drumlin) as service:
        push(service, {"id": 1, "n": 1}, {"id": 2, "n": "two"}, {"n": 3})
        sign_in(browser, service, place="feeds/leads")
        assert browser.texts(".tiles .value") == ["2", "–", "1", "1"]
        assert browser.texts(".row-link") == ["Convert n to VARCHAR"]
        browser.click("Pause")
        browser.sees("Paused", ".heading")
        assert service.call("POST", "/api/v1/feeds/leads/records", {"id": 4}).status == 503
        browser.click("Resume")
        browser.sees("Listening", ".heading")
        browser.click("Replay")
        browser.click("Replay", "dialog")
        browser.sees("Replay loaded 0 rows")

        browser.open(f"{service.url}/#/feeds")
        browser.sees("Feeds", "h1")
        browser.click("Replay")
        browser.sees("every table", "dialog")
        browser.click("Replay", "dialog")

        def replays():
            return [it["status"] for it in service.log("request") if "replay" in it["route"]]

        assert eventually(lambda: replays()[1:]) == [200]


def test_pages_say_what_is_missing_and_what_went_wrong(browser, drumlin):
    with serving(drumlin) as service:
        sign_in(browser, service, service.new_token("leaver", "viewer"))
        for place, words in {
            "": "Nothing has changed yet",
            "tables": "No tables yet",
            "feeds": "No feeds are declared",
            "feeds/gone": "No such feed",
            "plans/abc": "There is no plan 'abc'",
            "tables/gone": "has not changed, loaded or planned for a table gone",
            "nowhere": "There is no page at this address",
        }.items():
            browser.open(f"{service.url}/#/{place}")
            browser.sees(words, "main")
        service.json("DELETE", "/api/v1/tokens/leaver")
        browser.press("gt")
        browser.sees("Sign in to Drumlin")

        sign_in(browser, service)
        service.stop()
        browser.click("Tables")
        browser.sees("Drumlin does not answer")


def test_the_theme_is_kept_and_signing_out_ends_the_login(browser, drumlin):
    def background():
        return browser.all("body")[0].value_of_css_property("background-color")

    with serving(drumlin) as service:
        sign_in(browser, service)
        light = background()
        browser.click("Theme: system")
        browser.click("Theme: light")
        browser.click("Sign out")
        browser.sees("Sign in to Drumlin")
        browser.open(service.url)
        browser.sees("Sign in to Drumlin")
        assert background() != light


def test_the_demo_opens_with_plans_to_review(browser, tmp_path):
    script = [ROOT / "examples/demo.sh", shutil.which("drumlin"), "--serve"]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(script, stdout=subprocess.PIPE, text=True, env=environment) as demo:
        try:
            browser.open(next(line for line in demo.stdout if line.startswith("http")).strip())
            browser.sees("2 plans wait for review")
            browser.click("Convert mrr")
            browser.sees("reports.region_revenue", ".lineage")
        finally:
            demo.send_signal(signal.SIGTERM)
    assert list(tmp_path.iterdir()) == []
