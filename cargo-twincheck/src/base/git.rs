//! Reads a revision out of git, with commands that change neither the working tree nor the index.

use super::tree::Tree;
use crate::content::Content;
use crate::process::Result;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Settings of the user's that would leave files out of a checkout, or let it reach past its own folder.
const PLAIN_CHECKOUT: [&str; 5] = [
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "submodule.recurse=false",
];

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder);
    command
}

/// Its standard output, or else what it says went wrong.
fn output(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| format!("cannot run git: {error}"))?;
    if output.status.success() {
        Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).trim().to_owned())
    }
}

pub fn line(folder: &Path, arguments: &[&str]) -> Result<String> {
    output(git(folder).args(arguments))
}

/// The files of `revision`, to be kept in `folder`.
pub fn tree(revision: &str, workspace: &Path, folder: &Path, scratch: &Path) -> Result<Tree> {
    let root = root(workspace).map_err(|error| {
        format!("a revision needs a git repository, and a dependency is named as CRATE@VERSION: {error}")
    })?;
    let mut tree = Tree::new(&root, folder);
    read(&mut tree, &root, &commit(&root, revision)?, scratch)?;
    Ok(tree)
}

pub fn is_ignored(root: &Path, file: &Path) -> bool {
    output(git(root).args(["check-ignore", "--"]).arg(file)).is_ok()
}

/// The top of the repository that `folder` is in, by the same way as `folder`.
pub fn root(folder: &Path) -> Result<PathBuf> {
    let within = line(folder, &["rev-parse", "--show-prefix"])?;
    Ok(folder.ancestors().nth(Path::new(&within).components().count()).unwrap_or(folder).to_owned())
}

fn commit(root: &Path, revision: &str) -> Result<String> {
    line(root, &["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")]).map_err(|_| {
        if line(root, &["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true") {
            format!(
                "this clone is shallow, and has no revision `{revision}`. Run `git fetch --unshallow`, or give the \
                 checkout step `fetch-depth: 0`"
            )
        } else {
            format!("there is no revision `{revision}`. Fetch it, or name another, such as `HEAD` or `origin/main`")
        }
    })
}

/// Adds the files of `commit` of the repository at `root`, and those of its submodules.
fn read(tree: &mut Tree, root: &Path, commit: &str, scratch: &Path) -> Result<()> {
    let failed = |error: io::Error| format!("cannot check {commit} out in {}: {error}", scratch.display());
    let place = tempfile::tempdir_in(scratch).map_err(failed)?;
    let files = place.path().join("files");
    std::fs::create_dir(&files).map_err(failed)?;
    // A real checkout, since only that runs filters such as Git LFS, by the commit's own attributes.
    let mut command = git(&files);
    command.arg("--git-dir").arg(line(root, &["rev-parse", "--absolute-git-dir"])?).arg("--work-tree=.");
    for setting in PLAIN_CHECKOUT {
        command.args(["-c", setting]);
    }
    command.args(["read-tree", "--reset", "-u", commit]).env("GIT_INDEX_FILE", place.path().join("index"));
    output(&mut command).map_err(|error| format!("git cannot check {commit} out: {error}"))?;
    add(tree, &files, root).map_err(failed)?;
    drop(place);

    let listing = line(root, &["ls-tree", "-r", "-z", "--full-tree", commit])?;
    for entry in listing.split('\0') {
        let Some((commit, path)) = entry.strip_prefix("160000 commit ").and_then(|rest| rest.split_once('\t')) else {
            continue;
        };
        let folder = root.join(path);
        // One that the working tree does without, the base can too.
        if folder.join(".git").exists() {
            read(tree, &folder, commit, scratch).map_err(|error| {
                format!("the base has the submodule {path} at {commit}. Run `git fetch` in there: {error}")
            })?;
        }
    }
    Ok(())
}

fn add(tree: &mut Tree, from: &Path, to: &Path) -> io::Result<()> {
    for entry in from.read_dir()? {
        let entry = entry?;
        let to = to.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            add(tree, &entry.path(), &to)?;
        } else {
            tree.files.insert(to, Content::read(&entry.path())?);
        }
    }
    Ok(())
}
