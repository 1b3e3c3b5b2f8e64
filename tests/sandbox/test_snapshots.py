import os
import shutil
import stat
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from remind.core.errors import RemindError
from remind.sandbox.snapshots import object_store, worktree
from remind.sandbox.snapshots.object_store import ObjectStore
from remind.sandbox.snapshots.snapshots import Snapshots, Span
from remind.sandbox.snapshots.uncopied import MAX_FILE_BYTES

NINE = "".join(f"line {number}\n" for number in range(1, 10))


def sh(script):
    return subprocess.run(["bash", "-ec", script], check=True, stdout=subprocess.PIPE).stdout


def everything(root):
    """Each path's mode and contents, apart from git's own."""
    found = {}
    for path in Path(root).rglob("*"):
        if ".git" not in (name := path.relative_to(root)).parts:
            mode = path.lstat().st_mode
            reader = {stat.S_IFREG: Path.read_bytes, stat.S_IFLNK: os.readlink}
            found[str(name)] = mode, reader.get(stat.S_IFMT(mode), bool)(path)
    return found


def revert(snapshots, before, after):
    snapshots.apply(plan := snapshots.plan_revert([Span(before, after)]))
    return plan.paths


def changed(snapshots, before, after):
    return snapshots.compare(Span(before, after)).paths


def diff(snapshots, before, after):
    return "".join(each.unified_diff() for each in snapshots.differences(Span(before, after)))


@pytest.fixture
def directory(home):
    return home / "remind" / "snapshots"


@pytest.fixture
def snapshots(repo, directory):
    return Snapshots(repo, directory)


@pytest.fixture
def step(snapshots):
    """Run a script as the agent, and give the snapshots around it."""

    def step(script):
        before = snapshots.take()
        sh(script)
        return before, snapshots.take()

    return step


def test_undo_reverts_only_what_the_agent_did(repo, snapshots, step):
    sh("echo a > a.py; echo b > b.py; touch .gitignore; git add .; git commit -qm start")
    span = step("echo agent > a.py")
    sh("mkdir results; echo 1 > results/run.csv; echo user > b.py; git add b.py")
    sh("echo '*.log' > .gitignore")
    tree, gits = everything(repo), everything(repo / ".git")
    assert revert(snapshots, *span) == ("a.py",)
    snapshots.take()
    assert everything(repo) == {**tree, "a.py": (tree["a.py"][0], b"a\n")}
    assert everything(repo / ".git") == gits


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_later_edits_to_other_lines_survive_undo_and_redo(repo, snapshots, step, end):
    (file := repo / "a.py").write_text(NINE, newline=end)
    before, after = step("perl -pi -e 's/line 1/agent/' a.py")
    sh("perl -pi -e 's/line 9/user/' a.py; chmod 700 a.py")
    both = file.read_bytes()
    revert(snapshots, before, after)
    assert file.read_bytes() == both.replace(b"agent", b"line 1")
    revert(snapshots, after, before)
    assert file.read_bytes() == both and stat.S_IMODE(file.stat().st_mode) == 0o700


@pytest.mark.parametrize(
    ("later", "named"),
    [
        ("echo user > a", "a"),
        ("rm a", "a"),
        ("rm a; mkdir a", "a"),
        ("rm a; mkfifo a", "a"),
        ("echo user >> new", "new"),
        ("echo user > d/gone", "d/gone"),
        ("touch swapped/more", "swapped"),
        ("mkdir ../elsewhere; rm -r d; ln -s ../elsewhere d", "d/gone"),
    ],
)
def test_a_conflict_is_named_and_nothing_changes(repo, snapshots, step, later, named):
    sh("mkdir d; echo 1 | tee a d/gone swapped z")
    span = step("echo 2 | tee a new z; rm d/gone swapped; mkdir swapped; touch swapped/x")
    sh(later)
    tree = everything(repo.parent)
    with pytest.raises(RemindError, match=f"{named}[ :].*nothing was changed"):
        revert(snapshots, *span)
    assert everything(repo.parent) == tree


