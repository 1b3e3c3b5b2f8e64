"""What is particular to macOS, as far as it can be checked on any system."""

import re
import socket
import tempfile
from pathlib import Path

import pytest

from remind.config.settings import SandboxSettings
from remind.sandbox.confinement import seatbelt
from remind.sandbox.confinement.denials import explain_denial, refused_folder
from remind.sandbox.confinement.git_dirs import find_git_dirs
from remind.sandbox.confinement.listings import Listings
from remind.sandbox.confinement.rules import Confinement, real_path
from remind.sandbox.grants import Grant, Grants
from remind.sandbox.network.gateway import Gateway
from remind.sandbox.shell import processes

PATH_RULE = re.compile(r'^\((allow|deny) ([\w* -]+?) \(.*?(subpath|literal) "(.*)"\)+$', re.M)


def allows(profile, operation, path):
    """Evaluate the profile's rules about paths: the last one that matches wins."""
    path, allowed = real_path(path), False
    for verdict, operations, kind, name in PATH_RULE.findall(profile):
        applies = any(operation.startswith(each.rstrip("*")) for each in operations.split())
        if applies and (path.is_relative_to(name) if kind == "subpath" else path == Path(name)):
            allowed = verdict == "allow"
    return allowed


@pytest.fixture
def private_tmp():
    with tempfile.TemporaryDirectory(prefix="remind-", dir="/tmp") as folder:
        yield real_path(folder)


@pytest.fixture
def confine(repo, home, private_tmp):
    for folder in (".ssh", "data", "Library/Application Support/Google/Chrome"):
        (home / folder).mkdir(parents=True)

    def confine(**settings):
        state = home / "remind/state"
        return Confinement(repo, state, private_tmp, SandboxSettings(**settings), has_mounts=False)

    return confine


def test_the_profile_is_well_formed_and_denies_by_default(confine):
    profile = seatbelt.profile(confine().table, network=False)
    code = re.sub(r'"(?:[^"\\]|\\.)*"|;.*', "", profile)
    assert code.split()[:4] == ["(version", "1)", "(deny", "default)"]
    assert code.count("(") == code.count(")") and "(allow default" not in code
    assert (
        re.findall(r"\(allow (?:signal|process-info\*)(.*)", code)
        == [" (target same-sandbox))"] * 2
    )
    prefixes = re.findall(r'sysctl-name-prefix "(.*)"', profile)
    assert prefixes and not "kern.procargs2".startswith(tuple(prefixes))


def test_the_profile_has_the_same_file_access_as_linux(confine, repo, home, private_tmp):
    (repo / ".env").touch()
    rules = confine(writable=("~/data",), hidden=(".env*",))
    profile = seatbelt.profile(rules.table, network=False)
    writable = [repo / "a", repo / ".git/index", home / "data/a", private_tmp / "a"]
    read_only = [home / "a", repo.parent / "a", repo / ".git/hooks/pre-commit", "/usr/local/a"]
    chrome = home / "Library/Application Support/Google/Chrome"
    hidden = [repo / ".env", home / ".ssh/id", home / "remind/keys.toml", chrome / "Cookies"]
    for path in (*writable, *read_only, *hidden):
        assert allows(profile, "file-read-data", path) == (path not in hidden), path
        assert allows(profile, "file-write-data", path) == (path in writable), path
    assert allows(profile, "file-write-unlink", repo / "a")
    for folder in (repo / ".git", repo, repo.parent.parent):
        assert not allows(profile, "file-write-unlink", folder)


def test_shared_temporary_folders_are_writable_but_their_sockets_are_closed(confine, private_tmp):
    with tempfile.TemporaryDirectory(prefix="remind-", dir="/tmp") as other_session:
        profile = seatbelt.profile(confine().table, network=True)
    for path in ("/tmp/a", "/var/tmp/a"):
        assert allows(profile, "file-write-create", path)
        assert not allows(profile, "network-outbound", path)
    assert not allows(profile, "file-write-create", f"{other_session}/a")
    assert f'(deny file-write* (regex #"^{real_path("/tmp")}/remind-"))' in profile
    assert not allows(profile, "network-outbound", "/var/run/docker.sock")
    assert allows(profile, "network-outbound", private_tmp / "socket")


