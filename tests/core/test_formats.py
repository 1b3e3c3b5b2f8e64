from dataclasses import dataclass, field
from typing import Annotated, Literal

import pytest
from msgspec import Meta

from remind.core.errors import UsageError
from remind.core.formats import NewerFormatError, check_version, convert


@dataclass(frozen=True)
class Step:
    name: str
    kind: Literal["edit", "run"] = "run"
    tries: Annotated[int, Meta(ge=1, le=5, description="How often to try")] = 1


@dataclass(frozen=True)
class Plan:
    steps: tuple[Step, ...] = ()
    last: Step | None = None
    named: dict[str, Step] = field(default_factory=dict)


def test_valid_data_becomes_dataclasses_and_unknown_keys_are_ignored_by_default():
    assert convert({"steps": [{"name": "a"}], "new": 1}, Plan, "f") == Plan((Step("a"),))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "the data should be a table"),
        ({"steps": 1}, "steps should be a list"),
        ({"steps": [{}]}, "steps[0].name is missing"),
        ({"last": 1}, "last should be a table or null"),
        ({"last": {"name": 1}}, "last.name should be text"),
        ({"last": {"name": "", "kind": "x"}}, 'last.kind should be one of "edit", "run"'),
        ({"last": {"name": "", "tries": True}}, "last.tries should be a whole number from 1 to 5"),
        (
            {"named": {"a": {"name": "", "\x1b[2Jnom": 1}}},
            "named.a.nom is an unknown key. Use one of: name, kind, tries",
        ),
    ],
)
def test_an_error_names_the_source_and_the_field(data, message):
    with pytest.raises(UsageError) as raised:
        convert(data, Plan, "f", forbid_unknown=True)
    assert str(raised.value) == f"f: {message}"


def test_only_versions_up_to_the_supported_one_are_accepted():
    check_version(1, 2, "f")
    with pytest.raises(NewerFormatError, match="f was written by a newer remind"):
        check_version(3, 2, "f")
    for invalid in (0, "1", True, None):
        with pytest.raises(UsageError, match="version should be a whole number"):
            check_version(invalid, 2, "f")
