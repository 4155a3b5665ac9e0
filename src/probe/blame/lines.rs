//! Names the source lines behind a cost.
//!
//! A line that calls `Vec::contains` runs once, while the loop is in std. So a hot block is charged
//! to the nearest line on its stack that is in a counted crate.

use super::{Frame, Hot, Profile};
use crate::data::Blamed;
use crate::probe::crates::CratePath;
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

const OWN_LINES: usize = 5;
const LIBRARY_LINES: usize = 2;
/// Lines of one function that are this close are shown as one span.
const GAP: u32 = 3;

/// How often a line ran, and how many frames lay above it.
#[derive(Clone, Copy)]
struct Heat {
    count: f64,
    depth: usize,
}

#[derive(Clone, Copy)]
enum Ranking {
    /// Of lines that all grow, that is the loop, and the rest is what it calls.
    Outermost,
    Hottest,
}

/// A block is blamed if it ran at least this share as often as the hottest.
const SHARE_OF_HOTTEST: f64 = 1.0 / 8.0;
/// A block grows if a fourfold size makes it run this many times as often. A square root does, and a logarithm does not.
const GROWS: f64 = 1.75;
/// An outer loop may grow far less than the one inside it, but a search of a tree grows by less than this.
const TREE_GROWTH: f64 = 64.0;

/// Tells the lines of the code under test from those of its libraries.
pub(super) struct Owner {
    /// The one crate that is asked about.
    within: Option<CratePath>,
    counted: Vec<CratePath>,
}

impl Owner {
    pub fn new(within: Option<CratePath>) -> Owner {
        Owner { within, counted: CratePath::counted() }
    }

    pub fn owns(&self, frame: &Frame) -> bool {
        match &self.within {
            _ if frame.line == 0 || is_std(&frame.file) || is_harness(frame) => false,
            Some(path) => path.owns(frame),
            // A dependency's generic code is compiled into its caller, and so counted without being asked for.
            None if is_downloaded(&frame.file) => self.counted.iter().any(|path| path.owns(frame)),
            // The stack of a task that runs no counted code ends in the C library.
            None => frame.file.extension().is_some_and(|extension| extension == "rs"),
        }
    }
}

/// The lines that ran most often. A `counter` of one crate's blocks keeps to that crate.
pub(crate) fn hottest(profile: Profile, counter: &str) -> Vec<Blamed> {
    let mut hot: Vec<(f64, Hot)> = profile.into_values().map(|hot| (hot.count as f64, hot)).collect();
    let least = least_blamed(&hot);
    hot.retain(|(count, _)| *count >= least);
    lines(&hot, &Owner::new(CratePath::of_counter(counter)), Ranking::Hottest)
}

/// The lines that grew when `units` were added, with their counts for each unit.
pub(crate) fn growing(before: &Profile, after: Profile, units: usize, counter: &str) -> Vec<Blamed> {
    let growth = |(block, hot): (u64, Hot)| {
        let was = before.get(&block).map_or(0, |hot| hot.count) as f64;
        let now = hot.count as f64;
        (now >= was * GROWS).then_some((now - was, hot))
    };
    let mut hot: Vec<(f64, Hot)> = after.into_iter().filter_map(growth).collect();
    // A sample is too rough to show a line that grows far less than another.
    let is_exact = crate::probe::event::Event::behind(counter).is_none();
    let least = least_blamed(&hot).min(if is_exact { TREE_GROWTH } else { f64::MAX });
    hot.retain(|(count, _)| *count >= least);
    hot.iter_mut().for_each(|(count, _)| *count /= units as f64);
    lines(&hot, &Owner::new(CratePath::of_counter(counter)), Ranking::Outermost)
}

fn least_blamed(hot: &[(f64, Hot)]) -> f64 {
    hot.iter().map(|(count, _)| *count).fold(0.0, f64::max) * SHARE_OF_HOTTEST
}

fn lines(hot: &[(f64, Hot)], owner: &Owner, order: Ranking) -> Vec<Blamed> {
    let mut own = BTreeMap::<Frame, Heat>::new();
    let mut of_libraries = BTreeMap::<Frame, Heat>::new();
    for (count, Hot { frames, .. }) in hot {
        let charge = |lines: &mut BTreeMap<Frame, Heat>, index: usize| {
            let depth = frames.len() - index;
            let weight = lines.entry(frames[index].clone()).or_insert(Heat { count: 0.0, depth });
            *weight = Heat { count: weight.count.max(*count), depth: weight.depth.min(depth) };
        };
        if let Some(index) = frames.iter().position(|frame| owner.owns(frame)) {
            charge(&mut own, index);
        }
        if frames.first().is_some_and(|frame| frame.line > 0 && !owner.owns(frame) && !is_harness(frame)) {
            charge(&mut of_libraries, 0);
        }
    }
    let own = match order {
        Ranking::Outermost => without_the_way_in(spans(own, order).collect(), &owner.counted),
        Ranking::Hottest => spans(own, order).collect(),
    };
    own.into_iter().take(OWN_LINES).chain(spans(of_libraries, order).take(LIBRARY_LINES)).collect()
}

/// Every `await` on the way to a loop grows with it. Where the suite's own would crowd out the lines of the
/// counted crates, only the last of them stays.
fn without_the_way_in(mut lines: Vec<Blamed>, counted: &[CratePath]) -> Vec<Blamed> {
    let way_in = lines.iter().position(|line| counted.iter().any(|path| path.is_in(&line.function))).unwrap_or(0);
    lines.split_off(way_in.saturating_sub(1).min(lines.len().saturating_sub(OWN_LINES)))
}