def test_a_key_folder_that_appears_later_restarts_the_sandbox(confine, home):
    rules = confine()
    assert not rules.is_stale
    (home / ".aws").mkdir()
    assert rules.is_stale


def test_a_path_in_another_case_has_the_same_access(confine, repo, home):
    rules = confine()
    assert rules.access(repo.with_name("REPO") / "a.git") == "write"
    assert rules.access(repo / ".GIT/Hooks/pre-push") == "read"
    assert rules.access(home / ".SSH/id") == "hide"


def test_a_nested_repository_is_guarded_in_any_case(repo):
    (repo / "lib/.Git/Objects").mkdir(parents=True)
    (repo / "lib/.Git/head").touch()
    assert repo / "lib/.Git" in find_git_dirs([repo], Listings())


def test_a_path_stays_text():
    profile = seatbelt.profile([(Path('/a") (allow default) ("'), "hide")], network=False)
    assert r'(deny file-read-data (subpath "/a\") (allow default) (\""))' in profile


def test_without_the_network_only_loopback_is_open_apart_from_closed_ports():
    def remote_rules(network):
        profile = seatbelt.profile([], network, closed_ports={5432})
        return re.findall(r'\((\w+) network-outbound \(remote \w+ "(.*)"', profile)

    assert remote_rules(False) == [("allow", "localhost:*"), ("deny", "localhost:5432")]
    assert remote_rules(True) == [("allow", "*:*")]


def test_the_users_server_is_closed_until_its_port_is_granted(repo, request):
    grants = Grants(repo, SandboxSettings())
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        gateway = Gateway(grants, has_namespace=False)
        request.addfinalizer(gateway.close)
        assert port in gateway.closed_ports and gateway.proxy_port not in gateway.closed_ports
        assert gateway.request_closed_ports("make test") == []
        [refusal] = gateway.request_closed_ports(f"curl localhost:{port}")
        assert "sandbox.ports" in refusal and not gateway.needs_restart
        grants.add([Grant("port", str(port))], "session")
        assert gateway.needs_restart
        restarted = Gateway(grants, has_namespace=False)
        request.addfinalizer(restarted.close)
        assert port not in restarted.closed_ports and not restarted.needs_restart


@pytest.mark.parametrize(
    ("output", "explanation"),
    [
        ("touch: {home}/a: Operation not permitted", "refused a write"),
        ("bash: .git/hooks/pre-commit: Operation not permitted", "refused a write"),
        ("touch: {home}/My Notes/a: Operation not permitted", "refused a write"),
        ("Error: EPERM: operation not permitted, mkdir '{home}/a'", "refused a write"),
        ("cat: {home}/.ssh/id: Operation not permitted", "hides"),
        ("cat: {home}/Library/Application Support/Google/Chrome: Operation not permitted", "hides"),
        ("bash: /usr/bin/sudo: Operation not permitted", "system services"),
        ("Error: connect EPERM 127.0.0.1:5432", "localhost:PORT"),
        ("bash: kill: (1) - Operation not permitted", ""),
        ("chown: file: Operation not permitted", ""),
        ("./scripts/own.sh: line 2: file: Operation not permitted", ""),
        ("PermissionError: [Errno 1] Operation not permitted", ""),
    ],
)
def test_operation_not_permitted_is_a_denial_only_where_a_rule_applies(
    confine, repo, home, output, explanation
):
    found = explain_denial("make", output.format(home=home), confine(), network=False, cwd=repo)
    assert explanation in found and bool(found) == bool(explanation)


def test_a_refused_write_asks_for_its_folder(confine, repo, home):
    output = f"touch: {home}/data/a: Operation not permitted"
    assert refused_folder("make", output, confine(), repo) == home / "data"


def test_a_process_that_psutil_fails_to_inspect_is_skipped():
    def read_environment(process):
        raise SystemError("proc_environ returned a result with an exception set")

    assert processes.find_with_descendants(read_environment) == []
