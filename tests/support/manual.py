"""The examples in the manual."""

import re

from harness import ROOT


def examples_in(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)
