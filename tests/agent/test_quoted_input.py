"""Small models send numbers, booleans and lists as text."""

from dataclasses import dataclass

import pytest

from remind.agent.tool import Tool
from remind.core.errors import UsageError
from remind.testing import bash, call


@dataclass
class Input:
    text: str
    items: list[int]
    flag: bool = True


class Example(Tool):
    name, input_type, run = "example", Input, None


def test_quoted_numbers_and_booleans_are_understood(drive, repo):
    (repo / "a.txt").write_text("x x\n")
    edit = call("edit_file", path="a.txt", old="x", new="y", replace_all="true")
    agent = drive()
    agent.turn([call("read_file", path="a.txt", limit="5"), edit, bash("cat a.txt", timeout="30")])
    assert agent.results()[-1] == "y y"


def test_a_quoted_list_is_parsed_and_text_stays_text():
    given = {"text": "[30]", "items": '[1, "2"]', "flag": "False"}
    assert Example().parse(given) == Input("[30]", [1, 2], False)
    with pytest.raises(UsageError, match="items should be a list"):
        Example().parse(given | {"items": "[1,"})
