from pathlib import Path

import pytest

from remind.sandbox.confinement.backends import NOT_INSTALLED
from remind.sandbox.confinement.remedies import APPARMOR_REMEDY, remedy

FAILS = "bwrap does not work here: bwrap: setting up uid map: Permission denied"
UBUNTU = {
    "etc/os-release": 'NAME="Ubuntu"\nID=ubuntu\nID_LIKE=debian\n',
    "proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1\n",
    "proc/sys/kernel/unprivileged_userns_clone": "1\n",
}
ROCKY = {"etc/os-release": 'ID="rocky"\nID_LIKE="rhel centos fedora"\n'}


@pytest.mark.parametrize(
    ("files", "reason", "expected", "unexpected"),
    [
        (UBUNTU, NOT_INSTALLED, ["apt-get install bubblewrap", "apparmor_parser"], "container"),
        (UBUNTU, FAILS, ["apparmor-profiles", "apparmor_parser"], "install bubblewrap"),
        (UBUNTU | {"etc/apparmor.d/bwrap-userns-restrict": ""}, FAILS, ["_parser"], "apt-get"),
        (UBUNTU | {".dockerenv": ""}, FAILS, ["seccomp=unconfined", "--no-sandbox"], "_parser"),
        ({"run/.containerenv": ""}, FAILS, ["unmask=ALL"], "seccomp"),
        ({"proc/sys/user/max_user_namespaces": "0\n"}, FAILS, ["namespaces=15000"], "AppArmor"),
        (ROCKY, NOT_INSTALLED, ["dnf install"], "namespaces"),
        ({}, NOT_INSTALLED, ["Install the bubblewrap package."], "sudo"),
        ({}, FAILS, ["user namespaces"], "sudo"),
        ({}, "sandbox-exec does not work here: sandbox_apply", ["macOS"], "bubblewrap"),
    ],
)
def test_the_remedy_fits_the_machine(tmp_path, files, reason, expected, unexpected):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    advice = "\n".join(remedy(reason, tmp_path))
    assert all(part in advice for part in expected) and unexpected not in advice


@pytest.mark.parametrize("name", ["docs/platforms.md", ".github/workflows/test.yml"])
def test_the_manual_and_the_workflow_use_the_same_apparmor_commands(name):
    text = (Path(__file__).parents[2] / name).read_text()
    assert all(command.strip() in text for command in APPARMOR_REMEDY[2:])