@pytest.mark.parametrize("in_git", [True, False])
def test_every_kind_of_change_can_be_undone_and_redone(repo, snapshots, step, in_git):
    if not in_git:
        shutil.rmtree(repo / ".git")
    sh(r"""
        echo '* text=auto' > .gitattributes; printf 'a\r\nb\r\n' > crlf; printf '\0\1' > binary
        echo key > private; chmod 600 private; touch tool file; ln -s crlf link
        mkdir -p empty folder/inner; mkdir -m 700 closed; touch folder/inner/x closed/y
        touch ':odd' ./-n '*' $'new\nline' 'é "q"'
    """)
    first = everything(repo)
    before, after = step(r"""
        rm -r crlf private empty folder closed file link ./:odd ./-n '*' $'new\nline' é*
        printf '\0\2' > binary; chmod +x tool; ln -s /etc link; touch folder
        mkdir -p file new/deep; touch file/x new/deep/y
    """)
    second = everything(repo)
    assert revert(snapshots, before, after) == changed(snapshots, before, after)
    assert everything(repo) == first and snapshots.take() == before
    revert(snapshots, after, before)
    assert everything(repo) == second


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(
                ["echo $RANDOM >", "rm -rf", "mkdir -p", "chmod 700", "ln -s none", "mv a", "mv b"]
            ),
            st.sampled_from(["a", "b", "a/a", "a/b", "b/a", "a/a/a"]),
        ),
        max_size=8,
    )
)
def test_an_incremental_snapshot_matches_a_full_scan(repo, directory, moves):
    sh("rm -rf ./*; mkdir -p a/a; touch b")
    snapshots = Snapshots(repo, directory)
    first, before = everything(repo), snapshots.take()
    for verb, path in moves:
        sh(f"({verb} {path}) 2>/dev/null || true")
        snapshots.take()
    assert snapshots.take() == Snapshots(repo, directory).take()
    if not any(verb in ("chmod 700", "mv a", "mv b") for verb, _ in moves):
        revert(snapshots, before, snapshots.take())
        assert everything(repo) == first


def test_rapid_edits_of_the_same_size_are_all_seen(repo, snapshots):
    trees = set()
    for number in range(50):
        (repo / "a").write_text(f"{number:02}")
        trees.add(snapshots.take())
    assert len(trees) == 50


def test_an_edit_that_puts_back_the_time_is_seen(repo, snapshots, step, until):
    sh("echo 1 > a; touch -t 202001010000 a")
    until(lambda: time.time() > (repo / "a").stat().st_ctime + 0.05)
    assert changed(snapshots, *step("echo 2 > a; touch -t 202001010000 a")) == ("a",)


def test_ignored_files_are_never_copied_or_touched(repo, home, snapshots, step):
    sh(f"git config --global core.excludesFile {home}/ignore; echo '*.swp' > {home}/ignore")
    sh("mkdir .git/info; echo local > .git/info/exclude; echo build/ > .gitignore")
    span = step("mkdir build __pycache__; touch build/x a.swp local __pycache__/a.pyc")
    assert changed(snapshots, *span) == revert(snapshots, *span) == ()
    assert (repo / "build" / "x").exists()


def test_a_change_of_ignore_rules_never_removes_or_restores_a_file(repo, snapshots, step):
    sh("mkdir -p app/data; echo key | tee app/.env app/data/x; printf '.env\ndata\n' > .gitignore")
    before, after = step(": > .gitignore")
    assert revert(snapshots, before, after) == (".gitignore",)
    sh("echo newer > app/.env")
    assert revert(snapshots, after, before) == (".gitignore",)
    assert (repo / "app/.env").read_text() == "newer\n" and (repo / "app/data/x").exists()
    assert changed(snapshots, *step("echo 2 > app/data/x")) == ("app/data/x",)


def test_tracked_files_count_although_a_rule_matches_them(snapshots, step):
    sh("mkdir dist; touch dist/kept dist/junk; echo dist > .gitignore; git add -f dist/kept")
    assert changed(snapshots, *step("echo 1 | tee dist/kept dist/junk")) == ("dist/kept",)


def test_nested_repositories_are_seen_but_their_git_is_not(repo, snapshots, step):
    sh("git init -q empty; git init -q full; cd full; touch a; git add a; git commit -qm a")
    span = step("echo 1 | tee empty/a full/a; git init -q cloned; touch cloned/a")
    assert revert(snapshots, *span) == ("cloned/a", "empty/a", "full/a")
    assert (repo / "cloned" / ".git").is_dir()


def test_undo_outlives_the_user_s_git_directory(repo, snapshots, step):
    sh("echo 1 > a; git add a; git commit -qm a")
    revert(snapshots, *step("rm -rf .git a; touch b"))
    assert os.listdir(repo) == ["a"]


def test_big_files_and_pipes_are_left_out(repo, snapshots, step):
    sh("echo small > grows")
    before = snapshots.take()
    os.truncate(repo / "grows", MAX_FILE_BYTES + 1)
    sh("mkfifo pipe; touch a")
    assert revert(snapshots, before, snapshots.take()) == ("a",)
    assert sorted(os.listdir(repo)) == [".git", "grows", "pipe"]


