"""`remind doctor` reports installed hooks whose program is gone, because they fail silently."""

import pytest

from remind.cli.doctor import check_installed_hooks
from remind.hosts import all_hosts


@pytest.mark.parametrize("name", all_hosts())
@pytest.mark.parametrize("flag", ["", " --user"])
def test_a_moved_program_is_reported_with_the_command_that_fixes_it(repo, tmp_path, name, flag):
    host, program = all_hosts()[name], tmp_path / 'Zoë\'s "tools"/remind-hook'
    program.parent.mkdir()
    program.touch(0o755)
    assert not list(check_installed_hooks(repo))
    host.install(host.hooks_file(None if flag else repo), [str(program), name, *flag.split()])
    assert [status for status, _ in check_installed_hooks(repo)] == ["ok"]

    program.unlink()
    [(status, message)] = check_installed_hooks(repo)
    assert status == "FAIL"
    assert message.endswith(f"{program}, which is missing. Run: remind install {name}{flag}")


def test_a_malformed_settings_file_is_not_blamed_on_remind(repo):
    (repo / ".claude").mkdir()
    (repo / ".claude/settings.local.json").write_text("{ // A comment")
    assert not list(check_installed_hooks(repo))
