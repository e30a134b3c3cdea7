#!/usr/bin/env python3
"""Counts the tests of all stages, and exits with 1 if one has failed: tally.py FOLDER

The folder has NAME.xml, pytest's JUnit report, for each stage with tests, and NAME.failed for each stage that
failed. A test that ran under several builds counts once, and has failed if it failed under any.
"""

import pathlib
import re
import shutil
import sys
from xml.etree import ElementTree

# A skip fails unless one of these patterns is its whole reason.
ALLOWED_SKIPS = [
    # No processor has every instruction set. The Arm kernels run under qemu-user.
    r"this processor lacks (avx\w+|neon\w*)",
    # These tests are about what happens without one.
    r"this machine has a GPU",
    # Other people's data, large nets and a second checker, none of which the repository may hold.
    r"needs \.\./shared/(third-party/(nets|training|perft/.*|suites/.*)|reference/bench|tools/check_uci\.py)",
]
if not shutil.which("micromamba"):  # .ci/run needs that to fetch it.
    ALLOWED_SKIPS.append("needs ONNX Runtime's header")


def outcome_of(case: ElementTree.Element) -> tuple[str, str]:
    """Whether it has passed, failed or been skipped, and the reason."""
    for fault in [*case.findall("failure"), *case.findall("error")]:
        return "failed", fault.get("message", "").partition("\n")[0]
    for skip in case.findall("skipped"):
        reason = skip.get("message", "")
        if any(re.fullmatch(pattern, reason) for pattern in ALLOWED_SKIPS):
            return "skipped", reason
        return "failed", f"a skip that .ci/tally.py does not allow: {reason}"
    return "passed", ""


def main(folder: pathlib.Path) -> int:
    tests: dict[str, set[str]] = {"passed": set(), "failed": set(), "skipped": set()}
    stages_with_failed_tests = set()
    for report in sorted(folder.glob("*.xml")):
        for case in ElementTree.parse(report).iter("testcase"):
            name = f"{case.get('classname')}::{case.get('name')}"
            outcome, reason = outcome_of(case)
            tests[outcome].add(name)
            if outcome == "failed":
                stages_with_failed_tests.add(report.stem)
                print(f"FAILED in {report.stem}: {name[:200]}: {reason[:200]}")
    for stage in sorted({path.stem for path in folder.glob("*.failed")} - stages_with_failed_tests):
        tests["failed"].add(stage)
        print(f"FAILED: the stage {stage}")

    failed = tests["failed"]
    passed = tests["passed"] - failed
    skipped = tests["skipped"] - passed - failed
    print(f"{len(passed)} passed, {len(failed)} failed" + (f", {len(skipped)} skipped" if skipped else ""))
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main(pathlib.Path(sys.argv[1])))
