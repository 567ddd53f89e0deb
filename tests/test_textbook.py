import pytest

import id3compile
from tests.support import CASES, EXAMPLES

WEATHER, FISH = EXAMPLES / "weather.csv", EXAMPLES / "fish.yaml"
FISH_TREE = {"no surfacing": {0: "no", 1: {"flippers": {0: "no", 1: "yes"}}}}


def test_weather_entropy_and_gains():
    gains = id3compile.gains(WEATHER, numeric="mean")
    assert id3compile.entropy(WEATHER) == pytest.approx(0.940, abs=5e-4)
    expected = {"outlook": 0.247, "temperature": 0.001, "humidity": 0.152, "windy": 0.048}
    assert gains == pytest.approx(expected, abs=5e-4)


def test_weather_tree_cuts_at_the_mean():
    tree = id3compile.learn(WEATHER, numeric="mean").to_dict()["outlook"]
    assert tree["overcast"] == "yes"
    assert tree["rainy"] == {"windy": {False: "yes", True: "no"}}
    (low, answer), _ = tree["sunny"]["humidity"].items()
    assert (round(float(low.removeprefix("<= ")), 2), answer) == (81.64, "yes")


def test_the_mean_itself_goes_high():
    model = id3compile.learn([[2, "a"], [4, "b"], [6, "b"]], columns=["x", "y"], numeric="mean")
    assert [model.predict({"x": x}) for x in (3.999, 4)] == ["a", "b"]


def test_bins_are_equal_intervals():
    rows = [[x, "abc"[(x > 10) + (x > 20)]] for x in (0, 5, 10, 11, 20, 21, 30)]
    model = id3compile.learn(rows, columns=["x", "y"], numeric="bins:3")
    assert model.to_dict() == {"x": {"<= 10": "a", "> 10 and <= 20": "b", "> 20": "c"}}


def test_fish():
    assert id3compile.entropy(FISH) == pytest.approx(0.971, abs=5e-4)
    assert list(id3compile.gains(FISH).values()) == pytest.approx([0.420, 0.171], abs=5e-4)
    assert id3compile.learn(FISH).to_dict() == FISH_TREE


def test_xor_is_learned_through_zero_gain():
    assert list(id3compile.gains(CASES / "xor.csv").values()) == pytest.approx([0, 0, 0])
    labels = id3compile.learn(CASES / "xor.csv").predict_table(CASES / "xor.csv")
    assert repr(labels) == "[0, 1, 1, 0, 1, 0, 0, 1]"


def test_an_imported_dict_abstains_and_has_no_probabilities():
    model = id3compile.from_dict(FISH_TREE)
    assert model.predict({"no surfacing": "1", "flippers": 1.0}) == "yes"
    assert model.predict({"no surfacing": 7}) is None
    with pytest.raises(id3compile.ModelError, match="no probabilities"):
        model.predict_proba({"no surfacing": 0})


@pytest.mark.parametrize("path", [WEATHER, EXAMPLES / "loans.csv", CASES / "blanks.csv"])
def test_dicts_round_trip(path):
    nested = id3compile.learn(path).to_dict()
    assert id3compile.from_dict(nested).to_dict() == nested
