from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from recorder.core.events import Image, Prompt, Reply
from recorder.store.known_secrets import exit_to
from recorder.viewer.session_pages import (
    MOST_EVENTS,
    PAGE_EVENTS,
    Fork,
    Item,
    blocks_of,
    page_starts,
)

MARKS = st.tuples(st.booleans(), st.sampled_from(["live", "compacted", "rewound"]))


def items(*events):
    return [Item(*each, exit_to("page"), "") for each in enumerate(events)]


@given(st.lists(MARKS, max_size=40))
def test_blocks_hold_every_item_once_and_in_order(marks):
    events = [
        (Prompt if asks else Reply)(text="a", status=status) for asks, status in marks
    ]
    shown = []
    for block in blocks_of(items(*events)):
        runs = (
            [*block.branches, block.taken] if isinstance(block, Fork) else [block.items]
        )
        shown += [item.position for run in runs for item in run]
    assert shown == list(range(len(events)))


@given(st.lists(st.tuples(MARKS, st.integers(1, 300)), max_size=8))
def test_no_page_is_empty_or_past_the_limit(runs):
    marks = [mark for mark, length in runs for _ in range(length)]
    edges = [*page_starts(marks), len(marks) or 1]
    assert all(0 < end - start <= MOST_EVENTS for start, end in pairwise(edges))


def test_a_page_does_not_part_a_rewound_branch_from_the_path_taken():
    marks = [(False, "live")] * (PAGE_EVENTS - 1)
    marks += [(True, "rewound"), (True, "live"), (True, "live")]
    assert page_starts(marks) == [0, PAGE_EVENTS + 1]


def test_a_channel_message_shows_its_words_without_the_sender():
    tag = '<channel source="plugin:telegram:telegram" chat_id="-7" user="someone">'
    [item] = items(Prompt(text=f"{tag}\nDeploy it\n</channel>", origin="channel"))
    assert (item.label, item.text) == ("telegram", "Deploy it")


def test_only_a_plain_picture_is_embedded():
    pictures = items(
        Image(media_type="image/png", data="AAAA"),
        Image(media_type="image/svg+xml", data="AAAA"),
        Image(media_type="image/png", data='"><script>'),
    )
    assert [item.text for item in pictures] == ["data:image/png;base64,AAAA", "", ""]
