"""Jobs, on real git repositories: here, through the owner's unit, and over a real sshd."""

import getpass
import json
import os
import random
import shlex
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from agent import paths
from agent.jobs import follower
from agent.jobs.brief import Task, read_task
from agent.jobs.progress import steps
from tests.support import answers, assert_refused, free_port, need, run, until

FIX = "In the website repo, fix the mobile navigation; done when the tests pass"
SLOW = "in the website repo, fix it slowly"


def finished(desk, number=1):
    desk.world.jobs.follow()
    return until(lambda: (job := desk.world.jobs.ledger.get(number)).result and job)


def is_running(pid):
    status = Path(f"/proc/{pid}/stat")
    return status.exists() and ") Z " not in status.read_text()


def test_an_edit_is_made_on_a_branch_and_checked(open_desk, workshop, tmp_path):
    desk = open_desk(workshop.settings())
    asked = desk.ask(FIX)
    assert asked.said == (
        "A quick edit in website: fix the mobile navigation; done when the tests pass. "
        "Shall I start?"
    )
    assert workshop.runs == [] and desk.ask("yes").said == "That's job 1."
    job = finished(desk)
    assert job.verdict == "Job 1 has finished: 1 file changed, and the checks passed."
    _, diff, check = desk.world.jobs.ledger.evidence(1)
    assert "+nav { display: flex; }" in diff and check == "1 test ran\n"
    assert "flex" in workshop.git("show", f"{job.branch}:nav.css")
    assert "none" in (workshop.repository / "nav.css").read_text()
    assert (
        workshop.git("status", "--short") == ""
        and workshop.git("worktree", "list").count("\n") == 1
    )
    until(lambda: not any((tmp_path / "state/deskvoice-jobs").iterdir()))
    assert desk.ask("undo that").said == "I can't undo that."


@pytest.mark.parametrize(
    ("brief", "verdict"),
    [
        (
            "in the website repo, break the menu",
            "has finished: no files changed, and the checks failed.",
        ),
        ("in the blog repo, fix the menu", "has finished: 1 file changed, and no checks were run."),
        ("in the website repo, fix it and crash", "failed."),
        (
            "in the website repo, find out why it is slow",
            "is done, and its findings are on the console.",
        ),
    ],
)
def test_it_never_says_that_checks_passed_unless_they_did(open_desk, workshop, brief, verdict):
    desk = open_desk(workshop.settings())
    desk.ask(brief, "yes")
    finished(desk)
    assert desk.ask("job status").said == f"Job 1 {verdict}" and len(workshop.runs) == 1
    assert ("deskvoice" in workshop.git("branch")) is ("find out" not in brief)


def test_jobs_on_one_repository_take_turns_and_can_be_cancelled(open_desk, workshop):
    desk = open_desk(workshop.settings())
    desk.ask(SLOW, "yes")
    until(
        lambda: (
            "Reading" in (said := desk.ask("how is job one going").said) and "hunter2" not in said
        )
    )
    desk.ask(FIX, "yes")
    until(
        lambda: (
            desk.ask("list the jobs").said
            == "Job 2 is waiting for its repository. Job 1 is running."
        )
    )
    assert len(workshop.runs) == 1 and "still running" in desk.ask("forget everything", "yes").said
    desk.ask("cancel job 1", "yes")
    assert finished(desk).verdict == "Job 1 was cancelled." and finished(desk, 2).result.passed
    assert (
        not is_running(workshop.runs[0]["pid"]) and "flex" in desk.world.jobs.ledger.evidence(1)[1]
    )


def test_time_and_output_are_bounded(open_desk, workshop):
    desk = open_desk(workshop.settings() + "minutes = 0.02")
    desk.ask(SLOW, "yes")
    assert finished(desk).verdict == "Job 1 ran out of time."
    desk = open_desk(workshop.settings())
    desk.ask("in the website repo, fix it loudly", "yes")
    output = desk.world.jobs.output(finished(desk, 2))
    assert len(output) < 1_200_000 and "left out" in output and output.endswith("Yes.\n")


