import os
import shlex
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from remind.bash.strict_parser import UnsupportedSyntax, parse_strict
from remind.config.settings import SandboxSettings
from remind.core.errors import UsageError
from remind.sandbox.approval.policy import Policy, Verdict
from remind.sandbox.confinement import backends


class Judge:
    def __init__(self, policy, shell):
        self.policy, self.shell = policy, shell

    def __call__(self, command, **more):
        return self.policy.judge_command(command, **more)

    def file(self, tool, path):
        if tool == "read_file":
            return self.policy.judge_read(str(path))
        return self.policy.judge_edit(str(path), tool)


@pytest.fixture
def make(repo, open_shell):
    def make(approve="ask", confine=False, **chosen):
        shell = open_shell(confine=confine, **chosen)
        return Judge(Policy(repo, SandboxSettings(approve=approve, **chosen), shell), shell)

    return make


@pytest.fixture
def judge(make):
    return make()


def table(text):
    return [line.strip().replace("⏎", "\n") for line in text.strip().splitlines()]


READS = table(r"""
    ls -la *.py
    cd src && git log --oneline 2>&1 | head -3
    grep "a;b" f.txt
    grep -rn 'x$(y)`z`' . 2>/dev/null || true
    grep -E "^(a|b)$" f\ g.txt; echo "status: $?"
    rg -n --pretty "def \w+\(" src -g '*.py'
    find . -name '*.py' \( -type f -o -type l \) -print
    sed -n '10,20p;$p' f.txt
    sed -E 's/[a-z]+\/w/e/g' f.txt
    sed -n '/^class /,/^def /p' f.txt
    LC_ALL=C sort -u f.txt | uniq -c | sort -rn
    wc -l < f.txt⏎cat 日本語.txt # why not
    (cd src; ls) && [ -f a ] && [ ! -d "b c" ] && test -e c
    git --no-pager -C src diff HEAD~1 --stat -- a.py
    git show stash@{0} HEAD^{tree}
    git branch -a; git tag -l 'v*'; git stash list; git remote -v; git config user.name
    command -v pytest; python3 --version; printf '%s\n' a
""")

MORE_THAN_READS = table(r"""
    ls && touch m1
    ls⏎touch m2
    ls $(touch m3)
    ls > m4
    ls & touch m5
    find . -maxdepth 0 -exec touch m6 \;
    find . -execdir touch m {} +
    find . 2>/dev/null -delete
    find . "-del"'ete'
    find . -fprintf m x
    find . {-delete,}
    find *
    find . $FLAG
    ls `touch m`
    ls "$(touch m)"
    ls <(touch m)
    ls >> m
    ls &> m
    ls >| m
    ls >&m
    ls 2>m
    ls 3<>m
    > m
    cat < /dev/tcp/localhost/1
    cat <<E⏎`touch m`⏎E
    echo ${x:-`touch m`}
    echo $((x=1))
    echo $[x]
    ls⏎\touch m
    ec\⏎ho x
    ls 'unclosed
    ls &&
    ((ls))
    for f in a; do ls; done
    ls() { touch m; }
    ./ls
    l[s]
    'git log'
    PATH=. ls
    GIT_EXTERNAL_DIFF=./x git diff
    X=1
    export X=1
    env touch m
    command touch m
    sort -o m f
    sort -rom f
    sort --out=m f
    sort --compress-program=./x f
    uniq f m
    uniq f*
    xxd -r f m
    tree -o m
    date -s 2020-01-01
    rg --pre ./x y
    rg --pre=./x y
    sed -i s/a/b/ f
    sed s/a/b/ f -i
    sed -n 'w m' f
    sed 's/a/b/w m' f
    sed 's/a/touch m/e' f
    sed '1e touch m' f
    sed 's/[/]/p;/w m' f
    sed -n p -e 'w m' f
    sed -f script f
    printf -v PATH .
    printf %n PATH
    test -v 'a[$(touch m)]'
    [ -v 'a[$(touch m)]' ]
    [ a > m ]
    [[ 1 -eq 'a[$(touch m)]' ]]
    git -c core.pager=./x log
    git diff --output=m
    git log --outp m
    git grep -Otouch x
    git branch new
    git branch -D old
    git branch --list -d old
    git tag v1
    git stash
    git remote add o x
    git reflog expire --all
    git config user.name x
    git config --get --unset x.y
    python3 --version x.py
""")


