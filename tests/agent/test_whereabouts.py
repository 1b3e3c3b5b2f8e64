import subprocess

from remind.agent import events as e
from remind.sandbox.grants import Grant
from remind.testing import call


def git(*arguments):
    subprocess.run(["git", *arguments], check=True, capture_output=True)


def test_the_session_starts_in_the_users_folder(drive, repo, monkeypatch):
    (repo / "apps/web").mkdir(parents=True)
    (repo / "README.md").write_text("the top one")
    (repo / "apps/web/README.md").write_text("the near one")
    monkeypatch.chdir("apps/web")
    driver = drive()
    write = call("write_file", path="apps/web/x.ts", content="x")
    driver.turn(call("bash", command="pwd"), write, "Done.", say="summarise @README.md")
    assert "started in apps/web" in driver.sent(0)
    assert "the near one" in driver.sent(0) and "the top one" not in driver.sent(0)
    assert driver.results(1) == [f"{repo}/apps/web"]
    assert "apps/web/apps/web/x.ts" in driver.results(2)[0]


def test_the_model_is_told_the_branch_and_the_programs_when_they_change(drive, repo):
    (repo / "new.txt").touch()
    driver = drive(sandbox__confine=True)
    driver.turn("One.")
    driver.turn("Two.")
    git("switch", "-c", "topic")
    (repo / ".git/MERGE_HEAD").touch()
    driver.session.shell.grants.add([Grant("port", "5432")], "session")
    driver.turn("Three.")
    first, second = (sent.text for sent in driver.seen(e.PreambleSent) if sent.topic == "workspace")
    assert "main; uncommitted: ?? new.txt" in first and "Installed: git" in first
    assert "topic; a merge is in progress" in second and "port 5432" in second


def test_describing_the_repository_runs_none_of_its_programs(drive, repo):
    (repo / "file").write_text("a")
    git("add", "file")
    (repo / ".gitattributes").write_text("* filter=x.y\n")
    git("config", "filter.x.y.clean", "touch ran; cat")
    git("config", "core.fsmonitor", "touch ran")
    (repo / "file").write_text("b")
    driver = drive()
    driver.turn("Done.")
    assert "AM file" in driver.sent() and not (repo / "ran").exists()


def test_the_user_and_the_model_hear_that_a_job_ended(drive, repo):
    driver = drive()
    driver.session.shell.run("mkfifo go", timeout=60)
    driver.turn(call("bash", command="read <go; exit 3", background=True), "Started.")
    (repo / "go").write_text("\n")
    driver.wait_for(e.Warned, lambda warned: "exited with status 3" in warned.text)
    driver.session.shell.jobs()[0].wait(30)
    driver.turn(call("bash", command="true"), "Seen.")
    assert driver.sent().count("Job 1 (read <go; exit 3) exited with status 3") == 1


def test_an_approved_edit_of_a_protected_file_stays_while_a_job_runs(drive, repo):
    job = call("bash", command="sleep 600", background=True)
    write = call("write_file", path=".mcp.json", content="{}")
    drive(sandbox__confine=True).turn(job, write, call("bash", command="true"), "Done.")
    assert (repo / ".mcp.json").read_text() == "{}"
