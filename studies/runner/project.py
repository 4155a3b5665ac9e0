"""Makes a crate of a study and a version, in cargo's target folder, and runs cargo on it."""

import json
import os
import subprocess
from functools import cache
from pathlib import Path

from .table import ROOT, Study, Table, Version

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", CACHE / "twincheck/target")).resolve()
# Not the workspace's own folder, since the profile differs.
BUILDS = TARGET / "studies"
# The studies run many seeds. A verdict is timed as a user would get it, without this.
QUICK: Table = {"twincheck": {"opt-level": 1}, "ron": {"opt-level": 2}}
# As in the workspace, whose checks of their dependencies they then share.
CHECKED: Table = {"*": {"debug": False}}
PROGRAMS = ("program", "table", "confirm", "night")


def inline(value: object) -> str:
    """As TOML, which takes the strings, numbers and lists of JSON."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{json.dumps(key)} = {inline(item)}" for key, item in value.items()) + " }"
    return json.dumps(value)


def environment(settings: Table, target: Path = BUILDS) -> dict[str, str]:
    # With `CI` set, a test prints its case instead of saving it.
    inherited = {name: value for name, value in os.environ.items() if name != "CI" and not name.startswith("TWINCHECK_")}
    own = {f"TWINCHECK_{name.upper()}": str(value) for name, value in settings.items()}
    return inherited | own | {"CARGO_TARGET_DIR": str(target)}


def output(command: list[str], settings: Table, folder: Path = ROOT) -> tuple[bool, str]:
    """Whether it succeeds, and all that it prints."""
    done = subprocess.run(
        command, cwd=folder, env=environment(settings), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    )
    return done.returncode == 0, done.stdout


@cache
def tool(harness: Path = ROOT) -> str:
    target = TARGET if harness == ROOT else BUILDS / "releases/target"
    # In a release, the tool may be a program of the library.
    package = "cargo-twincheck" if (harness / "cargo-twincheck").exists() else "twincheck"
    command = ["cargo", "build", "--quiet", *([] if harness == ROOT else ["-p", package]), "--bin", "cargo-twincheck"]
    subprocess.run(command, cwd=harness, env=environment({}, target), check=True)
    return str(target / "debug/cargo-twincheck")


class Project:
    """It stays where it is, so that a second run builds nothing."""

    def __init__(self, study: Study, version: Version, source: Path | None = None, only_checked: bool = False, harness: Path = ROOT, name: str = "") -> None:
        self.study = study
        self.harness = harness
        self.name = f"{study.method}-{study.name}-{name or version}{'-exported' if source else ''}{'' if harness == ROOT else '-released'}"
        self.folder = BUILDS / ("checked" if only_checked else "crates") / self.name
        self.is_a_program = study.method in PROGRAMS and not study.has_tests
        profile = CHECKED if only_checked else ({} if study.method in ("confirm", "verdict") else QUICK) | study.profile
        manifest = self.manifest(version, source or study.file(version), profile)

        # With the workspace's versions, the studies share one build of the harness.
        lock = (ROOT / "Cargo.lock").read_text()
        written = self.folder / "written"
        if not written.exists() or written.read_text() != manifest + lock:
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / "Cargo.toml").write_text(manifest)
            (self.folder / "Cargo.lock").write_text(lock)
            written.write_text(manifest + lock)

    def manifest(self, version: Version, source: Path, profile: Table) -> str:
        study = self.study
        needs = study.dependencies(version)
        if study.method != "confirm":
            needs["twincheck"] = {"path": str(self.harness), "features": study.features}
        if study.uses_suites:
            needs |= {f"twincheck-{crate}": {"path": str(ROOT / crate)} for crate in ("reference", "suites")}
        lines = [
            f"package = {inline({'name': self.name, 'edition': '2024'})}",
            f"{'bin' if self.is_a_program else 'test'} = [{inline({'name': self.name, 'path': str(source)})}]",
            "workspace = {}",
            f"profile.dev = {inline({'debug': 'line-tables-only', 'package': profile})}",
            "[dependencies]",
            *(f"{name} = {inline(entry)}" for name, entry in needs.items()),
        ]
        return "\n".join(lines) + "\n"

    def cargo(self, verb: str, counts: bool) -> list[str]:
        return [tool(self.harness), verb, "--quiet", f"--count={self.study.crate}"] if counts else ["cargo", verb, "--quiet"]

    def call(self, command: list[str]) -> bool:
        """With its output on the terminal."""
        return subprocess.run(command, cwd=self.folder, env=environment({})).returncode == 0

    def test(self, settings: Table, *arguments: str, counts: bool | None = None) -> tuple[bool, str]:
        command = self.cargo("test", self.study.counts if counts is None else counts)
        # A suite that does not compile has found nothing.
        subprocess.run([*command, "--no-run"], cwd=self.folder, env=environment({}), check=True)
        return output([*command, *arguments], settings, self.folder)
