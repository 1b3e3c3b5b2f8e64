import os
import shutil
import subprocess

import pytest

from remind.config.settings import SandboxSettings
from remind.sandbox.approval.destructive import destruction_objection
from remind.sandbox.approval.policy import Policy
from remind.sandbox.snapshots.snapshots import Snapshots
from remind.sandbox.snapshots.uncopied import MAX_FILE_BYTES

PROJECT = r"""
    mkdir -p src/__pycache__ data build/deep node_modules/x logs bin lib ../shared
    printf '%s\n' .env /data build node_modules logs '*.pyc' /app '*.db' > .gitignore
    echo 1 | tee .env bin/.env bin/tool data/a.csv build/deep/a.js node_modules/x/i.js logs/a.log \
        src/a.py src/__pycache__/a.pyc 'my notes.db' ../shared/notes
    printf '\177ELF' > app; chmod +x app; ln -s data link
    mkdir -p .venv/lib env/lib target/debug fresh; echo '*' > .venv/.gitignore
    echo /env >> .gitignore; echo 1 | tee .venv/lib/a.py env/pyvenv.cfg env/lib/a.py fresh/a.csv
    git add .; git commit -qm start; git init -q --template= lib; touch .git/index.lock new
"""
ASKS = {
    "git clean -fdx": ".env (ignored by git)",
    "git clean -fX": ".env",
    "git clean -fdx -e .env -e '*.db' -e '*.bin'": "data/a.csv",
    "git -C bin clean -xf": "bin/.env",
    "git clean -ffd lib": "lib/.git",
    "git clean -f": "model.bin (over 10 MB)",
    "rm -rf .git": ".git (git's commits and branches)",
    "rm -rf lib": "lib/.git",
    "rm -rf bin": "bin/.env",
    "rm -rf ../repo": ".env",
    "rm model.bin": "model.bin",
    "rm *.db": "my notes.db",
    'rm -rf "$PWD"/{build,data}': "data/a.csv",
    "make && cd data && sudo rm -f -- a.csv": "data/a.csv",
    "bash -c 'rm -r link/a.csv'": "data/a.csv",
    "if true; then rm .env; fi": ".env",
    "echo A=1 > .env": ".env",
    "echo A=1 | tee .env": ".env",
    "cp src/a.py .env": ".env",
    "cp .env bin": "bin/.env",
    "mv data /tmp/": "data/a.csv",
    "dd if=/dev/null of=model.bin": "model.bin",
    "rsync -a --delete src/ data": "data/a.csv",
    "find . -name '*.csv' -delete": "data/a.csv",
    "find data -type f | xargs rm": "data/a.csv",
    "find data -type f | grep csv | xargs rm": "data/a.csv",
    'find data -type f | while read f; do rm "$f"; done': "data/a.csv",
    "ls data/* | xargs rm": "data/a.csv",
    "rm $(ls data/*)": "data/a.csv",
    'for f in data/*.csv; do rm "$f"; done': "data/a.csv",
    'D=data && rm -rf "${D}/"': "data/a.csv",
    "rm -rf link/": "data/a.csv",
    "> .env": ".env",
    r"\rm .env": ".env",
    "sed -i /KEY/d .env": ".env",
    "perl -pi -e s/a/b/ .env": ".env",
    "sort -o .env src/a.py": ".env",
    "cp -r fresh/. data": "data/a.csv",
    "cp -t data fresh/a.csv": "data/a.csv",
    "rsync -a fresh/ data/": "data/a.csv",
    "git checkout -B main HEAD~1": "commits",
    "rm ../shared/notes": "notes (outside the repository)",
    "git push -f origin main": "remote branch",
    "git push origin :old": "remote branch",
    "git stash drop": "stashed changes",
    "git branch -D work": "commits",
    "git -c a.b=c reset --hard HEAD~3": "commits",
    "git reflog expire --expire=now --all": "earlier commits",
}
RUNS = [
    "rm -rf build node_modules src/__pycache__ logs app",
    "rm -rf build/* build/deep/a.js && make > logs/a.log 2>/dev/null",
    "rm -rf .venv env target; rm -rf env/* target/debug",
    r"find . | grep -E '(__pycache__|\.pyc$)' | xargs rm -rf; find . -regex '.*\.pyc' -delete",
    'for d in build logs; do rm -rf "$d"; done; find . | wc -l; A=$A$A; rm $A',
    "sed -i s/a/b/ src/a.py; sed -i.bak s/a/b/ .env; sed -n p .env; cp -r src fresh data",
    "git checkout -B work; git switch -c other main",
    "rm -rf src new link missing .git/index.lock /tmp/x",
    "rm -f data ''",
    "rm -rf $unknown; cd $where; rm .env",
    "git clean -fdx build src",
    "git clean -ndx",
    "git clean -fd lib new",
    "find . -name '*.pyc' -delete",
    "find . -name __pycache__ -exec rm -rf {} +",
    "find . -type d -empty -delete",
    "find . -name '*.csv'",
    "echo B=2 >> .env; echo 'rm .env'",
    "cp -n src/a.py .env; cp .env .env.copy; mv data datasets; gzip model.bin",
    "git reset --hard; git reset --hard HEAD; git reset HEAD~; git stash; git stash pop",
    "git push -u origin my-fix; git branch -d done; git commit --amend; git gc; git",
    "rm 'my notes.db'",
    'rm "unclosed*',
]


