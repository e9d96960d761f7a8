import pytest

from recorder.core.actions import in_common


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
    assert in_common(one, other) == in_common(other, one) == len(shared)
    assert one[: in_common(one, other)] == shared
