"""The examples in docs/, so that tests can run them as they are printed."""

import re
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def example(page, holding):
    """The one code block on a page that holds this text."""
    blocks = re.findall(r"```\w*\n(.*?)```", (CHECKOUT / "docs" / page).read_text(), re.DOTALL)
    (block,) = [block for block in blocks if holding in block]
    return block
