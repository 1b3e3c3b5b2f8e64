"""The result of an edit reports a syntax error and an assumed encoding."""

import pytest

from remind.core.errors import RemindError
from remind.sandbox.files.edits import plan_edit, plan_write
from remind.sandbox.files.reading import read


def edit(path, data, old, new):
    path.write_bytes(data)
    outcome = plan_edit(path, old, new).apply()
    assert outcome.ok
    return outcome.output


@pytest.mark.parametrize(
    ("name", "text", "broken", "line"),
    [
        ("a.py", "import re\nx = 1\n", "(", 2),
        ("a.json", '{\n"x": 1}', "1,", 2),
        ("a.ipynb", '{"cells": [\n{"source": ["x = 1"]}]}', '"a"', 2),
        ("a.jsonl", '{}\n\n{"x": 1}\n', "", 3),
        ("a.toml", "[a]\nx = 1\n", "one", 2),
        ("a.yml", "a: !Ref b\nx: 1\n", "b: c", 2),
        ("a.SVG", "<a>\n<b>1</b></a>", "<c>", 2),
        ("a.sh", "ls !(a)\necho 1\n", "; fi", 2),
    ],
)
def test_an_edit_that_breaks_the_syntax_says_where(tmp_path, name, text, broken, line):
    path = tmp_path / name
    assert "Warning" not in edit(path, text.encode(), "1", "2")
    warning = edit(path, text.encode(), "1", broken).partition("\n")[2]
    assert "no longer parses" in warning and f"line {line}" in warning


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_syntax_is_checked_however_the_file_is_saved(tmp_path, encoding):
    data = '{\r\n"x": 1}'.encode(encoding)
    assert "no longer parses as JSON" in edit(tmp_path / "a.json", data, "1", "")


def test_a_dialect_that_never_parsed_gets_no_warning_but_a_new_file_does(tmp_path):
    assert "Warning" not in edit(tmp_path / "a.json", b'// A comment.\n{"x": 1}', "1", "2")
    assert "does not parse" in plan_write(tmp_path / "b.py", "def f(:\n").apply().output


def test_checking_a_script_does_not_run_it(tmp_path):
    plan_write(tmp_path / "a.sh", f"touch {tmp_path}/ran $(touch {tmp_path}/ran)\n").apply()
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("header", "encoding", "word"),
    [
        ("# -*- coding: latin-1 -*-", "latin-1", "é"),
        ("#!/usr/bin/python\n# coding=cp1251", "cp1251", "да"),
        ('<?xml version="1.0" encoding="ISO-8859-2"?>', "iso-8859-2", "ł"),
        ('<!doctype html>\n<meta charset="windows-1252">', "cp1252", "€"),
        ('@charset "koi8-r";', "koi8-r", "да"),
        ("# coding: no-such-codec", "utf-8", "é"),
        ("# coding: utf-16", "utf-8", "é"),
        ("# coding: hex", "utf-8", "é"),
    ],
)
def test_a_file_is_read_and_written_in_the_encoding_that_it_declares(
    tmp_path, header, encoding, word
):
    expected = f"{header}\nx = '{word}'\n"
    edit(tmp_path / "old", f"{header}\nx = 'X'\n".encode(), "X", word)
    plan_write(tmp_path / "new", expected).apply()
    for name in ("old", "new"):
        assert (tmp_path / name).read_bytes() == expected.encode(encoding)
        assert f"'{word}'" in read(tmp_path / name).output


def test_changing_the_declaration_converts_the_file(tmp_path):
    edit(tmp_path / "a.py", "# coding: latin-1\nx = 'é'\n".encode("latin-1"), "latin-1", "utf-8")
    assert (tmp_path / "a.py").read_text("utf-8") == "# coding: utf-8\nx = 'é'\n"


def test_a_character_that_the_declared_encoding_lacks_is_refused(tmp_path):
    with pytest.raises(RemindError, match="cannot encode 'д'"):
        edit(tmp_path / "a.py", b"# coding: latin-1\nx = 'X'\n", "X", "да")


def test_an_edit_names_the_encoding_that_it_assumed(tmp_path):
    text = "// Эта функция возвращает количество строк в файле.\nint n;\n"
    output = edit(tmp_path / "a.c", text.encode("cp1251"), "int n;", "int n; // Счётчик")
    assert "1251" in output and "Счётчик" in (tmp_path / "a.c").read_text("cp1251")
