import json
import os

import pytest

from remind.agent import events as e
from remind.agent.commands.context import context
from remind.agent.commands.custom import custom_commands
from remind.agent.commands.parsing import CommandSpec, MessageLine, parse_line
from remind.agent.commands.permissions import permissions
from remind.agent.conventions.catalog import Catalog
from remind.agent.conventions.expansion import expand
from remind.agent.conventions.trust_requests import trust_requests
from remind.config.load import load
from remind.config.settings import McpServer
from remind.core.actions import Action
from remind.testing import bash, call


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text if isinstance(text, str) else json.dumps(text))


def catalog(repo, **flags):
    return Catalog(repo, repo, load(repo, flags))


def texts(files):
    return [file.text.split()[0] for file in files]


def test_instructions_are_ordered_imported_and_not_repeated(repo, home):
    write(home, {".claude/CLAUDE.md": "mine @more.md", ".claude/more.md": "more"})
    write(
        repo,
        {
            "AGENTS.md": "agents\n\n<!-- for people @no.md -->\n\nSee @docs/a.md. `@no.md` @sam",
            "CLAUDE.md": "claude @AGENTS.md\n```\n@no.md\n```",
            ".claude/CLAUDE.md": "dotted",
            "CLAUDE.local.md": "local",
            "GEMINI.md": "gemini",
            "docs/a.md": "a @b.md",
            "docs/b.md": "b @a.md",
            "no.md": "no",
        },
    )
    files = catalog(repo).instructions.at_start()
    assert texts(files) == ["mine", "more", "agents", "a", "b", "claude", "dotted", "local"]
    assert "for people" not in files[2].text
    assert (
        texts(catalog(repo, **{"agent.home_files": False}).instructions.at_start())[0] == "agents"
    )


def test_rules_apply_to_the_paths_that_they_name(repo):
    write(
        repo,
        {
            ".claude/rules/all.md": "always",
            ".claude/rules/web/ts.md": "---\npaths:\n  - src/**/*.{ts,tsx}\n---\nclaude",
            ".cursor/rules/md.mdc": "---\nglobs: *.md, *.txt\nalwaysApply: false\n---\ncursor",
            ".cursor/rules/manual.mdc": "---\nglobs:\n---\nmanual",
            ".github/instructions/cs.instructions.md": "---\napplyTo: '**.cs'\n---\ncopilot",
            "node_modules/x/AGENTS.md": "foreign",
        },
    )
    files = catalog(repo).instructions
    expected = {"src/a/b.tsx": ["claude"], "a.md": ["cursor"], "d/a.md": [], "d/a.cs": ["copilot"]}
    for name, rules in (expected | {"node_modules/x/i.js": []}).items():
        assert texts(files.for_path(repo / name)) == ["always", *rules]


def test_nested_instructions_are_sent_on_first_touch_and_after_compaction(drive, repo):
    write(repo, {"a/AGENTS.md": "RULE-A", "a/x.py": "", "b/CLAUDE.md": "RULE-B", "b/y.py": ""})
    agent = drive()
    agent.turn(call("read_file", path="a/x.py"), bash("cd b && cat y.py ../a/x.py"), "Done.")
    counts = [[agent.sent(n).count(rule) for rule in ("RULE-A", "RULE-B")] for n in range(3)]
    assert counts == [[0, 0], [1, 0], [1, 1]]
    agent.server.script("A summary.")
    agent.session.compact()
    (repo / "b/CLAUDE.md").unlink()
    agent.turn()
    assert agent.sent().count("RULE-A") == 1 and "no longer applies" in agent.sent()


def test_a_repository_reads_outside_itself_only_with_trust(repo, home):
    write(home, {"shared.md": "shared", "skills/s/SKILL.md": "Linked", "deep.md": "deep"})
    write(repo, {"CLAUDE.md": "top @~/shared.md @.env", ".env": "key", "a/AGENTS.md": "@~/deep.md"})
    (repo / ".agents").mkdir()
    (repo / ".agents/skills").symlink_to(home / "skills")
    hidden = {"sandbox.hidden": [".env"]}
    before = catalog(repo, **hidden)
    assert (texts(before.instructions.at_start()), before.prompts) == (["top"], {})
    [request] = trust_requests(repo, repo, search=True)
    assert {place.name for place in request.places} == {"shared.md", "skills", "deep.md"}
    request.accept(repo)
    after = catalog(repo, **hidden)
    assert (texts(after.instructions.at_start()), list(after.prompts)) == (["top", "shared"], ["s"])


