//! Writes the CI workflow of a workspace, and says what a machine with only its repository would lack.

use super::files::create;
use crate::base::git;
use crate::packages::{HARNESS, folder_of};
use crate::process::Result;
use crate::source::Source;
use crate::verbs::Init;
use cargo_metadata::Metadata;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub const ADD: &str = "cargo add --dev --git URL twincheck";
const WORKFLOW: &str = include_str!("workflow.yml");
const FETCH: &str = include_str!("fetch.yml");
/// The tests that `init` writes. Cargo refuses a pattern that fits none.
const BY_NAME: &str = "--test 'twin*'";
const PATH: &str = ".github/workflows/twincheck.yml";

pub fn write(metadata: &Metadata, asked: &Init) -> Result<()> {
    let workspace = metadata.workspace_root.as_std_path();
    let root = git::root(workspace).unwrap_or_else(|_| workspace.to_owned());
    let mut needs = Vec::new();
    let mut fetch = String::new();
    for (name, folder) in outside(metadata, &root) {
        if is_written_in_full(metadata, &folder) {
            needs.push(format!("`{name}` by a relative path, or from git. It will not find {}", folder.display()));
        } else if name == HARNESS {
            fetch = fetch_step(workspace, &folder, &mut needs);
        } else {
            needs.push(format!("a step that puts `{name}` in {}", relative(workspace, &folder).display()));
        }
    }
    let suites = suites(metadata, asked, &mut needs);
    let text = WORKFLOW
        .replace("<FOLDER>", &quoted(relative(&root, workspace).display()))
        .replace("<SUITES>", &suites)
        .replace("<FETCH>\n", &fetch);
    create(&root.join(PATH), &text)?;
    println!("Wrote {PATH}, for pull requests and nights. It runs the tests of `{suites}`.");
    for need in needs {
        println!("  It needs {need}.");
    }
    Ok(())
}

/// For YAML, which takes the strings of JSON.
fn quoted(text: impl ToString) -> String {
    serde_json::Value::from(text.to_string()).to_string()
}

fn relative(from: &Path, to: &Path) -> PathBuf {
    let up = from.ancestors().take_while(|folder| !to.starts_with(folder)).count();
    let down = to.iter().skip(from.iter().count() - up);
    let path: PathBuf = std::iter::repeat_n("..".as_ref(), up).chain(down).collect();
    if path.as_os_str().is_empty() { ".".into() } else { path }
}

/// The path dependencies that are not in the repository.
fn outside(metadata: &Metadata, root: &Path) -> BTreeSet<(String, PathBuf)> {
    let all = metadata.packages.iter().flat_map(|package| &package.dependencies);
    let by_path = all.filter_map(|used| Some((used.name.clone(), PathBuf::from(used.path.clone()?))));
    by_path.filter(|(_, folder)| !folder.starts_with(root)).collect()
}

fn is_written_in_full(metadata: &Metadata, folder: &Path) -> bool {
    let top = metadata.workspace_root.join("Cargo.toml");
    let manifests = metadata.packages.iter().map(|package| &package.manifest_path).chain([&top]);
    let mut texts = manifests.filter_map(|manifest| std::fs::read_to_string(manifest).ok());
    texts.any(|text| ['"', '\''].iter().any(|quote| text.contains(&format!("{quote}{}", folder.display()))))
}

/// The step that makes the same clone of twincheck as the one in `folder`.
fn fetch_step(workspace: &Path, folder: &Path, needs: &mut Vec<String>) -> String {
    let clone = git::root(folder).ok().filter(|clone| !workspace.starts_with(clone));
    let ask = |question: &[&str]| git::line(clone.as_ref()?, question).ok().filter(|answer| !answer.is_empty());
    let url = ask(&["config", "remote.origin.url"]).and_then(|origin| public_url(&origin));
    match &url {
        None => needs.push(format!("`URL` set to a repository of twincheck that CI can read. Or use `{ADD}`")),
        Some(url) if ask(&["branch", "--remotes", "--contains", "HEAD"]).is_none() => {
            needs.push(format!("the commit of {} pushed to {url}", folder.display()))
        }
        Some(url) => {
            needs.push(format!("to read {url} with no password, and a new `COMMIT` when you update twincheck"))
        }
    }
    FETCH
        .replace("<FOLDER>", &quoted(relative(workspace, clone.as_deref().unwrap_or(folder)).display()))
        .replace("<COMMIT>", &quoted(ask(&["rev-parse", "HEAD"]).unwrap_or("origin/HEAD".to_owned())))
        .replace("<URL>", &quoted(url.unwrap_or_default()))
}

/// The same repository with no user, password or key. `None` if it is on this machine.
fn public_url(origin: &str) -> Option<String> {
    let (scheme, rest) = origin.split_once("://").unwrap_or(("", origin));
    let (server, path) = rest.split_once(if scheme.is_empty() { ':' } else { '/' })?;
    let server = server.rsplit('@').next()?;
    match scheme {
        "http" | "https" | "git" => Some(format!("{scheme}://{server}/{path}")),
        "" | "ssh" if !server.contains('/') => Some(format!("https://{}/{path}", server.split(':').next()?)),
        _ => None,
    }
}

/// Cargo's flags for each test that uses twincheck.
fn suites(metadata: &Metadata, asked: &Init, needs: &mut Vec<String>) -> String {
    let mut flags = vec!["--workspace".to_owned()];
    let mut add = |flag: String| {
        if !flags.contains(&flag) {
            flags.push(flag);
        }
    };
    let mut has_suites = false;
    for package in &metadata.packages {
        for test in package.targets.iter().filter(|target| target.is_test()) {
            let read = |path: &Path| std::fs::read_to_string(path).ok();
            if test.name.starts_with("twin") {
                add(BY_NAME.to_owned());
            } else if Source::of_test(test.src_path.as_ref(), folder_of(package), &read).names.contains(HARNESS) {
                add(format!("--test {}", test.name));
            } else {
                continue;
            }
            has_suites = true;
            for feature in &test.required_features {
                let owner = if feature.contains('/') { String::new() } else { format!("{}/", package.name) };
                add(format!("--features {owner}{feature}"));
            }
        }
    }
    if !has_suites {
        add(BY_NAME.to_owned());
        needs.push("a suite: `cargo twincheck init TYPE` writes one".to_owned());
    }
    flags.extend(asked.feature_flags());
    flags.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_url_of_a_clone_has_no_secret_and_needs_no_key() {
        for origin in
            ["https://me:secret@example.com/a/b.git", "git@example.com:a/b.git", "ssh://git@example.com:22/a/b.git"]
        {
            assert_eq!(public_url(origin).as_deref(), Some("https://example.com/a/b.git"), "{origin}");
        }
        for origin in ["/home/a/b", "../a:b", "file:///a/b"] {
            assert_eq!(public_url(origin), None, "{origin}");
        }
    }
}
