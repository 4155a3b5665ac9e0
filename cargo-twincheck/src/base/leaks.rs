//! Cargo builds a crate once, for all who use it. So a dependency that comes with the suites can give the base's own
//! code a feature or a version. If that is part of the change, both builds would have it, and the run is refused.

use super::audit::Audit;
use super::overlay::{has_only_suites, key_of};
use crate::arguments::Arguments;
use crate::packages::is_harness;
use crate::process::Result;
use cargo_metadata::{Dependency, DependencyKind, Metadata, Package, PackageId};
use std::collections::{BTreeMap, BTreeSet};

/// The packages of a build, with what is on in each: features, `dep:NAME` and `NAME/FEATURE`.
type Build<'a> = BTreeMap<&'a PackageId, BTreeSet<String>>;

pub fn check(audit: &Audit<'_>, arguments: &Arguments) -> Result<()> {
    let overlay = audit.overlay;
    if overlay.brought.values().all(BTreeSet::is_empty) {
        return Ok(());
    }
    let is_code = |member: &Package| !has_only_suites(member) && !overlay.new.contains(member.name.as_str());
    let is_ordinary = |_: &Package, used: &Dependency| used.kind == DependencyKind::Normal;
    let is_own = |package: &Package, used: &Dependency| !audit.is_brought(package, used);
    let our_code = resolve(audit.ours, arguments, &is_code, &is_ordinary);
    let their_code = resolve(audit.theirs, arguments, &is_code, &is_ordinary);
    let as_it_was = resolve(audit.theirs, arguments, &|_| true, &is_own);
    let as_it_is = resolve(audit.theirs, arguments, &|_| true, &|_, _| true);
    let of_harness = resolve(audit.theirs, arguments, &|_| true, &|package, used| {
        is_harness(&used.name) || !audit.theirs.workspace_members.contains(&package.id)
    });
    let refuse = |what: String| {
        Err(format!(
            "the change gives its code {what}, and so does a dependency of the suites that `{}` does not have in that \
             form. Both builds would get it, so it would not be compared. Change the suites' dependencies and the \
             code's in separate steps",
            audit.base
        ))
    };
    for package in their_code.keys().map(|id| &audit.theirs[id]) {
        let namesakes: Vec<&Package> =
            our_code.keys().map(|id| &audit.ours[id]).filter(|ours| ours.name == package.name).collect();
        let is_idle = |feature: &String| {
            overlay.idle_features.get(package.name.as_str()).is_some_and(|idle| idle.contains(feature))
        };
        let features = |build: &Build<'_>| build.get(&package.id).cloned().unwrap_or_default();
        for feature in features(&as_it_is).difference(&features(&as_it_was)) {
            let is_real = feature != "default" && package.features.contains_key(feature) && !is_idle(feature);
            if is_real && namesakes.iter().any(|ours| our_code[&ours.id].contains(feature)) {
                return refuse(format!("the feature `{feature}` of `{}`", package.name));
            }
        }
        let locked: Vec<_> = overlay.locked.iter().filter(|(name, _)| *name == *package.name).collect();
        let has_moved = !locked.is_empty() && locked.iter().all(|(_, version)| *version != package.version.to_string());
        let is_ours = package.source.is_some() && our_code.contains_key(&package.id);
        // The harness has its needs in any base, and nothing that the user can do would change them.
        if has_moved && is_ours && !of_harness.contains_key(&package.id) {
            return refuse(format!("version {} of `{}`", package.version, package.name));
        }
    }
    Ok(())
}

/// What cargo would turn on for the members that are roots, if there were only the dependencies that count.
fn resolve<'a>(
    metadata: &'a Metadata,
    arguments: &Arguments,
    is_root: &dyn Fn(&Package) -> bool,
    counts: &dyn Fn(&Package, &Dependency) -> bool,
) -> Build<'a> {
    let packages: BTreeMap<_, _> = metadata.packages.iter().map(|package| (&package.id, package)).collect();
    let nodes: BTreeMap<_, _> =
        metadata.resolve.iter().flat_map(|all| &all.nodes).map(|node| (&node.id, node)).collect();
    let roots = metadata.workspace_packages().into_iter().filter(|member| is_root(member));
    let mut open: Vec<_> = roots.map(|member| (&member.id, asked_for(member, arguments))).collect();
    let mut build = Build::new();
    while let Some((id, wanted)) = open.pop() {
        let package = packages[id];
        let is_first = !build.contains_key(id);
        let on = build.entry(id).or_default();
        if !turn_on(package, wanted, on) && !is_first {
            continue;
        }
        for used in package.dependencies.iter().filter(|used| counts(package, used)) {
            let is_linked = match used.kind {
                DependencyKind::Normal => !used.optional || on.contains(&format!("dep:{}", key_of(used))),
                DependencyKind::Development => metadata.workspace_members.contains(id),
                _ => false,
            };
            let fits = |other: &&Package| {
                *other.name == used.name && (used.req.comparators.is_empty() || used.req.matches(&other.version))
            };
            let edges = nodes.get(id).into_iter().flat_map(|node| &node.deps);
            let edges =
                edges.filter(|edge| edge.dep_kinds.iter().any(|it| it.kind == used.kind && it.target == used.target));
            let Some(other) = edges.map(|edge| packages[&edge.pkg]).find(fits).filter(|_| is_linked) else { continue };
            // The compiler runs it, with features of its own.
            if other.targets.iter().any(|target| target.is_proc_macro()) {
                continue;
            }
            let mut wanted = used.features.clone();
            if used.uses_default_features {
                wanted.push("default".to_owned());
            }
            for (key, feature) in on.iter().filter_map(|item| item.split_once('/')) {
                if key.trim_end_matches('?') == key_of(used) {
                    wanted.push(feature.to_owned());
                }
            }
            open.push((&other.id, wanted));
        }
    }
    build
}

/// Adds `wanted` and all that follows from it, and says whether any was new.
fn turn_on(package: &Package, mut wanted: Vec<String>, on: &mut BTreeSet<String>) -> bool {
    let before = on.len();
    while let Some(item) = wanted.pop() {
        if !on.insert(item.clone()) {
            continue;
        }
        wanted.extend(package.features.get(&item).into_iter().flatten().cloned());
        if let Some((key, _)) = item.split_once('/')
            && package.dependencies.iter().any(|used| used.optional && key_of(used) == key)
        {
            wanted.extend([format!("dep:{key}"), key.to_owned()]);
        }
    }
    on.len() > before
}

/// By the command line.
fn asked_for(member: &Package, arguments: &Arguments) -> Vec<String> {
    if arguments.has("--all-features") {
        return member.features.keys().cloned().collect();
    }
    let lists = arguments.values("--features").chain(arguments.values("-F"));
    let prefix = format!("{}/", member.name);
    let items = lists.flat_map(|list| list.split([',', ' ']));
    let mut wanted: Vec<String> = items.map(|item| item.strip_prefix(&prefix).unwrap_or(item).to_owned()).collect();
    if !arguments.has("--no-default-features") {
        wanted.push("default".to_owned());
    }
    wanted
}
