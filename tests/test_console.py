"""The console, in headless Chromium and over plain HTTP, on the real appliance."""

import os
import shutil
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver.common.by import By

from tests.support import need, run, until

NASTY = "<img src=x onerror=\"document.title='x'\"> & co"


class Browser:
    def __init__(self, folder):
        need("chromium", "chromedriver")
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        flags = "headless disable-gpu disable-quic no-first-run disable-sync disable-dev-shm-usage"
        flags += " disable-background-networking disable-component-update no-proxy-server"
        for flag in [
            *flags.split(),
            *["no-sandbox"] * (os.geteuid() == 0),
            f"user-data-dir={folder}",
        ]:
            options.add_argument(f"--{flag}")
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        service = webdriver.ChromeService(shutil.which("chromedriver"))
        self.driver = webdriver.Chrome(options, service)
        self.driver.set_window_size(500, 900)

    def do(self, action):
        """Tries until it works, as parts of the page are replaced while it is open."""

        def attempt():
            try:
                return action() is not False
            except WebDriverException:
                return False

        until(attempt)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def shows(self, text, selector="body"):
        self.do(lambda: text in self.find(selector).text)

    def click(self, selector):
        self.do(lambda: self.find(selector).click())

    def fill(self, selector, text):
        self.do(lambda: (self.find(selector).clear(), self.find(selector).send_keys(text)))

    def close(self):
        self.driver.quit()


@pytest.fixture
def browser(tmp_path, stack):
    return stack.enter_context(closing(Browser(tmp_path / "browser")))


def test_from_speech_to_a_diff_in_the_browser(start, sound, workshop, browser):
    sound.plug_in()
    appliance = start(workshop.settings())
    events = appliance.events
    browser.driver.get(run("console").stdout.strip())
    sound.say(
        0.3,
        "Jarvis, in the website project, fix the mobile navigation done when the tests pass.",
        0.2,
    )
    until(lambda: events.outcomes)
    sound.say(0.3, "Yes.", 0.2)
    until(lambda: "the checks passed" in events.said)
    assert (
        events.of("say")[-1]["text"] == "Job 1 has finished: 1 file changed, and the checks passed."
    )
    assert [each["brief"].lower() for each in workshop.runs] == [
        "task: fix the mobile navigation\n\nit is done when: the tests pass\n"
    ]
    until(lambda: appliance.status()["state"] == "idle")
    sound.say(0.3, "Jarvis, show me the jobs.", 0.2)
    browser.click("a[href='/jobs/1']")
    browser.shows("+nav { display: flex; } /* <script>alert(1)</script> */", "#diff")
    browser.shows("1 test ran", "#check")
    browser.shows("Reading <b>nav.css</b>, with token = (hidden)", "#log")
    assert "flex" in workshop.git("show", appliance.device.world.jobs.ledger.get(1).branch)
    assert len(workshop.runs) == 1 and "spoken" in run("stats").stdout


def test_a_brief_is_corrected_before_it_is_admitted(start, workshop, browser):
    appliance = start(workshop.settings())
    browser.driver.get(appliance.console.address())
    browser.click("a[href='/jobs']")
    browser.click("a[href='/repositories/blog']")
    until(lambda: appliance.device.world.screen.repositories() == {"blog"})
    assert "in blog" in run("ask", "--json", "in this repository, fix the nab").events.said
    browser.fill("#draft textarea", f"fix the nav {NASTY}")
    browser.click("#draft .go")
    browser.shows("Job 1 has finished", "#notices")
    assert [each["brief"] for each in workshop.runs] == [f"Task: fix the nav {NASTY}\n"]
    assert "corrected" in run("stats").stdout and browser.driver.title == "deskvoice"
    browser.click("a[href='/']")
    until(lambda: not appliance.device.world.screen.repositories())
    assert run("ask", "--json", "in this repo, fix it").events.said == "In which repository?"


def test_it_does_what_voice_does_and_its_things_can_be_edited(start, browser):
    appliance = start()
    world = appliance.device.world
    browser.driver.get(appliance.console.address())
    browser.fill("#ask input", "turn on the heater\n")
    browser.click("button[name=yes]")
    browser.shows("The heater is on.", "#reply")
    browser.shows("device.switch", "main")
    run("ask", input=f"add {NASTY} to the to do list\nten minute timer\nremember that it is blue")
    browser.shows("Timer set, for 10 minutes.", "main")
    browser.click("a[href='/timers']")
    browser.fill("main input", "half an hour\n")
    browser.shows("30 minute timer")
    browser.click("main button[name=remove]")
    until(lambda: world.alerts.all() == [])
    browser.click("a[href='/lists']")
    browser.fill("main input", f"{NASTY}\n")
    until(lambda: world.store.run("SELECT text FROM items") == [(NASTY,)])
    browser.click("a[href='/memories']")
    browser.fill("main input", "the shed key is green\n")
    until(lambda: "green" in run("ask", "--json", "what colour is the shed key").events.said)
    browser.click("header button")
    browser.shows("muted", "#state")
    assert browser.driver.title == "deskvoice" and appliance.status()["muted_by"] == ["command"]


def test_it_admits_only_its_own_pages_with_the_token(start, workshop):
    appliance = start(workshop.settings())
    url = urlsplit(appliance.console.address())

    def fetch(path, body=None, **headers):
        with closing(HTTPConnection(url.hostname, url.port)) as connection:
            headers["Content-Type"] = "application/x-www-form-urlencoded"
            connection.request("POST" if body else "GET", path, body, headers)
            return connection.getresponse()

    cookie = fetch(f"/?{url.query}").getheader("Set-Cookie")
    own = {"Cookie": cookie.partition(";")[0], "Origin": f"http://{url.netloc}"}
    assert url.hostname == "127.0.0.1" and "HttpOnly" in cookie
    pages = "/", "/timers", "/lists", "/memories", "/jobs", "/goals", "/terminals", "/pair"
    assert {fetch(page, **own).status for page in pages} == {200}
    assert {fetch(page).status for page in (*pages, "/changes", "/?token=%C3%A9")} == {401}
    assert fetch("/", **own, Host=f"rebound.example:{url.port}").status == 421
    order = "text=five+minute+timer"
    assert fetch("/ask", order, Cookie=own["Cookie"]).status == 403
    assert fetch("/ask", order, **own | {"Origin": "http://127.0.0.1:1"}).status == 403
    assert fetch("/ask", order + "x" * 100_000, **own).status == 413
    assert appliance.device.world.alerts.all() == []
    # A form can name nothing that the settings do not, nor answer a question that has gone.
    fetch("/ask", "text=in+the+blog+repo+fix+it", **own)
    turn = appliance.device.clerk.draft.turn
    fetch(f"/draft/{turn}", "repository=/etc&kind=quick+edit&text=fix+it", **own)
    fetch(f"/draft/{turn}", "repository=blog&kind=quick+edit&text=fix+it&runtime=sh", **own)
    fetch(f"/answer/{turn + 1}", "yes=", **own)
    assert appliance.device.world.jobs.ledger.all() == []
    run("console", "--new-token")
    assert fetch("/", **own).status == 401
