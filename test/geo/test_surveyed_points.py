import pytest

from benchmarks.geolocation import INPUTS, measure


@pytest.mark.parametrize("inputs", INPUTS)
def test_the_ellipse_is_honest_and_the_error_is_no_worse_than_the_reference(shared, inputs):
    median_m, worst_m, inside, _ = measure(shared / "data/formats/geolocation/cases.csv", inputs)
    assert 0.9 <= inside <= 0.99
    if inputs.startswith("everything"):
        assert round(median_m, 1) <= 6.8
        assert round(worst_m, 1) <= 29.9