def test_a_job_outlives_a_restart_or_is_marked_as_lost(open_desk, workshop):
    open_desk(workshop.settings()).ask(SLOW, "yes")
    [first] = until(lambda: workshop.runs)
    supervisor = Path(f"/proc/{first['pid']}/stat").read_text().rpartition(")")[2].split()[1]
    for pid in (int(supervisor), first["pid"]):
        os.kill(pid, signal.SIGKILL)
    desk = open_desk(workshop.settings())
    assert finished(desk).verdict == "Job 1 was lost."
    desk.ask(SLOW, "yes")
    desk = open_desk(workshop.settings())
    workshop.let_go()
    assert finished(desk, 2).result.passed and len(workshop.runs) == 2


def test_with_no_service_the_next_ask_brings_the_news(home, workshop):
    (home / "config.toml").write_text(workshop.settings())
    run("ask", input=f"{FIX}\nyes\n")
    until(lambda: "the checks passed" in run("ask", "job status").stderr)
    assert run("ask", "job status").stderr == ""
    assert json.loads(run("stats", "--json").stdout)["typed"]["verification"] > 0
    assert "to accepted" in run("stats").stdout


def test_only_the_allowlist_and_exactly_the_brief_whatever_it_says(open_desk, workshop):
    desk, chooser, accepted = open_desk(workshop.settings()), random.Random(0), []
    scraps = [
        *("$(touch /tmp/x)", "`id`", "; rm -rf x", "--help", "'", '"', "\\n", "../..", "and", "é"),
        *("in the etc repo", "using bash", "using claude", "done when", "yes", "fix it", "-c x=y"),
    ]
    for _ in range(25):
        name = chooser.choice(["website", "blog", "web site", "etc", "../website", "/", "this"])
        end = chooser.choice(["now", "using claude"])
        asked = desk.ask(f"in the {name} repo, mend {' '.join(chooser.sample(scraps, 4))} {end}")
        answer = desk.ask(chooser.choice(["yes", "yes", "no", "yes but in the etc repo"]))
        if answer.calls:
            assert answer.calls == [("job.start", asked.one("confirm")["args"])]
            accepted.append(answer.one("call")["args"])
            finished(desk, len(accepted))
        desk.ask("cancel")
    assert len(accepted) > 4 and {each.pop("repository") for each in accepted} <= {
        "website",
        "blog",
    }
    assert [each["brief"] for each in workshop.runs] == [Task(**each).prompt for each in accepted]
    preset = "-p --output-format stream-json --verbose --permission-mode acceptEdits"
    assert {" ".join(each["arguments"]) for each in workshop.runs} == {"", preset}


def test_it_asks_when_unsure_of_the_repository(open_desk, workshop):
    desk = open_desk(workshop.settings())
    for text in (
        "in this repository, fix the menu",
        "in the shop repo, fix the menu",
        "investigate the menu",
    ):
        assert desk.ask(text).said == "In which repository?"
        assert desk.ask("the blog").one("confirm")["args"]["repository"] == "blog"
    events = desk.ask("start a job", "website", "remove the timer from the page")
    assert events.one("confirm")["args"]["text"] == "remove the timer from the page"


def test_all_of_it_is_off_until_configured(home, desk):
    for text in (
        FIX,
        "research owls",
        "list my goals",
        "list the terminals",
        "what do you keep missing",
    ):
        assert desk.ask(text).said == "That's turned off in my settings."
    (home / "config.toml").write_text('jobs.repositories.a = { path = "/a", runtime = "b" }')
    assert_refused(run("ask", "stop"), "runtime is 'b'")


def test_research_needs_nothing_installed(open_desk, home):
    (home / "documents").mkdir()
    (home / "documents/kettle.txt").write_text("Descale the kettle with vinegar once a month.")
    desk = open_desk("jobs.enabled = true")
    desk.ask("research how to descale the kettle and where pandas live", "yes")
    report = desk.world.jobs.output(finished(desk))
    assert "with vinegar once a month. [kettle.txt]" in report and "Nothing was found" in report


