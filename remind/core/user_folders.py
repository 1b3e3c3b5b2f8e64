"""Locate remind's folders in the user's home. Every hook needs this, so it imports only `os`."""

import os
import sys


def config_folder() -> str:
    return _user_folder("XDG_CONFIG_HOME", "~/.config")


def data_folder() -> str:
    return _user_folder("XDG_DATA_HOME", "~/.local/share")


def _user_folder(variable: str, default: str) -> str:
    if home := os.environ.get("REMIND_HOME"):
        home = os.path.expanduser(home)
        return home if os.path.isabs(home) else os.path.join(os.getcwd(), home)
    if os.path.isabs(configured := os.environ.get(variable, "")):
        return os.path.join(configured, "remind")
    default = "~/Library/Application Support" if sys.platform == "darwin" else default
    return os.path.join(os.path.expanduser(default), "remind")
