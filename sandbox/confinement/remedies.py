"""Say why the sandbox is unavailable on this machine, and what makes it available."""

import re
from pathlib import Path

from remind.core.files import tail
from remind.sandbox.confinement.backends import NOT_INSTALLED

# By a word in ID or ID_LIKE of /etc/os-release.
INSTALL_COMMANDS = {
    "debian": "sudo apt-get install bubblewrap",
    "fedora": "sudo dnf install bubblewrap",
    "arch": "sudo pacman -S bubblewrap",
    "suse": "sudo zypper install bubblewrap",
    "alpine": "sudo apk add bubblewrap",
}
APPARMOR_REMEDY = [
    "AppArmor restricts user namespaces, as on Ubuntu 24.04. Load its profile for bubblewrap:",
    "sudo apt-get install apparmor-profiles",
    "sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/",
    "sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict",
]
# Kernel settings that turn user namespaces off when they are 0, with a value that turns them on.
NAMESPACE_SETTINGS = {"kernel.unprivileged_userns_clone": 1, "user.max_user_namespaces": 15_000}
# The options that let a container create namespaces, by a file that marks that kind of container.
CONTAINER_OPTIONS = {
    "run/.containerenv": ("unmask=ALL", "label=disable"),
    ".dockerenv": ("seccomp=unconfined", "apparmor=unconfined", "systempaths=unconfined"),
}
WITHOUT_SANDBOX = "If all that it can reach is disposable, use --no-sandbox --approve all."


def unconfined_warning(reason: str) -> str:
    return f"The shell is not confined: {reason.rstrip('.')}. `remind doctor` gives the remedy."


def remedy(reason: str, system: Path = Path("/")) -> list[str]:
    """Return the lines of advice for a `reason` that `backends.unavailable` gave.

    `system` is the root folder of the machine to inspect.
    """
    if "sandbox-exec" in reason:
        return ["macOS cannot nest sandboxes. If remind runs inside one, start it outside."]
    restriction = _container_remedy(system) or _kernel_remedy(system)
    if reason == NOT_INSTALLED:
        return [*_install_remedy(system), *restriction]
    return restriction or [
        "bubblewrap needs unprivileged user namespaces, which most containers and chroots forbid.",
        WITHOUT_SANDBOX,
    ]


def _install_remedy(system: Path) -> list[str]:
    release = tail(system / "etc/os-release", 4096)
    names = re.findall(r"\w+", " ".join(re.findall(r"^ID(?:_LIKE)?=(.*)", release, re.M)))
    commands = [INSTALL_COMMANDS[name] for name in names if name in INSTALL_COMMANDS]
    return ["Install the bubblewrap package" + (":" if commands else "."), *commands[:1]]


def _container_remedy(system: Path) -> list[str]:
    for marker, options in CONTAINER_OPTIONS.items():
        if (system / marker).exists():
            return [
                "A container blocks bubblewrap's namespaces unless it is started with these "
                "options, which weaken its own isolation:",
                *(f"--security-opt {option}" for option in options),
                WITHOUT_SANDBOX,
            ]
    return []


def _kernel_remedy(system: Path) -> list[str]:
    for name, value in NAMESPACE_SETTINGS.items():
        if _kernel_setting(system, name) == "0":
            return [
                "User namespaces are turned off. Turn them on:",
                f"echo {name}={value} | sudo tee -a /etc/sysctl.d/60-user-namespaces.conf",
                "sudo sysctl --system",
            ]
    if _kernel_setting(system, "kernel.apparmor_restrict_unprivileged_userns") != "1":
        return []
    has_profile = (system / "etc/apparmor.d/bwrap-userns-restrict").exists()
    return [APPARMOR_REMEDY[0], APPARMOR_REMEDY[-1]] if has_profile else APPARMOR_REMEDY


def _kernel_setting(system: Path, name: str) -> str:
    try:
        return system.joinpath("proc/sys", *name.split(".")).read_text(encoding="ascii").strip()
    except OSError:
        return ""
