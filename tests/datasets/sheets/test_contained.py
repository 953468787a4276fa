import os
import sys
from functools import partial

import pytest

from datasets.sheets.contained import run_contained
from datasets.sheets.errors import SheetError

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "read",
    [
        pytest.param(os.abort, id="crash"),
        pytest.param(partial(sum, range(10**12)), id="time"),
        pytest.param(
            partial(bytearray, 2**30),
            id="memory",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="Only Linux limits memory"),
        ),
    ],
)
def test_a_reader_that_runs_away_is_a_refusal(read):
    with pytest.raises(SheetError, match="too much memory or time"):
        run_contained(read, cpu_seconds=1)