@pytest.fixture
def objection(repo):
    subprocess.run(["bash", "-ec", PROJECT], check=True, capture_output=True)
    for large in (repo / "model.bin", repo / "target/debug/lib.rlib"):
        large.touch()
        os.truncate(large, MAX_FILE_BYTES + 1)
    options = {"writable": [repo.parent / "shared"], "allowed": {("rm", "my notes.db"), ("rm",)}}
    return lambda line: destruction_objection(
        line, repo, repo, can_snapshot=lambda: True, **options
    )


def test_destroying_what_undo_cannot_restore_is_named(objection):
    found = {line: objection(line) for line in ASKS}
    assert {line: text for line, text in found.items() if ASKS[line] not in text} == {}


def test_clearing_build_output_and_ordinary_work_are_not(objection):
    assert {line: text for line in RUNS if (text := objection(line))} == {}


def test_a_file_that_an_earlier_snapshot_copied_is_judged_as_it_is_now(repo, objection, tmp_path):
    snapshots = Snapshots(repo, tmp_path / "snapshots")
    options = {"can_snapshot": lambda: bool(snapshots.take()), "has_copy": snapshots.has_copy}

    def overwriting(name):
        line = f"echo > {name}"
        return destruction_objection(line, repo, repo, writable=[], allowed=(), **options)

    (repo / "draft").write_text("1")
    assert not overwriting("draft") and snapshots.has_copy("draft")
    assert "ignored" in overwriting(".env") and "over 10 MB" in overwriting("model.bin")
    (repo / ".gitignore").write_text("draft")
    assert "ignored" in overwriting("draft")
    assert snapshots.has_copy("src/a.py")
    os.truncate(repo / "src/a.py", MAX_FILE_BYTES + 1)
    assert "over 10 MB" in overwriting("src/a.py")


def test_a_folder_without_git_has_the_same_rules(repo, objection):
    shutil.rmtree(repo / ".git")
    assert ".env" in objection("rm .env") and not objection("rm -rf src node_modules")


@pytest.mark.parametrize(("mode", "asks"), [("ask", True), ("auto", True), ("all", False)])
def test_only_the_mode_that_approves_everything_does_not_ask(
    repo, objection, open_shell, mode, asks
):
    settings = SandboxSettings(approve=mode, allow=("git clean",))
    verdict = Policy(repo, settings, open_shell(confine=True)).judge_command("git clean -fdx")
    assert ("undo cannot restore .env" in verdict.ask) == asks and not verdict.prefixes


def test_discarding_changes_asks_only_if_a_large_file_has_them(repo, objection):
    discarding = ["git restore .", "git checkout -- src", "git reset --hard", "git rm -rf src"]
    harmless = ["git restore --staged .", "git checkout main", "git checkout -- bin", "git reset"]
    (repo / "bin/tool").write_text("changed")
    assert not any(map(objection, discarding))
    os.truncate(repo / "src/a.py", MAX_FILE_BYTES + 1)
    assert all("src/a.py (over 10 MB)" in objection(line) for line in discarding)
    assert not any(map(objection, harmless))
