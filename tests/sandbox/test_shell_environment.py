import re

import pytest


def test_commands_run_as_in_ci_and_in_english(monkeypatch, open_shell):
    for name in ("LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES"):
        monkeypatch.setenv(name, "fr_FR.UTF-8")
    shell = open_shell()
    assert shell("env | grep fr_FR; echo $CI; x=é; echo ${#x}").output == "true\n1\n"


@pytest.mark.parametrize("options", ["", "-c core.editor=true"])
def test_a_rebase_continues_without_an_editor(monkeypatch, open_shell, options):
    monkeypatch.setenv("GIT_EDITOR", "sleep 600;:")
    shell = open_shell()
    shell(
        'save() { echo $1 >file; git add file; git commit -qm "$1"; }; save base; '
        "git branch topic; save main; git switch topic; save topic; git rebase main; "
        "echo both >file; git add file"
    )
    assert shell(f"git {options} rebase --continue").ok
    assert shell("git log --format=%s").output == "topic\nmain\nbase\n"


def test_the_users_git_settings_in_the_environment_still_apply(monkeypatch, open_shell):
    for name, value in {"COUNT": "1", "KEY_0": "user.name", "VALUE_0": "Env"}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    assert open_shell()("git config user.name").output == "Env\n"


def test_a_command_that_only_the_profile_defines_is_explained(open_shell, home):
    (home / ".bashrc").write_text('# absent\n[ -s ~/.tools ] && . "$HOME/.tools"\n')
    (home / ".tools").write_text("TOKEN=1\npick() { echo made-up-secret; }\n")
    shell = open_shell()
    output = shell("pick 20").output
    assert f"pick at {home}/.tools:2" in output and "made-up-secret" not in output
    assert "profile" not in shell("absent").output
    assert shell(". ~/.tools; pick").ok


def test_long_output_is_saved_whole_in_a_file_that_the_result_names(either_shell):
    output = either_shell("seq 20000; printf '1%%\\r100%%\\n'").output
    [name] = re.findall(r"the whole output is in (\S+)", output)
    assert either_shell(f"(seq 20000; echo 100%) | cmp - {name}").ok


def test_a_change_of_directory_is_reported_once(open_shell):
    shell = open_shell()
    assert shell("mkdir -p a/b; cd a/b").output == "[The shell is now in a/b.]"
    assert shell("(cd ..)").output == ""
    assert shell("cd ../..").output == "[The shell is now in the repository's top folder.]"
