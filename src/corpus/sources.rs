//! The names of suites, as far as the text of a workspace shows them. In doubt, a suite is taken to exist.

use std::path::Path;

#[derive(Default)]
pub(super) struct Sources {
    /// Of each Rust file, without the lines that are commented out. Docs stay, since a doctest may have a suite.
    texts: Vec<String>,
    /// Written where the suite is declared.
    declared: Vec<String>,
    /// Some suite gets its name from an expression, or from a macro's argument.
    has_computed_name: bool,
}

impl Sources {
    pub fn below(root: &Path) -> Sources {
        let mut sources = Sources::default();
        sources.add_folder(root);
        sources
    }

    /// What cannot be read was not compiled either.
    fn add_folder(&mut self, folder: &Path) {
        for path in super::entries(folder).unwrap_or_default() {
            if path.extension().is_some_and(|extension| extension == "rs") && path.is_file() {
                self.add(&std::fs::read_to_string(&path).unwrap_or_default());
            } else if path.is_dir() && !path.is_symlink() && !is_generated(&path) {
                self.add_folder(&path);
            }
        }
    }

    fn add(&mut self, text: &str) {
        let is_comment = |line: &str| line.strip_prefix("//").is_some_and(|rest| !rest.starts_with(['/', '!']));
        let text: String = text.split_inclusive('\n').filter(|line| !is_comment(line.trim_start())).collect();
        for word in ["suite", "store", "formerly"] {
            for (before, after) in around(&text, word) {
                let after = after.trim_start();
                let argument = after.strip_prefix("::<").and_then(|types| Some(&types[types.find(">(")? + 1..]));
                let argument = argument.unwrap_or(after).strip_prefix(['(', ':']).map(str::trim_start);
                match argument.and_then(literal).or_else(|| head(after).filter(|_| word == "suite")) {
                    Some(name) => self.declared.push(name.to_owned()),
                    None => self.has_computed_name |= is_computed(&text, word, before, after),
                }
            }
        }
        self.texts.push(text);
    }

    /// `own` is a suite that exists. If that is not among the declared ones, others may not be either.
    pub fn may_declare(&self, name: &str, own: &str) -> bool {
        let is_declared = |name: &str| self.declared.iter().any(|declared| declared == name);
        if is_declared(name) || (is_declared(own) && !self.has_computed_name) {
            return is_declared(name);
        }
        let in_quotes = format!("\"{name}\"");
        let has_macro = self.texts.iter().any(|text| is_about_us(text) && makes_names_of_words(text));
        self.texts.iter().any(|text| {
            let patterns = text.split("format!(").skip(1).filter_map(|arguments| arguments.split('"').nth(1));
            text.contains(&in_quotes)
                || (has_macro && around(text, name).next().is_some())
                || (is_about_us(text) && { patterns }.any(|pattern| may_give(pattern, name)))
        })
    }
}

/// Cargo tags its target folder.
fn is_generated(folder: &Path) -> bool {
    folder.ends_with("node_modules") || folder.join("CACHEDIR.TAG").exists()
}

fn is_about_us(text: &str) -> bool {
    text.contains("twincheck")
}

fn makes_names_of_words(text: &str) -> bool {
    text.contains("suite $") || text.contains("stringify!")
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// What is before and after each use of `word`.
fn around<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let sides = text.match_indices(word).map(move |(at, _)| (&text[..at], &text[at + word.len()..]));
    sides.filter(|(before, after)| !before.ends_with(is_in_word) && !after.starts_with(is_in_word))
}

/// The string that `text` starts with.
fn literal(text: &str) -> Option<&str> {
    Some(text.strip_prefix('"')?.split_once('"')?.0)
}

/// The name in `suite NAME {` of a list of calls.
fn head(after: &str) -> Option<&str> {
    let after = after.trim_start_matches("r#");
    let (name, rest) = after.split_at(after.find(|c| !is_in_word(c))?);
    (!name.is_empty() && rest.trim_start().starts_with('{')).then_some(name)
}

/// Whether this use of `word`, which has no name after it, may declare a suite.
fn is_computed(text: &str, word: &str, before: &str, after: &str) -> bool {
    let has_argument = after.starts_with("::<") || after.strip_prefix('(').is_some_and(|rest| !rest.starts_with(')'));
    match word {
        _ if !is_about_us(text) => false,
        "suite" if after.starts_with('$') => true,
        "suite" => has_argument && (before.ends_with("twincheck::") || !text.contains("fn suite")),
        "store" => has_argument && before.ends_with("kv::"),
        _ => has_argument,
    }
}

/// Whether a format string may give `name`. One that is all placeholders would give any, and does not count.
fn may_give(pattern: &str, name: &str) -> bool {
    let pieces = Vec::from_iter(pattern.split('{').map(|piece| piece.rsplit('}').next().unwrap_or_default()));
    let [first, middle @ .., last] = &pieces[..] else { return false };
    let rest = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    let rest = rest.and_then(|rest| middle.iter().try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)));
    rest.is_some() && pieces.iter().any(|piece| !piece.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn may_declare_table(text: &str) -> bool {
        let mut sources = Sources::default();
        sources.add("twincheck::calls! { suite own { candidate: Table::new() } }");
        sources.add(text);
        sources.may_declare("table", "own")
    }

    #[test]
    fn a_suite_is_found_however_it_is_declared() {
        for text in [
            "calls! { pub suite table {",
            "suite r#table\n{",
            "twincheck::suite(\n    \"table\", ops)",
            "suite::<Vec<Op>>(\"table\", ops)",
            "kv::store(\"table\", open)",
            "own().formerly(\"table\")",
            "suite new { formerly: \"table\" }",
            "/// twincheck::suite(\"table\", ops)",
            "const NAME: &str = \"table\"; twincheck::suite(NAME, ops)",
            "fn suite(name: &str) { twincheck::kv::store(name, open) } make(\"table\")",
            "twincheck::suite(&format!(\"t{kind}le\"), ops)",
            "twincheck::calls! { suite $name { } } for_each!(table)",
        ] {
            assert!(may_declare_table(text), "{text}");
        }
    }

    #[test]
    fn a_word_that_is_left_after_a_rename_declares_nothing() {
        for text in [
            "use twincheck; let table = open(\"table\"); counter \"table\": |table| table.groups",
            "// twincheck::suite(\"table\", ops)",
            "twincheck::suite(\"tables\", ops).axis_formerly(\"table\")",
            "use twincheck; fn suite(fast: bool) {} suite(true); flag.store(true); \"table\"",
            "twincheck::suite(name, ops); let table = format!(\"{name}\"); format!(\"table {id}\")",
        ] {
            assert!(!may_declare_table(text), "{text}");
        }
    }
}