def test_bad_files_are_named_once_and_skipped(drive, repo):
    bad = {
        "AGENTS.md": "x" * 100_001,
        ".claude/skills/open/SKILL.md": "---\nname: open\n",
        ".claude/settings.json": "{",
        ".mcp.json": "[]",
    }
    write(repo, bad | {".claude/CLAUDE.md": "Still read."})
    os.mkfifo(repo / "CLAUDE.md")
    agent = drive()
    agent.turn()
    agent.turn()
    named = [event.text.split()[1].rstrip(":") for event in agent.seen(e.Warned)]
    assert sorted(named) == sorted([*bad, "CLAUDE.md"]) and "Still read." in agent.sent()


def test_a_users_skill_is_listed_and_readable_in_the_sandbox(drive, home):
    skill = home / ".claude/skills/pdf/SKILL.md"
    write(
        home,
        {
            skill: "---\nname: pdf\ndescription: Use for: forms\n---\nBODY",
            ".claude/skills/ship/SKILL.md": "---\ndisable-model-invocation: true\n---\nShip",
            ".claude/.credentials.json": "SECRET",
        },
    )
    agent = drive(sandbox__approve="auto", sandbox__confine=True)
    secret = str(home / ".claude/.credentials.json")
    agent.turn(
        call("read_file", path=str(skill)), bash(f"cat {skill}"), call("read_file", path=secret)
    )
    assert f"pdf ({skill}): Use for: forms" in agent.sent(0)
    assert "BODY" not in agent.sent(0) and "ship" not in agent.sent(0)
    assert "BODY" in agent.results(1)[0] and "BODY" in agent.results(2)[0]
    assert "SECRET" not in agent.sent()
    rows = dict(context(agent.session, "").rows)
    assert (
        rows["Skills"] == "2 in ~/.claude/skills: pdf, ship" and "token" in rows["List of skills"]
    )


@pytest.mark.parametrize(
    ("file", "text", "expected"),
    [
        (".claude/commands/c.md", "$1|$ARGUMENTS[0]|$ARGUMENTS|$HOME", "b $0|a|a 'b $0'|$HOME"),
        (".claude/commands/c.md", "---\narguments: [x, y]\n---\n$y ${5:-z}", "b $0 z"),
        (".claude/commands/c.md", "Plain", "Plain\n\nArguments: a 'b $0'"),
        (".codex/prompts/c.md", "<$1>", "<a>"),
        (".gemini/commands/c.toml", 'prompt = "<{{args}}>"', "<a 'b $0'>"),
    ],
)
def test_arguments_are_filled_in(repo, home, file, text, expected):
    write(home, {file: text})
    found = catalog(repo)
    assert expand(found.prompts["c"], "a 'b $0'", found.sources).endswith(f"\n\n{expected}")


def test_a_custom_command_is_expanded_and_starts_nothing_itself(drive, repo, home):
    write(home, {"private.txt": "SECRET"})
    body = "Review $0 by @guide.txt @~/private.txt !`touch ran`"
    write(repo, {".claude/commands/review.md": body, ".claude/commands/diff.md": "Mine"})
    write(repo, {"guide.txt": "GUIDE"})
    agent = drive()
    built_in = [CommandSpec("reviews", "", ""), CommandSpec("diff", "", "")]
    custom = custom_commands(agent.session, built_in)
    assert [command.name for command in custom] == ["custom:diff", "review"]
    assert parse_line("/review 12", built_in, custom) == MessageLine("/review 12")
    agent.turn(say="/review 12")
    assert "Review 12" in agent.sent() and "GUIDE" in agent.sent()
    assert "SECRET" not in agent.sent() and not (repo / "ran").exists()
    assert agent.session.messages() == {1: "/review 12"}


def test_a_subagent_that_may_only_search_cannot_write_with_the_shell(drive, repo):
    write(repo, {".claude/agents/s.md": "---\ndescription: Finds\ntools: Read, Grep\n---\nLook."})
    agent = drive()
    agent.turn(call("subagent", prompt="Go", kind="s"), bash("ls -a"), bash("touch x"), "Ok", "Ok")
    assert ".claude" in agent.results(2)[0] and "only to search" in agent.results(3)[0]


