"""The methods that check what a study finds. Each says whether that is what the table expects."""

import re
import shutil
import statistics
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .project import BUILDS, Project, output, tool
from .table import STUDIES, Study, Survey

# The least budget gives each kind of op one case with crashes and one with errors.
FAULTS = {"faults": "kill,power,errors", "ops": 1000}


@dataclass(frozen=True)
class Options:
    seeds: range
    surveys: bool
    # For a program.
    arguments: list[str]


def corpora(options: Options) -> Iterator[tuple[int, Path]]:
    """An empty one for each seed."""
    for seed in options.seeds:
        with tempfile.TemporaryDirectory() as corpus:
            yield seed, Path(corpus)


def complain(study: Study, why: str, log: str) -> bool:
    print(f"{study}: {why}\n{log}")
    return False


def has_said(study: Study, seed: int, patterns: list[str], log: str) -> bool:
    missing = [pattern for pattern in patterns if not re.search(pattern, log, re.MULTILINE)]
    return not missing or complain(study, f"seed {seed} has nothing like {missing}", log)


def ops_until_found(log: str) -> int | None:
    found = re.search(r"^found after ([0-9,]+)", log, re.MULTILINE)
    return int(found[1].replace(",", "")) if found else None


def field(study: Study, options: Options) -> bool:
    bad, fixed = Project(study, "bad"), Project(study, "fixed")
    found: list[tuple[int, int]] = []
    holds = True
    for seed, corpus in corpora(options):
        _, log = bad.test({"first": 1, "seed": seed, "corpus": corpus})
        if not has_said(study, seed, [*study.says, "shrunk from"], log):
            continue
        passes, replay = fixed.test({"replay": corpus})
        if not passes:
            complain(study, f"the case of seed {seed} fails on the fixed version too", replay)
            continue
        case = next(corpus.glob("*/*.ron"))
        if not found:
            print(*re.findall(r"(?ms)^[a-z_-]+ / .*?^again:.*?$", log)[:1])
            holds &= study.survey is not None or not study.exports or is_exported(study, bad, case)
        found.append((ops_until_found(log) or 0, case.read_text().partition("\n    ops:")[2].count("\n        ")))

    medians = [statistics.median_high(column) for column in zip(*found)] or ["no", "no"]
    print(f"{study}: {len(found)} of {len(options.seeds)} seeds; medians: {medians[0]} ops until found, shrunk to {medians[1]} lines")
    if study.survey and options.surveys:
        holds &= is_surveyed(study, bad, study.survey)
    return holds and 20 * len(found) >= 19 * len(options.seeds)


def is_exported(study: Study, bad: Project, case: Path) -> bool:
    """The test that `case` is exported as must fail on the bad version, and pass on the fixed one."""
    test = "\n".join(re.findall(r"(?ms)^// .*?^}$", bad.test({"export": case})[1]))
    print(test)
    source = BUILDS / "crates" / f"{study}-exported.rs"
    source.write_text(f"{study.file('bad').read_text()}\n{test}\n")
    _, on_bad = Project(study, "bad", source).test({}, "case_")
    _, on_fixed = Project(study, "fixed", source).test({}, "case_")
    tells_apart = "0 passed; 1 failed" in on_bad and "1 passed; 0 failed" in on_fixed
    return tells_apart or complain(study, "the exported test does not tell the versions apart", on_bad + on_fixed)


def is_surveyed(study: Study, bad: Project, survey: Survey) -> bool:
    _, log = bad.test({"seed": 1, "survey": 1}, counts=survey.counts)
    scans = "".join(re.findall(rf"(?ms)^`{survey.op}` is linear.*?(?=^`|\Z)", log))
    lines = [line for line in scans.splitlines() if survey.blames in line]
    print(*lines[:1])
    return bool(lines) or complain(study, f"the survey does not show `{survey.op}` as linear and blame {survey.blames}", log)


def against(study: Study, options: Options) -> bool:
    project = Project(study, "fixed")
    shown = 0
    for seed in options.seeds:
        command = [tool(), "test", "--quiet", "--against", f"{study.crate}@{study.bad}", "--", "--nocapture"]
        _, log = output(command, {"seed": seed, "first": 1}, project.folder)
        shown += has_said(study, seed, study.says, log)
    print(f"{study}, {study.fixed} against {study.bad}: {shown} of {len(options.seeds)}")
    return shown == len(options.seeds)


def faults(study: Study, options: Options) -> bool:
    """A fixed version must pass the saved cases and the same search."""
    holds = True
    for seed, corpus in corpora(options):
        settings = FAULTS | study.settings | {"seed": seed, "corpus": corpus}
        _, log = Project(study, "bad").test(settings, "--", "--nocapture")
        for line in re.findall(r"(?m)^[a-z]+(?: / [a-z]+: [a-z]+\.|: faults:) .*", log):
            print(f"{study}: {line}")
        holds &= has_said(study, seed, study.says, log)
        if study.fixed:
            passes, log = Project(study, "fixed").test(settings, "--", "--nocapture")
            holds &= passes or complain(study, f"it fails on {study.fixed} too", log)
    return holds


def table(study: Study, options: Options) -> bool:
    """Each run starts from an empty corpus. Then the newest version must pass, with its bugs marked as known."""
    project = Project(study, "bad")

    def run(seed: int, corpus: Path, *arguments: str) -> tuple[bool, str]:
        command = [*project.cargo("run", counts=True), "--", "run", *arguments]
        return output(command, {"seed": seed, "corpus": corpus}, project.folder)

    holds = True
    for names, patterns in study.runs.items():
        suite, candidate = names.split()
        for seed, corpus in corpora(options):
            holds &= has_said(study, seed, patterns, run(seed, corpus, suite, "--candidate", candidate)[1])
    for seed, corpus in corpora(options):
        shutil.copytree(STUDIES / study.name / "found", corpus, dirs_exist_ok=True)
        passes, log = run(seed, corpus, "--candidate", study.known)
        holds &= passes or complain(study, f"seed {seed} finds more than is known", log)
    return holds


def confirm(study: Study, _: Options) -> bool:
    """Tests must all fail on the bad versions, and pass on the fixed ones."""
    project = Project(study, "bad")
    if not study.has_tests:
        return project.call(project.cargo("run", counts=False))
    _, on_bad = project.test({})
    passes, on_fixed = Project(study, "fixed").test({})
    return (passes and " 0 passed;" in on_bad) or complain(study, "its tests do not tell the versions apart", on_bad + on_fixed)