def test_commands_that_only_read_run_without_approval(judge):
    assert [command for command in READS if judge(command) != Verdict(read_only=True)] == []


def test_other_commands_ask_even_if_the_read_only_program_is_allowed(make):
    judge = make(allow=("ls", "find", "sort", "sed", "rg", "git log", "git diff", "cat", "echo"))
    verdicts = {command: judge(command) for command in MORE_THAN_READS}
    assert [command for command, v in verdicts.items() if v.read_only or not v.ask] == []


@pytest.mark.parametrize("chosen", [{"approve": "all"}, {"approve": "auto", "confine": True}])
def test_read_only_does_not_depend_on_the_mode(make, chosen):
    judge = make(**chosen)
    assert all(judge(command).read_only for command in READS)
    assert not any(judge(command).read_only for command in MORE_THAN_READS)


def test_auto_runs_commands_only_while_they_are_confined(make):
    assert make(approve="auto", confine=True)("make") == Verdict()
    assert make(approve="auto", confine=False)("make").ask
    assert make(approve="ask", confine=True)("make").ask


def test_leaving_the_sandbox_always_asks(make):
    verdict = make(approve="all", allow=("ls",))("ls", outside=True)
    assert verdict == Verdict("it would run outside the sandbox")


@pytest.mark.parametrize(
    ("command", "prefixes"),
    [
        ("git add . && git commit -m 'a b' | tail -1", ("git add", "git commit")),
        ("npm test -- -u", ("npm test",)),
        ("npm run build", ("npm run build",)),
        ("CI=1 pytest -q 2>&1", ("pytest",)),
        ("uv run python -m pytest -q", ("uv run python -m pytest",)),
        ("python3 -m pip install x", ("python3 -m pip install",)),
        ("python3 'my tool.py' x", ("python3 'my tool.py'",)),
        ("./check.sh now", ("./check.sh",)),
        ("git branch new", ("git branch",)),
    ],
)
def test_always_allow_suggests_a_safe_prefix(judge, command, prefixes):
    assert judge(command).prefixes == prefixes
    judge.policy.allow(prefixes)
    assert judge(command) == Verdict()
    assert judge(f"{command}; touch m").prefixes == ("touch",)


def test_no_prefix_is_offered_that_would_allow_anything(judge):
    commands = table("""
        python3
        python3 -c x
        /usr/bin/python3.11 -c x
        bash -c x
        sudo make
        /usr/bin/env make
        xargs touch
        timeout 5 make
        gtimeout 5 make
        tsx
        mise exec -- make
        uv run bash -c x
        uv run --with x y
        npx
        git
        git -c a=b commit
        git config core.pager x
        docker run x
        rm x
        find . -delete
        make > m
        make $(x)
        make && bash
    """)
    assert [command for command in commands if judge(command).prefixes] == []


def test_a_prefix_is_whole_words(make):
    judge = make(allow=("npm test", "sed -i", ""))
    assert not judge('"npm" test x').ask and not judge("sed -i s/a/b/ f").ask
    for command in ("npm testx", "npm", "npm install test", "npm test > m", "X=1 npm test"):
        assert judge(command).ask
    with pytest.raises(UsageError, match="sandbox.allow"):
        make(allow=("it's",))


