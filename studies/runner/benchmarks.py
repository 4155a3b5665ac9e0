"""The methods that measure. Each prints a row of its table in docs/figures.md."""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .findings import Options, complain, corpora, ops_until_found
from .project import BUILDS, Project, environment, output, tool
from .table import ROOT, Study

FIRST_RELEASE = "8f063d9ee1950cca51ca3e7cba76353b2bf2c1e4"
EXECUTIONS = 50_000


def program(study: Study, options: Options) -> bool:
    project = Project(study, "bad")
    release = ["--release"] if study.release else []
    command = ["cargo", "run", "--quiet", *release, f"--manifest-path={project.folder}/Cargo.toml", "--", *options.arguments]
    return subprocess.run(command, env=environment({})).returncode == 0


def guidance(study: Study, options: Options) -> bool:
    """With guidance on and off. A seed counts if its saved case passes on the fixed version."""
    bad, fixed = Project(study, "bad"), Project(study, "fixed")
    sides: list[list[int]] = [[], []]
    holds = True
    for found, settings in zip(sides, [{}, {"_unguided": 1}]):
        for seed, corpus in corpora(options):
            passes, log = bad.test(settings | {"first": 1, "seed": seed, "corpus": corpus})
            if passes:
                continue
            if (ops := ops_until_found(log)) is None:
                holds = complain(study, f"seed {seed} failed with no case", log)
            elif fixed.test({"replay": corpus}, counts=False)[0]:
                found.append(ops)
            else:
                complain(study, f"the case of seed {seed} fails on the fixed version too", log)
    medians = [f"{statistics.median_high(found):,}" if found else "–" for found in sides]
    cells = [study.crate, f"{study.bad} → {study.fixed}", study.symptom, *(str(len(found)) for found in sides), *medians]
    print(f"| {' | '.join(cells)} |")
    return holds


def feedback(study: Study, options: Options) -> bool:
    """With cost as feedback, with coverage alone, and with none, which is random search."""
    os.environ["RUSTC_WRAPPER"] = str(ROOT / "fuzz/rustc-wrapper")
    for mode, settings in [("cost", {}), ("coverage", {"_feedback": "coverage"}), ("random", {"_feedback": "random"})]:
        results = []
        for seed, corpus in corpora(options):
            flags = [f"-seed={seed}", f"-runs={EXECUTIONS}", "-max_len=8192", f"-artifact_prefix={corpus}/"]
            _, log = output(["cargo", "fuzz", "run", "-s", "none", study.name, str(corpus), "--", *flags], settings)
            if not (ending := re.search(r"(?m)^(?:found by input ([0-9]+)$|Done )", log)):
                return complain(study, "the fuzzer did not run", log)
            results.append(ending[1] or "missed")
        print(f"{mode}: {' '.join(results)}")
    return True


def cpu(study: Study, options: Options) -> bool:
    """Both releases get the first one's suite, and take turns, seed by seed."""
    programs = [released_suite(study, on_todays) for on_todays in (False, True)]
    times = [[until_saved(program, seed) for program in programs] for seed in options.seeds]
    then, now = (statistics.median_high(side) for side in zip(*times))
    print(f"| {study.name} | {then:.1f} s | {now:.1f} s | {now / then:.0%} |")
    return True


def released_suite(study: Study, on_todays: bool) -> str:
    """Its test program, on today's harness or on that of the first release."""
    copy = BUILDS / "crates" / ("released-now" if on_todays else "released-then")
    copy.mkdir(parents=True, exist_ok=True)
    archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    subprocess.run(["tar", "-x"], cwd=copy, input=archive, check=True)
    manifest = copy / "tests/field" / study.name / "bad/Cargo.toml"
    if on_todays:
        # The test gets a name of its own, or cargo would take one build for the other.
        manifest.write_text(manifest.read_text().replace('"../../../.."', json.dumps(str(ROOT))).replace('_bad"', '_now"'))
    command = ["cargo", "test"]
    if study.counts:
        its_tool = [tool()] if on_todays else ["cargo", "run", "--quiet", "-p", "twincheck", "--bin", "cargo-twincheck", "--"]
        command = [*its_tool, "test", "--count", study.crate]
    command += ["--quiet", "--no-run", "--message-format=json-render-diagnostics", f"--manifest-path={manifest}"]
    built = subprocess.run(command, cwd=copy, env=environment({}), stdout=subprocess.PIPE, check=True).stdout
    return [path for line in built.splitlines() if (path := json.loads(line).get("executable"))][-1]


def seconds(process: str) -> float:
    """The CPU time of a process and of all below it."""
    try:
        ticks = Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2].split()[11:15]
        children = [child for task in Path(f"/proc/{process}/task").iterdir() for child in (task / "children").read_text().split()]
    except OSError:
        # It has ended, and its parent has the time.
        return 0
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(map(seconds, children))


def until_saved(program: str, seed: int) -> float:
    """Both releases save a case before they shrink it, and the test is ended there."""
    with tempfile.TemporaryDirectory() as corpus:
        settings = environment({"jobs": 1, "seed": seed, "corpus": corpus})
        with subprocess.Popen([program], env=settings, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as test:
            while test.poll() is None and not any(Path(corpus).glob("*/growth-*.ron")):
                time.sleep(0.02)
            spent = seconds(str(test.pid))
            test.terminate()
    return spent or sys.exit(f"{program} has found no scan on seed {seed}")