fn spans(lines: BTreeMap<Frame, Heat>, order: Ranking) -> impl Iterator<Item = Blamed> {
    let mut spans: Vec<(usize, Blamed)> = Vec::new();
    for (Frame { file, line, function }, Heat { count, depth }) in lines {
        let file = short_path(&file);
        let function = function.replace("::{{closure}}", "");
        match spans.last_mut() {
            Some((least, span)) if (&span.file, &span.function) == (&file, &function) && line <= span.lines.1 + GAP => {
                *least = depth.min(*least);
                span.lines.1 = line;
                span.count = count.max(span.count);
            }
            _ => spans.push((depth, Blamed { file, lines: (line, line), function, count })),
        }
    }
    spans.sort_by(|(our_depth, ours), (their_depth, theirs)| {
        let depth = our_depth.cmp(their_depth);
        let count = theirs.count.total_cmp(&ours.count);
        match order {
            Ranking::Outermost => depth.then(count),
            Ranking::Hottest => count.then(depth),
        }
    });
    spans.into_iter().map(|(_, span)| span)
}

/// With `debug = "line-tables-only"` a function's name lacks its module, and a build may remap a file's path.
fn is_harness(frame: &Frame) -> bool {
    frame.function.trim_start_matches('<').starts_with("twincheck::")
        || frame.file.starts_with(concat!(env!("CARGO_MANIFEST_DIR"), "/src"))
}

pub(super) fn is_downloaded(file: &Path) -> bool {
    ["/registry/src/", "/git/checkouts/"].iter().any(|folder| file.to_string_lossy().contains(folder))
}

fn is_std(file: &Path) -> bool {
    file.starts_with("/rustc")
        || file.starts_with("/rust/deps")
        || file.to_string_lossy().contains("/lib/rustlib/src/rust/")
}

/// From the current folder, from `library` for std, from the top of a base's copy, or from the crate's own folder in a
/// registry.
fn short_path(file: &Path) -> String {
    let parts: Vec<Component<'_>> = file.components().collect();
    let find = |name: &str| parts.iter().position(|part| part.as_os_str() == name);
    let start = if is_std(file) {
        find("library")
    } else {
        let is_copy = |parts: &[Component<'_>]| {
            let [tool, base, tree] = [0, 1, 2].map(|at| parts[at].as_os_str().to_string_lossy());
            tool == "twincheck" && base.starts_with("base-") && tree == "tree"
        };
        let registry = find("registry").filter(|&at| parts.len() > at + 4);
        parts.windows(3).position(is_copy).or(registry).map(|at| at + 3)
    };
    let short = match start {
        Some(start) => parts[start..].iter().collect(),
        None => {
            let here = std::env::current_dir().unwrap_or_default();
            // A test runs in its package's folder, and the command was given in the workspace's.
            let root = here.ancestors().find(|folder| folder.join("Cargo.lock").exists()).unwrap_or(&here);
            PathBuf::from(file.strip_prefix(root).unwrap_or(file))
        }
    };
    short.display().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_shown_from_its_crate() {
        for (file, short, downloaded) in [
            ("/rustc/5980/library/core/src/ptr.rs", "library/core/src/ptr.rs", false),
            ("/rust/deps/hashbrown/src/raw.rs", "/rust/deps/hashbrown/src/raw.rs", false),
            ("/stable/lib/rustlib/src/rust/library/core/src/ptr.rs", "library/core/src/ptr.rs", false),
            ("/a/b/cargo/registry/src/index/redb-1.5.1/src/db.rs", "redb-1.5.1/src/db.rs", true),
            ("/cargo/git/checkouts/redb/src/db.rs", "/cargo/git/checkouts/redb/src/db.rs", true),
            ("/a/target/twincheck/base-62b9/tree/store/src/db.rs", "store/src/db.rs", false),
            ("/library/registry/a/b/c.rs", "/library/registry/a/b/c.rs", false),
            (concat!(env!("CARGO_MANIFEST_DIR"), "/src/lib.rs"), "src/lib.rs", false),
        ] {
            assert_eq!((&short_path(file.as_ref())[..], is_downloaded(file.as_ref())), (short, downloaded));
        }
    }

    #[test]
    fn the_awaits_of_a_suite_do_not_crowd_out_the_counted_crate() {
        let kept = |functions: &str| {
            let line = |name: &str| Blamed { file: String::new(), lines: (1, 1), function: name.into(), count: 1.0 };
            let lines = without_the_way_in(functions.split(' ').map(line).collect(), &[CratePath::new("db")]);
            Vec::from_iter(lines.into_iter().take(OWN_LINES).map(|line| line.function)).join(" ")
        };
        assert_eq!(kept("a b c d e db::f db::g db::h db::i db::j"), "e db::f db::g db::h db::i");
        assert_eq!(kept("a b c d e db::f"), "b c d e db::f");
        assert_eq!(kept("a b db::f"), "a b db::f");
        assert_eq!(kept("a b c d e f"), "a b c d e");
    }

    #[test]
    fn near_lines_of_one_function_are_one_span() {
        let spans = |order| {
            let lines = [(10, "f", 2.0, 4), (13, "f::{{closure}}", 5.0, 2), (17, "f", 1.0, 1), (18, "g", 9.0, 3)];
            let lines = lines.map(|(line, function, count, depth)| {
                (Frame { file: "a.rs".into(), line, function: function.into() }, Heat { count, depth })
            });
            spans(lines.into(), order).map(|span| (span.lines, span.count)).collect::<Vec<_>>()
        };
        assert_eq!(spans(Ranking::Outermost), [((17, 17), 1.0), ((10, 13), 5.0), ((18, 18), 9.0)]);
        assert_eq!(spans(Ranking::Hottest), [((18, 18), 9.0), ((10, 13), 5.0), ((17, 17), 1.0)]);
    }
}