def test_each_step_of_a_goal_needs_its_own_yes(open_desk, workshop):
    desk = open_desk(workshop.settings())
    desk.ask(
        "create a goal called launch", "add to the launch goal in the website repo fix the menu"
    )
    desk.ask(
        "add to the launch goal in the blog repo, fix the title",
        "add tell the team to the launch goal",
    )
    for number, text in enumerate(["fix the menu", "fix the title"], 1):
        assert text in desk.ask("do the next step").said and len(workshop.runs) == number - 1
        assert "can't undo" in desk.ask("yes", "undo").said
        finished(desk, number)
    assert desk.ask("do the next step").said == "The next step is yours: tell the team."
    assert desk.ask("tick off the next step", "list my goals").said.endswith("has no steps left.")


def test_a_proposed_phrasing_changes_nothing_until_approved(open_desk):
    desk = open_desk("jobs.enabled = true")
    desk.ask(
        *["start the kettle thing", "three minute timer"] * 2, *["open sesame"] * 2, "buy a hat"
    )
    assert desk.ask("what do you keep missing").said == (
        "Proposal 1: take start the kettle thing, to mean three minute timer. "
        "Proposal 2: take open sesame, though I don't know for what."
    )
    assert (
        desk.ask("approve proposal two", "what time is it", "yes", "open sesame").calls[-1][0]
        == "clock.time"
    )
    assert desk.ask("approve proposal one", "no", "start the kettle thing").calls == []
    assert (
        desk.ask("approve proposal one", "yes", "Start the kettle thing!").calls[-1][0]
        == "timer.set"
    )
    assert len(desk.ask("unlearn open sesame", "open sesame").calls) == 1


@pytest.mark.parametrize(
    ("words", "task"),
    [
        (
            "fix it using Codex. It's done when CI is green",
            ("quick edit", "fix it", "CI is green", "codex"),
        ),
        ("replace tabs with spaces", ("quick edit", "replace tabs with spaces", "", "")),
        ("why is the build slow", ("investigation", "why is the build slow", "", "")),
    ],
)
def test_reading_a_brief(words, task):
    assert read_task(words, ["codex"]) == Task(*task)


def test_progress_has_one_form():
    events = [
        {"type": "system", "subtype": "init"},
        {"type": "assistant", "message": {"content": [{"type": "text", "text": "Looking."}, 3]}},
        {
            "type": "assistant",
            "message": {
                "content": [{"type": "tool_use", "name": "Edit", "input": {"file_path": "a"}}]
            },
        },
        {"type": "item.started", "item": {"type": "command_execution", "command": "ls"}},
        {"type": "item.completed", "item": {"type": "agent_message", "text": "password: x"}},
        {"type": "turn.failed", "error": {"message": "No credit."}},
    ]
    assert steps("\n".join([*map(json.dumps, events), "{torn"])) == [
        ("text", "Looking."),
        ("tool", "Edit a"),
        ("tool", "ls"),
        ("text", "password: (hidden)"),
        ("error", "No credit."),
        ("text", "{torn"),
    ]


def test_the_sandboxed_service_goes_through_the_owners_unit(
    open_desk, workshop, monkeypatch, stack
):
    need("systemd-socket-activate")
    path = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")), "jobs.sock")
    monkeypatch.setenv("DESKVOICE_JOBS_SOCKET", str(path))
    desk = open_desk(workshop.settings())
    desk.ask(FIX, "yes")
    until(lambda: "install --jobs" in desk.world.jobs.trouble(desk.world.jobs.ledger.get(1)))
    assert workshop.runs == []
    unit = (paths.SHIPPED / "systemd/deskvoice-jobs@.service").read_text()
    command = shlex.split(unit.split("ExecStart=")[1].splitlines()[0])
    listen = ["systemd-socket-activate", "--accept", "--inetd", "-E", "XDG_STATE_HOME", "-l", path]
    stack.callback(
        stack.enter_context(subprocess.Popen([*listen, *command], stderr=subprocess.DEVNULL)).kill
    )
    assert finished(desk).result.passed


