import tomllib
from importlib.resources import files
from string import Formatter

import pytest

from tumorboard.export.words import Words

PACKAGE = files("tumorboard")


def load(*path):
    return tomllib.loads(PACKAGE.joinpath(*path).read_text(encoding="utf-8"))


def test_both_languages_have_the_same_phrases_with_the_same_blanks():
    def blanks(language):
        phrases = load("export", "words", f"{language}.toml")["phrase"]
        return {
            key: {field.partition(".")[0] for _, field, _, _ in Formatter().parse(phrase) if field}
            for key, phrase in phrases.items()
        }

    assert blanks("zh") == blanks("en")


def test_every_place_of_the_lung_has_a_chinese_name():
    places = load("diseases", "lung", "anatomy.toml")["site"]
    assert places.keys() - load("export", "words", "zh.toml")["site"].keys() == set()


def test_every_descriptor_and_test_of_the_lung_can_be_said_in_chinese():
    tables, say = load("diseases", "lung", "staging.toml"), Words("zh")
    english = [*(descriptor["says"] for descriptor in tables["descriptor"]), *tables["settled_by"].values()]
    assert [sentence for sentence in english if say.sentence(sentence) == sentence] == []


def test_a_translation_keeps_every_blank():
    def blanks(sentence):
        return sorted(field for _, field, _, _ in Formatter().parse(sentence) if field)

    table = load("export", "words", "sentences.zh.toml")
    assert [english for english, chinese in table.items() if blanks(english) != blanks(chinese)] == []


SENTENCES = {
    "4.4 cm: over 4 cm, up to 5 cm; also stated in liver": "4.4 cm：大于4 cm，不超过5 cm；亦载于 liver",
    "a node on the other side: left station 3 (prevascular, retrotracheal), station 6 (para-aortic)": (
        "对侧淋巴结受累：左侧第3组（血管前、气管后）、第6组（主动脉旁）"
    ),
    "T1c is stated, but the findings give T2a": "病历载明T1c，但检查所见符合T2a",
    "{a}.pdf could not be read": "{a}.pdf 无法读取",
    "invades the diaphragm: but not for certain": None,
    "liver, " * 70 + "and more": None,
    "": None,
}


@pytest.mark.parametrize("english", SENTENCES, ids=lambda english: english[:30])
def test_a_sentence_is_translated_whole_or_not_at_all(english):
    assert Words("zh").sentence(english) == (SENTENCES[english] or english)
    assert Words("en").sentence(english) == english
