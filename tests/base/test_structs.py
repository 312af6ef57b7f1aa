from dataclasses import field, replace

import pytest

from rulewright.base.structs import Struct


class Placed(Struct):
    line: int = field(compare=False, repr=False)


class Word(Placed):
    text: str


class Label(Word, kw_only=True):
    page: str = ""


def test_a_struct_is_compared_and_hashed_by_its_class_and_compared_fields():
    assert len({Word(1, "a"), Word(2, "a"), Word(1, "b"), Label(1, "a"), Placed(1), Placed(2)}) == 4
    assert Word(1, "a") != ("a",)


def test_a_struct_is_a_dataclass():
    assert repr(replace(Label(1, "a"), page="7")) == "Label(text='a', page='7')"
    with pytest.raises(TypeError):
        Label(1, "a", "7")
