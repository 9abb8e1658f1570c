import tomllib
from importlib.resources import files
from string import Formatter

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