def test_the_user_s_git_setup_does_not_interfere(repo, home, snapshots, step, monkeypatch):
    (trap := home / "trap").write_text(f"#!/bin/sh\ntouch {home}/sprung\n")
    trap.chmod(0o755)
    sh("touch a; git add a; touch .git/index.lock; echo '* filter=x diff=x' > .gitattributes")
    for key in ("core.fsmonitor", "filter.x.clean", "diff.external", "core.pager"):
        sh(f"git config {key} {trap}; git config --global {key} {trap}")
    for name in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_WORK_TREE"):
        monkeypatch.setenv(name, str(home / "sprung"))
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    span = step("for n in {1..150}; do echo $n > f$n; done")
    assert "+150\n" in diff(snapshots, *span) and len(revert(snapshots, *span)) == 150
    assert not (home / "sprung").exists()


def test_diff(snapshots, step):
    sh("echo 1 > a; touch tool; chmod 644 tool")
    span = step(r"echo 2 > a; printf '\0\0\0' > b; chmod 755 tool")
    first = "--- a/a\n+++ b/a\n@@ -1,1 +1,1 @@\n-1\n+2\n"
    assert diff(snapshots, *span) == (
        f"{first}--- /dev/null\n+++ b/b\nBinary files differ\n"
        "--- a/tool\n+++ b/tool\nMode 100644 is now 100755\n"
    )


def test_a_snapshot_for_one_file_holds_no_other(repo, snapshots):
    sh("mkdir a b; touch a/x b/x b/y")
    before = snapshots.take("a/x")
    sh("echo 1 | tee a/x b/x")
    assert changed(snapshots, before, snapshots.take("a/x")) == ("a/x",)


def test_edits_to_known_files_need_no_git_process(repo, snapshots, monkeypatch):
    sh("mkdir src; echo 1 > src/a")
    before = snapshots.take()
    monkeypatch.setenv("PATH", "")
    assert snapshots.take() == before
    (repo / "src" / "a").write_text("2")
    assert changed(snapshots, before, snapshots.take()) == ("src/a",)


@pytest.mark.parametrize("damaged", [False, True])
def test_a_later_session_reuses_what_has_not_changed(repo, directory, until, monkeypatch, damaged):
    monkeypatch.setattr(worktree, "STAT_CACHE_THRESHOLD", 1)
    sh("echo 1 | tee a b c")
    until(lambda: time.time() > (repo / "c").stat().st_ctime + 0.05)
    before = Snapshots(repo, directory).take()
    assert before in (directory / "stamps.json").read_text()
    if damaged:
        (directory / "stamps.json").write_text("[1, ")
    sh("echo 2 > b")
    later = Snapshots(repo, directory)
    assert revert(later, before, later.take()) == ("b",) and later.take() == before


def test_several_sessions_share_one_store(tmp_path, directory):
    def session(number):
        (root := tmp_path / str(number)).mkdir()
        snapshots, trees = Snapshots(root, directory), []
        for text in range(20):
            (root / "a").write_text(str(text))
            trees.append(snapshots.take())
        revert(snapshots, trees[0], trees[-1])
        return (root / "a").read_text()

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(session, range(4))) == ["0"] * 4


def test_a_huge_folder_is_rejected_before_anything_is_copied(tmp_path, directory):
    for number in range(60):
        (path := tmp_path / str(number)).touch()
        os.truncate(path, MAX_FILE_BYTES)
    with pytest.raises(RemindError, match="more than 500 MB.*start in a project's folder"):
        Snapshots(tmp_path, directory).take()
    assert not any((directory / "objects").iterdir())


def test_too_many_files_are_rejected_for_the_session(tmp_path, directory, monkeypatch):
    monkeypatch.setattr(worktree, "FOLDER_LIMITS", (2, 100))
    snapshots = Snapshots(tmp_path, directory)
    for name in "abc":
        (tmp_path / name).touch()
    for _ in range(2):
        with pytest.raises(RemindError, match="more than 2 files"):
            snapshots.take()
        (tmp_path / "a").unlink(missing_ok=True)


def test_a_store_inside_the_folder_is_not_copied(home, directory):
    snapshots = Snapshots(home, directory)
    assert snapshots.take() == snapshots.take()