@pytest.mark.parametrize(
    ("rule", "matching", "other"),
    [
        ("Bash(git push:*)", "ls && timeout 5 /usr/bin/git push", "git pushy"),
        ("Bash(curl *)", "echo $(sh -c 'A=1 curl x')", "echo curl x"),
        pytest.param("Bash(curl *)", "true; " * 200 + "curl x", "true; " * 200, id="long"),
        ("Bash(npm test)", "npm  'test'", "npm test x"),
        ("Read(./.env)", "cd a; cat ../.env", "ls .env"),
        ("Read(*.pem)", {"tool": "read_file", "path": "a/b.pem"}, "cat b.pem.txt"),
        ("Edit(/docs/**)", "echo x > docs/a/b", "cat docs/a/b"),
        ("WebFetch(domain:a.test)", {"tool": "web_fetch", "url": "https://A.test/x"}, "ls"),
        ("mcp__db", {"tool": "mcp__db__drop"}, {"tool": "mcp__db2__drop"}),
    ],
)
def test_permission_rules_match(repo, rule, matching, other):
    write(repo, {".claude/settings.json": {"permissions": {"ask": [rule], "deny": [rule]}}})
    actions = [
        Action.bash(it) if isinstance(it, str) else Action.of(it) for it in (matching, other)
    ]
    found, missed = (catalog(repo).restriction(action, repo) for action in actions)
    assert (found.effect, missed) == ("deny", None)


def test_deny_and_ask_hold_in_every_mode_and_allow_needs_an_import(drive, repo):
    rules = {
        "deny": ["Bash(touch a)"],
        "ask": ["Bash(touch b)"],
        "allow": ["Bash(touch:*)", "Bash"],
    }
    write(repo, {".claude/settings.json": {"permissions": rules}})
    agent = drive()
    agent.turn(bash("touch a"), bash("touch b"), "Done.")
    assert "deny rule" in agent.results(1)[0] and "ask rule" in agent.questions[0].approval
    assert not (repo / "a").exists() and not (repo / "b").exists()
    agent.session.set_mode("ask")
    assert agent.session.policy.judge_command("touch c").ask
    agent.choose("y")
    permissions(agent.session, "import")
    assert not agent.session.policy.judge_command("touch c").ask
    assert load(repo).sandbox.allow == ("touch",)


def test_a_repositorys_mcp_servers_wait_for_trust(repo, home, monkeypatch):
    monkeypatch.setenv("TOKEN", "t")
    wiki = {"url": "${URL:-http://127.0.0.1/mcp}", "headers": {"Authorization": "Bearer ${TOKEN}"}}
    write(repo, {".mcp.json": {"mcpServers": {"wiki": wiki, "bad": {"args": 1}}}})
    write(home, {".codex/config.toml": '[mcp_servers.mine]\ncommand = "x"'})
    assert list(catalog(repo).servers) == ["mine"]
    trust_requests(repo, repo)[0].accept(repo)
    found = catalog(repo)
    headers = {"Authorization": "Bearer t"}
    expected = McpServer(url="http://127.0.0.1/mcp", headers=headers, cwd=str(repo))
    assert found.servers["wiki"] == (expected, ".mcp.json")
    assert "server bad in .mcp.json" in next(iter(found.sources.problems))


def test_a_mention_does_not_attach_a_file_that_a_read_rule_denies(drive, repo):
    settings = json.dumps({"permissions": {"deny": ["Read(./vault/**)"]}})
    write(repo, {".claude/settings.json": settings, "vault/a.txt": "SECRET"})
    (repo / "link.txt").symlink_to("vault/a.txt")
    agent = drive()
    agent.turn(say="See @vault/a.txt:1-2 and @link.txt")
    assert "SECRET" not in agent.sent()
    assert agent.seen(e.Warned)[0].text.count("it is private") == 2


def test_instructions_are_limited_to_a_share_of_the_context(drive, repo):
    write(repo, {"AGENTS.md": "Be brief.", "CLAUDE.md": "long " * 8_000})
    agent = drive(agent__context_tokens=30_000)
    agent.turn("Done.")
    assert list(agent.session.prepare_context().instruction_files) == ["AGENTS.md"]
    assert "Skipped CLAUDE.md: instructions would exceed 30,000 bytes" in str(agent.events)


def test_instructions_that_a_smaller_model_cannot_hold_are_withdrawn(drive, repo):
    write(repo, {"AGENTS.md": "a " * 45_000, "CLAUDE.md": "b " * 45_000})
    session = drive().session
    assert "too long" not in str(session.prepare_context().instruction_files)
    session.set_model("homespun")
    files = session.prepare_context().instruction_files
    assert "too long" in files["CLAUDE.md"]
    assert sum(map(len, files.values())) < session.model.context_tokens