@pytest.mark.parametrize(
    ("setup", "command"),
    [
        ("ls() { touch m; }", "ls"),
        ("alias cat='touch m'", "cat f"),
        ("cd() { touch m; }", "cd ."),
        ('cp /bin/sh ls; PATH="$PWD:$PATH"', "ls"),
        ('mkdir ~/bin; cp /bin/sh ~/bin/ls; PATH="$HOME/bin:$PATH"', "ls"),
        ('mkdir bin; cp /bin/sh bin/ls; PATH=".:$PATH"', "cd bin && ls"),
        ("export GIT_EXTERNAL_DIFF=./x", "git diff"),
        ("export RIPGREP_CONFIG_PATH=x", "rg y"),
        ("git init -q nested", "cd nested && git status"),
        ("git init -q --bare bare", "git -C bare log"),
    ],
)
def test_a_read_only_program_that_may_have_been_replaced_asks(make, setup, command):
    judge = make(allow=(command,))
    assert judge(command).read_only
    assert judge.shell(setup).ok
    assert judge(command).ask and not judge(command).read_only


def test_a_virtual_environment_matters_only_if_it_holds_the_name(make, repo, monkeypatch):
    (programs := repo / ".venv" / "bin").mkdir(parents=True)
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")
    judge = make(allow=("pytest", "python3 x.py"))
    for name in ("cat", "pytest", "python3"):
        (programs / name).touch(0o755)
    assert not judge("ls; pytest; python3 x.py").ask
    assert judge("cat f").ask


@pytest.fixture
def keys(home, repo):
    (home / ".ssh").mkdir()
    (home / ".ssh" / "id").write_text("made up")
    (repo / "innocent").symlink_to(home / ".ssh" / "id")


def test_unconfined_reads_of_private_files_ask(make, keys, home):
    judge = make(hidden=("secrets",))
    commands = table(f"""
        cat ~/.ssh/id
        cat {home}/x/../.ssh/id
        cat ~/.s[s]h/*
        cat ~/.s[[:alpha:]]h/id
        cat innocent
        cat inno*
        cat < innocent
        cd ~ && cat .ssh/id
        cd; cd .ssh; ls
        grep -r x ~
        grep -R x .
        grep -if{home}/.ssh/id f
        grep --file=innocent f
        git diff --no-index /dev/null ~/.ssh/id
        cat ~/remind/keys.toml
        cat /proc/self/environ
        cat secrets/a
    """)
    verdicts = {command: judge(command) for command in commands}
    assert [command for command, v in verdicts.items() if not (v.ask and v.read_only)] == []
    assert not judge("ls ~; cat ~/.gitconfig /etc/hosts; grep -r x .; cut -d/ -f1 f").ask


def test_reading_a_private_file_asks(make, keys):
    judge = make(approve="auto", confine=True)
    for path in ("~/.ssh/id", "innocent", "~/remind/config.toml", "/proc/self/environ"):
        verdict = judge.file("read_file", path)
        assert "is private" in verdict.ask and verdict.read_only and not verdict.prefixes
    assert judge.file("read_file", "/etc/hosts") == Verdict(read_only=True)


def test_edits_are_judged_by_their_resolved_path(make, repo, home):
    (repo / "out").symlink_to(home)
    (repo / "dangling").symlink_to(home / "new")
    (repo / "hooks").symlink_to(".git/hooks")
    (repo / "settings").mkdir()
    (repo / ".remind").symlink_to("settings")
    subprocess.run(["git", "config", "core.hooksPath", ".husky"], check=True)
    judge = make(approve="auto", allow=("write_file",))
    for path in ("a.py", "new/../b.py", repo / "c.py", ".gitignore", ".github/ci.yml"):
        assert judge.file("write_file", path) == Verdict()
    for path in (
        *("../a", "../repo2/a", "out/a", "dangling", "~/a", "/opt/a", "a\0", "hooks/pre-commit"),
        *(".git/config", ".GIT/config", "sub/.git", ".remind/config.toml", "settings/config.toml"),
        *(".husky/pre-commit", ".mcp.json"),
    ):
        verdict = judge.file("write_file", path)
        assert verdict.ask and not verdict.prefixes, path