class Sshd:
    """It runs each command through a script that notes it."""

    def __init__(self, folder, stack):
        need("sshd", "ssh", "ssh-keygen")
        self.folder, self.port, self._stack = folder, free_port(), stack
        for key in ("host", "client"):
            subprocess.run(
                ["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / key], check=True
            )
        (folder / "known").write_text(
            f"[127.0.0.1]:{self.port} {(folder / 'host.pub').read_text()}"
        )
        note = f'echo "$SSH_ORIGINAL_COMMAND" >> {folder}/commands; eval "$SSH_ORIGINAL_COMMAND"'
        (folder / "config").write_text(
            f"ListenAddress 127.0.0.1:{self.port}\nHostKey {folder}/host\nPidFile none\nUsePAM no\n"
            f"AuthorizedKeysFile {folder}/client.pub\nStrictModes no\nForceCommand {note}\n"
            f"SetEnv XDG_STATE_HOME={folder}\n"
        )
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)
        self.settings = (
            f'hosts.far = {{ address = "{getpass.getuser()}@127.0.0.1", port = {self.port}, '
            f'identity = "{folder}/client", known_hosts = "{folder}/known" }}'
        )

    def start(self):
        command = ["/usr/sbin/sshd", "-Df", self.folder / "config"]
        self._process = self._stack.enter_context(subprocess.Popen(command))
        self._stack.callback(self._process.kill)
        until(lambda: answers(self.port))

    def cut(self):
        """The server, and every connection."""
        pid = self._process.pid
        for each in (*Path(f"/proc/{pid}/task/{pid}/children").read_text().split(), pid):
            os.kill(int(each), signal.SIGKILL)
        self._process.wait()


@pytest.fixture
def sshd(tmp_path, stack, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/sbin", prepend=":")
    return Sshd(tmp_path, stack)


def test_a_job_over_ssh_survives_a_dropped_connection(open_desk, workshop, sshd):
    sshd.start()
    desk = open_desk(workshop.settings("far") + sshd.settings)
    desk.ask(SLOW, "yes")
    until(lambda: "Reading" in desk.ask("job status").said)
    sshd.cut()
    until(lambda: "can't reach its machine" in desk.ask("job status").said)
    assert "may still be running" in desk.ask("cancel job 1", "yes").said
    workshop.let_go()
    sshd.start()
    job = finished(desk)
    assert job.result.passed and desk.world.jobs.output(job).count("Reading") == 1
    commands = set((sshd.folder / "commands").read_text().splitlines())
    assert len(commands) == len(workshop.runs) == 1 and "slowly" not in commands.pop()


def test_a_host_that_is_not_the_known_one_gets_nothing(open_desk, workshop, sshd, monkeypatch):
    monkeypatch.setattr(follower, "_TO_START", 1)
    (sshd.folder / "known").write_text("")
    sshd.start()
    desk = open_desk(workshop.settings("far") + sshd.settings)
    desk.ask(FIX, "yes")
    assert finished(desk).verdict == "Job 1 failed." and workshop.runs == []


def test_dictation_into_real_tmux_never_presses_enter(open_desk, tmp_path, stack):
    need("tmux")
    socket = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")), "tmux")
    tmux = ["tmux", "-f", "/dev/null", "-S", socket]
    subprocess.run([*tmux, "new-session", "-ds", "work", "-c", tmp_path, "PS1='> ' sh"], check=True)
    stack.callback(subprocess.run, [*tmux, "kill-server"])
    desk = open_desk(
        f'[jobs]\nenabled = true\nterminals.build = {{ session = "work", socket = "{socket}" }}'
    )
    until(lambda: desk.ask("read the build terminal").said == "It shows: >")
    assert "haven't typed" in desk.ask("send the build terminal").said
    desk.ask("type touch one\r\ntwo\x03Enter in the build terminal")
    assert desk.ask("send it").said == "Send this line in build: > touch one  two Enter?"
    assert desk.ask("no").calls == [] and not (tmp_path / "one").exists()
    assert desk.ask("send the build terminal", "yes").of("say")[-1]["text"] == "Sent."
    until((tmp_path / "Enter").exists)
    desk.ask("type touch three in the build terminal", "send it")
    subprocess.run([*tmux, "send-keys", "-l", "; echo password=hunter2"], check=True)
    assert "has changed" in desk.ask("yes").said and not (tmp_path / "three").exists()
    assert "(hidden)" in desk.ask("read the build terminal").said