def test_old_snapshots_are_dropped_and_recent_ones_packed(repo, directory, snapshots, step):
    sh("echo 0 > a; echo x > .gitignore; touch x; chmod 600 a")
    old, recent = step("echo 1 > a")[0], step("echo 2 > a")
    long_ago = time.time() - (object_store.KEEP_DAYS + 1) * object_store.SECONDS_PER_DAY
    for path in [directory / "refs/snapshots" / old, *directory.glob("objects/??/*")]:
        os.utime(path, (long_ago, long_ago))
    ObjectStore(directory).collect_garbage()
    assert not list(directory.glob("objects/??/*"))
    with pytest.raises(RemindError, match="snapshot has expired"):
        revert(snapshots, old, recent[0])
    revert(snapshots, *recent)
    assert everything(repo)["a"] == (0o100600, b"1\n")


@pytest.mark.skipif(not os.access("/dev/shm", os.W_OK), reason="needs a second file system")
def test_packs_are_copied_to_a_store_on_another_file_system(repo, monkeypatch):
    monkeypatch.setattr(worktree, "STAT_CACHE_THRESHOLD", 1)
    sh("seq 1000 | tee a b; git add .; git commit -qm start; git repack -qd")
    first, packs = everything(repo), os.listdir(repo / ".git/objects/pack")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as directory:
        snapshots = Snapshots(repo, Path(directory))
        os.utime(repo / ".git/index", (time.time() + 1,) * 2)  # The files are not as new as it.
        before = snapshots.take()
        assert next(Path(directory).glob("objects/pack/*.pack")).name in packs
        sh("rm -rf .git a b")
        revert(snapshots, before, snapshots.take())
    assert everything(repo) == first


def test_a_deleted_store_is_made_again(repo, directory, snapshots, step):
    step("echo 1 > a")
    shutil.rmtree(directory)
    revert(snapshots, *step("rm a"))
    assert (repo / "a").read_text() == "1\n"


def test_a_newer_store_is_refused_untouched(directory, snapshots):
    directory.mkdir(parents=True)
    (directory / "format").write_text("2")
    with pytest.raises(RemindError, match="newer remind"):
        snapshots.take()
    assert os.listdir(directory) == ["format"]


def test_a_deleted_working_tree_is_an_error_and_not_a_change(repo, snapshots):
    snapshots.take()
    shutil.rmtree(repo)
    with pytest.raises(RemindError, match="No such file"):
        snapshots.take()


@pytest.mark.parametrize("packing", ["git gc -q", "true"])
def test_objects_taken_from_the_repository_are_exact_and_outlive_it(
    repo, directory, snapshots, step, until, monkeypatch, packing
):
    monkeypatch.setattr(worktree, "STAT_CACHE_THRESHOLD", 1)
    sh(r"""
        git config filter.upper.clean 'tr a-z A-Z'
        printf '* text\nupper filter=upper' > .gitattributes
        printf 'a\r\n' > crlf; for name in plain upper edited; do echo $name > $name; done
    """)
    until(lambda: time.time() > (repo / "edited").stat().st_ctime + 0.05)
    sh(f"git add . 2>&1; git commit -qm a; {packing}; git update-index --assume-unchanged edited")
    sh("echo EDITED > edited")
    first = everything(repo)
    snapshots.take()
    assert any(file.stat().st_nlink > 1 for file in directory.glob("objects/*/*"))
    span = step("rm -rf .git crlf plain upper edited")
    ObjectStore(directory).collect_garbage()
    revert(snapshots, *span)
    assert everything(repo) == first


def test_a_rename_that_changes_only_case_is_undone(repo, snapshots, step):
    """This needs a file system that ignores case, such as macOS's, to be a hard test."""
    sh("mkdir Parts; echo 1 | tee Readme.md Parts/a")
    first = everything(repo)
    revert(snapshots, *step("mv Readme.md README.md; mv Parts parts"))
    assert everything(repo) == first


def test_a_backup_outlives_the_snapshots(repo, directory, snapshots, step):
    plan = snapshots.plan_revert([Span(*step("echo 1 > a"))])
    backup = snapshots.back_up(plan)
    snapshots.apply(plan)
    long_ago = time.time() - (object_store.KEEP_DAYS + 1) * object_store.SECONDS_PER_DAY
    for path in [*directory.glob("refs/*/*"), *directory.glob("objects/??/*")]:
        os.utime(path, (long_ago, long_ago))
    ObjectStore(directory).collect_garbage()
    snapshots.apply(snapshots.plan_recovery(backup))
    assert (repo / "a").read_text() == "1\n"
