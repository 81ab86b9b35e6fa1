"""`./run trial`."""

import signal
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter, validators

from tests.trial.trial import OPERATIONS
from tests.trial.workers import reports_of

MOST_SHOWN = 12
app = App(name="./run trial", default_parameter=Parameter(negative=()), version_flags=())


@app.default
def trial(
    *,
    seed: Annotated[int | None, Parameter(validator=validators.Number(gte=0))] = None,
    seeds: str | None = None,
    operations: Annotated[int, Parameter(validator=validators.Number(gte=100))] = OPERATIONS,
    jobs: Annotated[int, Parameter(validator=validators.Number(gte=1))] = 1,
    without_order_guard: bool = False,
):
    """Show that the board comes to equal the providers, whatever fails on the way.

    Cards may differ until the audit, where no feed has yet had a way to learn of their change.

    Parameters
    ----------
    seed
        Chooses the operations and the faults. 1 by default.
    seeds
        Seeds and ranges of them, such as 1-20,35.
    operations
        How many changes people make at the providers: at least 100.
    jobs
        How many seeds run side by side.
    without_order_guard
        Let the last write win. The trial must then fail.
    """
    reports, chosen = [], _chosen(seed, seeds)
    runs = reports_of(chosen, jobs, operations=operations, guarded=not without_order_guard)
    with closing(runs):
        for report in runs:
            reports.append(report)
            _tell(report)
    for title, counts in (("Operations", "operations"), ("Faults and checks", "tally")):
        print(f"\n{title}")
        for name, count in sorted(sum((getattr(r, counts) for r in reports), Counter()).items()):
            print(f"{count:>9,}  {name}")
    passed = sum(not report.failures for report in reports)
    print(f"\n{passed} of {len(chosen)} seeds passed")
    sys.exit(passed < len(chosen))


def _chosen(seed, seeds):
    if seeds is None:
        return [1 if seed is None else seed]
    chosen = []
    for part in seeds.split(","):
        ends = [end.strip() for end in part.split("-", 1)]
        if seed is not None or not all(map(str.isdecimal, ends)) or int(ends[0]) > int(ends[-1]):
            sys.exit("give either --seed with a number, or --seeds with ranges such as 1-20,35")
        chosen += range(int(ends[0]), int(ends[-1]) + 1)
    return chosen


def _tell(report):
    wrong = ", ".join(f"{count} after {stage}" for stage, count in report.wrong.items())
    verdict = "FAILED" if report.failures else "passed"
    print(f"seed {report.seed} {verdict} in {report.seconds:.0f} s; cards that differ: {wrong}")
    for failure in report.failures[:MOST_SHOWN]:
        print(f"  {failure}")
    if report.failures:
        folder = Path(tempfile.mkdtemp(prefix=f"laneway-trial-{report.seed}-"))
        (folder / "failures.txt").write_text("\n".join(report.failures))
        for number, log in enumerate(report.logs, 1):
            (folder / f"server-{number}.log").write_text(log)
        print(f"  All {len(report.failures)} failures and the servers' logs are in {folder}")
    sys.stdout.flush()


# So that a run that is told to end stops its servers and its database.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
app()