def test_paths_start_at_the_shell_s_folder(make):
    judge = make(approve="auto")
    judge.shell("cd ..")
    assert judge.file("edit_file", "a").ask and not judge.file("edit_file", "repo/a").ask


@pytest.mark.skipif(not backends.HAS_SEPARATE_TMP, reason="needs a private /tmp")
def test_the_private_tmp_is_writable_but_links_out_of_it_ask(make, home):
    judge = make(approve="auto", confine=True)
    judge.shell(f"ln -s {home} /tmp/out")
    assert not judge.file("write_file", "/tmp/try.py").ask
    assert judge.file("write_file", "/tmp/out/a").ask


def test_modes_for_edits_and_other_tools(judge):
    tool = "mcp__db__query"
    assert judge.file("edit_file", "a").prefixes == ("edit_file",)
    judge.policy.mode = "auto"
    assert judge.policy.judge_external(tool).prefixes == (tool,)
    judge.policy.allow([tool])
    assert judge.policy.judge_external(tool) == Verdict()
    judge.policy.mode = "all"
    assert judge.file("edit_file", "../a") == Verdict()


def test_enormous_or_hostile_commands_ask(judge):
    for command in (
        *("ls|" * 8000 + "ls", "echo " + "$(" * 5000, "(" * 3000 + "ls" + " )" * 3000),
        *("ls;" * 5000, "ls " + "a" * 300_000, "echo {\U000e0067", "ls \0", "ls \ud800"),
        *("cat -" + "a" * 100_000, "cat " + "a/" * 50_000, "cd a;" * 100, "cat /*/*/*/*/*/*/*/*"),
        *("sed " + shlex.quote(" " * 100_000 + "w"), "printf " + "%" * 100_000 + "n"),
    ):
        assert judge(command).ask, command[:20]


PIECES = [
    *(
        "ls",
        "cat",
        "echo",
        "cd",
        "sed",
        "git",
        "find",
        "[",
        "]",
        "a",
        "é",
        "-x",
        "2",
        "=",
        "LANG=C",
    ),
    *(" ", " ", " ", " ", "\t", "\n", ";", "&&", "||", "|", "&", "(", ")", "{", "}", "!", "#"),
    *("'", '"', "''", '""', "\\", "$", "`", "~", "*", "/", "..", "<", ">", ">/dev/null", "2>&1"),
]
COMMANDS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@settings(max_examples=300)
@given(command=COMMANDS | st.text(max_size=30))
def test_any_text_gets_a_verdict(judge, command):
    verdict = judge(command)
    assert verdict.ask or verdict.read_only


ARGUMENTS = [*PIECES[7:], " a", " 'b c'", ' "d;e"', "\\;", "; say ", "\nsay ", "&&say"]


@settings(max_examples=400)
@given(rest=st.lists(st.sampled_from(ARGUMENTS), max_size=6).map("".join))
def test_bash_runs_only_the_commands_that_the_strict_parser_found(repo, rest):
    try:
        plain = parse_strict(f"say {rest}", "/home")
    except UnsupportedSyntax:
        return
    words = [word for call in plain.commands for word in call]
    if plain.writes or any(call[0].text != "say" for call in plain.commands):
        return
    if any(word.has_glob or word.has_variable for word in words):
        return
    spy = r"""exec 9>&1 >/dev/null; HOME=/home PATH=
        say() { local IFS=$'\1'; printf '%s\0' "${FUNCNAME}${1+$IFS}$*" >&9; }
        command_not_found_handle() { printf 'other\0' >&9; }
    """
    ran = subprocess.run(["bash", "-c", f"{spy}say {rest}"], capture_output=True, text=True)
    expected = {"\1".join(word.text for word in call) for call in plain.commands}
    assert set(ran.stdout.split("\0")[:-1]) <= expected
    assert os.listdir(repo) == [".git"]
