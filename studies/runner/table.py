"""Reads studies.toml."""

import tomllib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

STUDIES = Path(__file__).resolve().parent.parent
ROOT = STUDIES.parent

Version = Literal["bad", "fixed"]
Table = dict[str, Any]


@dataclass(frozen=True)
class Survey:
    op: str
    blames: str
    counts: bool = True


@dataclass(frozen=True)
class Study:
    method: str
    name: str
    source: str = ""
    crate: str = ""
    alias: str = ""
    bad: str = ""
    fixed: str = ""
    features: list[str] = field(default_factory=list)
    needs: Table = field(default_factory=dict)
    bad_needs: Table = field(default_factory=dict)
    fixed_needs: Table = field(default_factory=dict)
    uses_suites: bool = False
    profile: Table = field(default_factory=dict)
    release: bool = False
    counts: bool = False
    settings: Table = field(default_factory=dict)
    says: list[str] = field(default_factory=list)
    survey: Survey | None = None
    exports: bool = True
    symptom: str = ""
    runs: dict[str, list[str]] = field(default_factory=dict)
    known: str = ""
    has_tests: bool = False

    def __str__(self) -> str:
        return f"{self.method}.{self.name}"

    def file(self, version: Version) -> Path:
        return STUDIES / (self.source or f"{self.method}/{self.name}.rs").format(version=version)

    def dependencies(self, version: Version) -> Table:
        number, own = (self.bad, self.bad_needs) if version == "bad" else (self.fixed, self.fixed_needs)
        pinned = {self.alias or self.crate: {"package": self.crate, "version": f"={number}"}} if number else {}
        return pinned | own | self.needs


def read() -> dict[str, Study]:
    studies: dict[str, Study] = {}
    for method, rows in tomllib.loads((STUDIES / "studies.toml").read_text()).items():
        for name, row in rows.items():
            keys = {key.replace("-", "_"): value for key, value in row.items()}
            if "survey" in keys:
                keys["survey"] = Survey(**keys["survey"])
            if crates_of := keys.pop("crates_of", None):
                others = [study for study in studies.values() if study.method == crates_of]
                for version in ("bad", "fixed"):
                    keys[f"{version}_needs"] = {key: it for study in others for key, it in study.dependencies(version).items()}
            like = studies[keys.pop("like")] if "like" in keys else Study(method, name)
            study = replace(like, **{"method": method, "name": name, "source": "", **keys})
            studies[str(study)] = study
    return studies
