import pytest

from recorder.text.prose import shared_start


@pytest.mark.parametrize(
    ("one", "other", "shared"),
    [
        ("failing", "fail", "fail"),
        ("happy", "happi", "happ"),
        ("same", "same", "same"),
        ("left", "right", ""),
        ("", "word", ""),
    ],
)
def test_the_shared_start_is_the_same_in_either_order(one, other, shared):
    assert shared_start(one, other) == shared_start(other, one) == shared
