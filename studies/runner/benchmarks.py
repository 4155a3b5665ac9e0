"""The methods that measure. Each prints a row of its table in docs/figures.md."""

import json
import os
import re
import resource
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from .findings import Options, complain, corpora, has_said, ops_until_found
from .project import BUILDS, TARGET, Project, environment, output, tool
from .table import ROOT, Study, Table

RELEASE = "b0cf3aa0261ef958e06c98c9c187995daff695f7"
# In seconds: how long a verdict is waited for, and a night.
PATIENCE = 150
NIGHT = 120
EXECUTIONS = 50_000


def program(study: Study, options: Options) -> bool:
    project = Project(study, "bad")
    release = ["--release"] if study.release else []
    command = ["cargo", "run", "--quiet", *release, f"--manifest-path={project.folder}/Cargo.toml", "--", *options.arguments]
    return subprocess.run(command, env=environment({})).returncode == 0


def hidden(study: Study, options: Options) -> bool:
    """With 30 seconds, and with the usual time. A seed counts if its saved case passes on the fixed version."""
    bad, fixed = Project(study, "bad"), Project(study, "fixed")
    sides: list[list[int]] = [[], []]
    holds = True
    for found, settings in zip(sides, [{"time": "30s"}, {}]):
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
    median = f"{statistics.median_high(sides[0]):,}" if sides[0] else "–"
    cells = [study.crate, f"{study.bad} → {study.fixed}", study.symptom, *(str(len(found)) for found in sides), median]
    print(f"| {' | '.join(cells)} |")
    return holds


def verdict(study: Study, options: Options) -> bool:
    """A default run, once it is built: against the earlier of two versions, or else a survey."""
    holds = True
    for root in [ROOT, *([release()] if "--beside" in options.arguments else [])]:
        against = ["--against=HEAD"] if study.bad and study.fixed else []
        if against:
            commit(Project(study, "bad", harness=root, name="both"))
        project = Project(study, "fixed", harness=root, name="both")
        command = [tool(root), "test", "--quiet", f"--count={study.crate}", "--deps", *against, "--", "--nocapture"]
        # No test has this name, so both builds are made and nothing is run.
        output([*command, "--exact", "none"], {}, project.folder)
        for seed, corpus in corpora(options):
            lines = timed_lines(command, study.settings | {"seed": seed, "corpus": corpus}, project.folder)
            said = [next((f"{at:.0f} s" for at, line in lines if re.search(it, line)), "never") for it in study.says]
            ending = f"{lines[-1][0]:.0f} s" if lines[-1][0] < PATIENCE else f"stopped at {PATIENCE} s"
            print(f"| {study.name} | {'now' if root == ROOT else RELEASE[:7]} | {' | '.join(said)} | {ending} |")
            log = "".join(f"{at:5.1f} {line}" for at, line in lines)
            (project.folder / f"{seed}.log").write_text(log)
            holds &= root != ROOT or "never" not in said or complain(study, f"seed {seed} has not said all of {study.says}", log)
    return holds


def bundled(study: Study, options: Options) -> bool:
    """`cargo run`, and then each wasteful candidate, all with an empty corpus. Arguments choose among them."""
    subprocess.run(["cargo", "build", "--quiet"], cwd=ROOT, env=environment({}, TARGET), check=True)
    cli = str(TARGET / "debug/twincheck")
    suites = json.loads(output([cli, "list", "--format=json"], {})[1])["suites"]
    runs = {"all": []} | {name: [suite["name"], f"--candidate={name}"] for suite in suites for name in suite["by_name_only"]}
    holds = True
    for name in options.arguments or runs:
        for seed, corpus in corpora(options):
            if name == "all":
                shutil.copytree(ROOT / "corpus", corpus, dirs_exist_ok=True)
            lines = timed_lines([cli, "run", *runs[name]], {"seed": seed, "corpus": corpus}, ROOT)
            found = next((f"{at:.1f} s" for at, line in lines if re.search(study.says[0], line)), "nothing")
            print(f"| {name} | {found} | {lines[-1][0]:.0f} s |")
            log = "".join(line for _, line in lines)
            is_right = log.count(": pass.") == len(suites) if name == "all" else found != "nothing"
            holds &= is_right or complain(study, f"seed {seed} has misjudged {name}", log)
    return holds


def build(study: Study, _: Options) -> bool:
    """The CPU that each version's README takes a new crate, from `cargo add` to its first finding."""
    holds = True
    for root in (release(), ROOT):
        readme = (root / "README.md").read_text()
        commands = re.findall(r"(?m)^cargo (?:add|install) [^#]*", readme.replace("../twincheck", shlex.quote(str(root))))
        with tempfile.TemporaryDirectory() as scratch:
            crate = Path(scratch) / "index"
            subprocess.run(["cargo", "new", "--quiet", "--lib", crate], check=True)
            (crate / "tests").mkdir()
            (crate / "tests/twin.rs").write_text(readme.split("```rust\n")[1].partition("```")[0])
            own = {"CARGO_INSTALL_ROOT": scratch, "PATH": f"{scratch}/bin{os.pathsep}{os.environ['PATH']}"}
            times = []
            for command in [*commands, "cargo twincheck test --no-run", "cargo twincheck test"]:
                variables = environment({"seed": 1, "first": 1}, Path(scratch) / command.split()[1]) | own
                before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
                done = subprocess.run(shlex.split(command), cwd=crate, env=variables, capture_output=True, text=True)
                times.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
            holds &= has_said(study, 1, study.says, done.stdout + done.stderr)
            print(f"| {'now' if root == ROOT else RELEASE[:7]} | {' | '.join(f'{it:.0f} s' for it in [*times[1:], sum(times)])} |")
    return holds


