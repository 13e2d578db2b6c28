import pytest
from rich.console import Console

from advisor.reports.terminal import render_advice
from advisor.service.example_advice import EXAMPLE_ADVICE


@pytest.mark.parametrize(("chance", "marked"), [(0.3, True), (0.7, False)])
def test_a_time_to_beat_the_default_is_marked_where_the_search_probably_fails(chance, marked):
    row = EXAMPLE_ADVICE.advice[0].model_copy(update={"probability_to_beat_default": chance})
    console = Console(width=200)
    with console.capture() as capture:
        console.print(render_advice(EXAMPLE_ADVICE.model_copy(update={"advice": (row,)})))
    assert ("4.0 s?" in capture.get(), "probably won't" in capture.get()) == (marked, marked)
