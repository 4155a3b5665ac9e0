//! Makes a cargo command count, and keeps what it builds apart from every other build.

use crate::arguments::Arguments;
use crate::config::Config;
use crate::content::Content;
use crate::process::{Result, cargo};
use crate::profile::Profile;
use crate::verbs::Verb;
use crate::{archives, packages, wrapper};
use cargo_metadata::Metadata;
use std::ffi::OsString;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::process::Command;
use twincheck::__tool::AGAINST;

/// What the commands on the working tree and on its base have in common.
pub struct Builder<'a> {
    /// Of the working tree.
    pub ours: &'a Metadata,
    /// It is gone when the run ends.
    pub scratch: &'a Path,
    pub config: Config,
}

/// What tells a workspace from its other checkouts.
pub fn checkout(metadata: &Metadata) -> String {
    format!("{:x}", fnv::FnvBuildHasher::default().hash_one(&metadata.workspace_root))
}

impl Builder<'_> {
    /// Our own, in cargo's target folder.
    pub fn folder(&self) -> PathBuf {
        self.ours.target_directory.join("twincheck").into()
    }

    /// Where the finished programs of a workspace go, in place of the user's own.
    pub fn programs_of(&self, workspace: &Metadata) -> PathBuf {
        self.folder().join(format!("built-{}", checkout(workspace)))
    }

    /// Gives the working tree's programs a path that a script can know.
    pub fn mark_as_latest(&self) -> Result<()> {
        let link = self.folder().join("latest");
        let programs = self.programs_of(self.ours).file_name().unwrap_or_default().into();
        drop(std::fs::remove_file(&link));
        Content::Link(programs).create(&link).map_err(|error| format!("cannot make {}: {error}", link.display()))
    }

    /// For the working tree's workspace or the base's. It has none of cargo's own arguments yet.
    pub fn command(&self, verb: Verb, arguments: &Arguments, workspace: &Metadata) -> Result<Command> {
        let profile = Profile::read(arguments.profile(), workspace, &self.config);
        let mut command = cargo();
        command.arg(verb.name());
        self.keep_apart(&mut command, &profile, workspace);
        let is_timed = arguments.setting(&AGAINST).is_some() && arguments.is_a_comparison();
        if !is_timed || !arguments.counted.is_empty() {
            self.count(&mut command, &profile, arguments, workspace)?;
        }
        Ok(command)
    }

    fn keep_apart(&self, command: &mut Command, profile: &Profile<'_>, workspace: &Metadata) {
        // Dependencies are still built where the user's own builds find them.
        let shared = self.ours.build_directory.as_ref().unwrap_or(&self.ours.target_directory);
        command.arg("--target-dir").arg(self.programs_of(workspace));
        command.arg("--config").arg(format!("build.build-dir={}", toml::Value::from(shared.as_str())));

        // Cargo knows a package by its path within the workspace, and a change by its time, so it takes one checkout's
        // build for another's. The profile is part of both its file names and its fingerprints, and cargo does not
        // pass on a way to split debug information that rustc does not have.
        let tag = format!("split-debuginfo=\"checkout-{}\"", checkout(workspace));
        for package in &workspace.packages {
            if package.manifest_path.starts_with(&workspace.workspace_root) && package.source.is_none() {
                command.arg("--config").arg(profile.setting(package, &tag));
            }
        }
    }

    fn count(
        &self,
        command: &mut Command,
        profile: &Profile<'_>,
        arguments: &Arguments,
        workspace: &Metadata,
    ) -> Result<()> {
        let counted = packages::counted(self.ours, workspace, &arguments.counted)?;
        let mut libraries = packages::libraries(workspace, &counted);
        let counts_libraries = arguments.deps.unwrap_or(arguments.counted.is_empty());
        if !counts_libraries {
            if arguments.deps.is_none() && !libraries.is_empty() {
                eprintln!("note: with --count, the other dependencies are not counted. Add --deps to count them too");
            }
            libraries.clear();
        }
        // A dependency's checks of itself are no cost of the code that ships.
        for package in libraries.iter().filter(|package| !profile.sets(package, "debug-assertions")) {
            command.arg("--config").arg(profile.setting(package, "debug-assertions=false"));
        }
        let own = workspace.packages.iter().filter(|package| counted.contains(&package.name)).collect();
        for (packages, mark) in [(own, wrapper::MARK), (libraries, wrapper::LIBRARY_MARK)] {
            for package in packages {
                command.arg("--config").arg(profile.setting(package, &format!("codegen-units={mark}")));
            }
        }
        let named: String = arguments.counted.iter().map(|name| format!(" --count {name}")).collect();
        let deps = match (arguments.counted.is_empty(), counts_libraries) {
            (true, false) => " --no-deps",
            (false, true) => " --deps",
            _ => "",
        };
        let build = format!("{}{named}{deps}", profile.description());
        let this = std::env::current_exe().map_err(|error| error.to_string())?;
        command
            .env(wrapper::RUNTIME, archives::runtime(&self.folder(), self.scratch, &counted, &build)?)
            .env(wrapper::C_FLAGS, archives::c_flags(&self.folder(), self.scratch)?)
            .env(wrapper::RUSTC_WRAPPER, self.users_own("rustc-wrapper", wrapper::RUSTC_WRAPPER))
            .env(wrapper::RUSTDOC, self.users_own("rustdoc", wrapper::RUSTDOC))
            .env("RUSTC_WRAPPER", &this)
            .env("RUSTDOC", this);
        Ok(())
    }

    /// The program whose place this one takes. In a run that another has started, that one has kept it in `variable`.
    fn users_own(&self, key: &str, variable: &str) -> OsString {
        std::env::var_os(variable).unwrap_or_else(|| self.config.program(key))
    }
}