def commit(project: Project) -> None:
    git = ["git", "-c", "user.name=study", "-c", "user.email=study@example.com", "-c", "commit.gpgsign=false"]
    for command in (["cargo", "fetch", "--quiet"], [*git, "init", "--quiet"], [*git, "add", "Cargo.toml", "Cargo.lock"], [*git, "commit", "--allow-empty", "-m", "base"]):
        subprocess.run(command, cwd=project.folder, check=True, stdout=subprocess.DEVNULL)


def timed_lines(command: list[str], settings: Table, folder: Path) -> list[tuple[float, str]]:
    """Each line of its output with the seconds at which it came, and last an empty one for its end."""
    start = time.monotonic()
    with subprocess.Popen(
        ["timeout", str(PATIENCE), *command], cwd=folder, env=environment(settings), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    ) as process:
        lines = [(time.monotonic() - start, line) for line in process.stdout or []]
    return [*lines, (time.monotonic() - start, "")]


def night(study: Study, options: Options) -> bool:
    """The kinds of op that show a finding after the same time of each. All three are optimized builds."""
    project = Project(study, "bad")
    fuzz = project.folder / "fuzz"
    shutil.copytree(ROOT / "fuzz", fuzz, dirs_exist_ok=True, ignore=shutil.ignore_patterns("target", "corpus", "artifacts", "logs"))
    (fuzz / "Cargo.toml").write_text((ROOT / "fuzz/Cargo.toml").read_text().replace('path = "..', f'path = "{ROOT}'))
    cli = ["cargo", "run", "--quiet", "--release", "--"]
    output([*cli, "fuzz", "--time=1s", f"--corpus={fuzz}"], {}, project.folder)
    holds = True
    for seed in options.seeds:
        found = []
        for way in ("fuzz", "run", "alone"):
            for kind in ("corpus", "artifacts"):
                shutil.rmtree(fuzz / kind, ignore_errors=True)
            with tempfile.TemporaryDirectory() as corpus:
                settings: Table = {"seed": seed, "corpus": corpus}
                if way == "alone":
                    log = fuzzed_alone(study, project, settings, cli)
                else:
                    log = output([*cli, way, f"--time={NIGHT}s"], settings, project.folder)[1]
            headlines = re.findall(rf"(?m)^{study.name} / .*", log)
            found.append([kind for kind in study.says if any(f"`{kind}`" in line for line in headlines)])
        print(f"| {seed} | {' | '.join(', '.join(kinds) or 'none' for kinds in found)} |")
        holds &= len(found[0]) == max(map(len, found))
    return holds


def fuzzed_alone(study: Study, project: Project, settings: Table, cli: list[str]) -> str:
    """On every core, with the flags that the night run gives it. Each artifact is then shrunk, to see where it shows."""
    wrapper = f"RUSTC_WRAPPER={project.folder}/fuzz/rustc-wrapper"
    command = ["env", wrapper, "cargo", "fuzz", "run", "--sanitizer=none", "--no-trace-compares", study.name, "--"]
    flags = [f"-max_total_time={NIGHT}", "-max_len=65536", "-len_control=0"]
    with ThreadPoolExecutor() as jobs:
        for job in range(os.cpu_count() or 1):
            seed = f"-seed={100 * settings['seed'] + job}"
            jobs.submit(output, [*command, *flags, seed], settings | {"_keep_going": 1}, project.folder)
    artifacts = (project.folder / "fuzz/artifacts" / study.name).glob("crash-*")
    return "".join(output([*cli, "shrink", str(artifact)], settings, project.folder)[1] for artifact in artifacts)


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
    """The latest release and today's harness take turns, seed by seed."""
    programs = [test_program(Project(study, "bad", harness=root)) for root in (release(), ROOT)]
    times = [[until_saved(program, seed) for program in programs] for seed in options.seeds]
    then, now = (statistics.median_high(side) for side in zip(*times))
    print(f"| {study.name} | {then:.2f} s | {now:.2f} s | {now / then:.0%} |")
    return True


@cache
def release() -> Path:
    """A copy of its source."""
    copy = BUILDS / "releases" / RELEASE[:7]
    copy.mkdir(parents=True, exist_ok=True)
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    subprocess.run(["tar", "-x"], cwd=copy, input=archive, check=True)
    return copy


def test_program(project: Project) -> str:
    command = [*project.cargo("test", project.study.counts), "--no-run", "--message-format=json-render-diagnostics"]
    built = subprocess.run(command, cwd=project.folder, env=environment({}), stdout=subprocess.PIPE, check=True).stdout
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
                time.sleep(0.01)
            spent = seconds(str(test.pid))
            test.kill()
    return spent or sys.exit(f"{program} has found no scan on seed {seed}")
