import configparser
import os
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
_parser = configparser.ConfigParser()
_parser.read(SOURCE / "config" / "larder.ini", encoding="utf-8")


def home():
    """The folder that holds data/ and var/."""
    return Path(os.environ.get("LARDER_HOME", SOURCE))


def text(section, key):
    return _parser.get(section, key)


def number(section, key):
    return _parser.getint(section, key)


def names(section, key):
    return [name.strip() for name in text(section, key).split(",")]


def folder(key):
    path = home() / text("paths", key)
    path.mkdir(parents=True, exist_ok=True)
    return path
