//! Results as a page of blocks, which can be written as Markdown or HTML. Every string in a block
//! is plain text, and each writer escapes it.

#[cfg(feature = "html")]
mod chart;
#[cfg(feature = "cli")]
pub(crate) mod comparison;
#[cfg(feature = "html")]
mod html;
mod markdown;
mod runs;

use crate::data::Growth;
use crate::data::text::printable;

#[derive(Default)]
pub(crate) struct Page(pub Vec<Block>);

#[cfg_attr(not(feature = "html"), expect(dead_code, reason = "only HTML has colours and charts"))]
pub(crate) enum Block {
    /// And whether it is good news, if it is news.
    Heading(String, Option<bool>),
    /// Words in backticks are names.
    Text(String),
    /// The first row is the head. Columns of numbers are in this range.
    Table(Vec<Vec<String>>, std::ops::Range<usize>),
    Verbatim(Vec<String>),
    /// A line, and what opens under it.
    Folded(String, Page),
    /// Along this axis.
    Curve(Growth, String),
    /// Of these two subjects.
    #[cfg(feature = "cli")]
    Pairs(crate::cost::timing::Metric, [String; 2]),
}

impl Page {
    fn verbatim(&mut self, lines: Vec<String>) {
        if !lines.is_empty() {
            self.0.push(Block::Verbatim(lines));
        }
    }

    #[cfg(feature = "cli")]
    pub fn text(&self) -> String {
        let indented = |lines: &[String]| lines.iter().map(|line| format!("  {line}\n")).collect();
        let block = |block: &Block| match block {
            Block::Heading(text, _) | Block::Text(text) => Some(format!("{text}\n")),
            Block::Table(rows, numbers) => {
                Some(indented(&crate::data::text::table(rows, |column| numbers.contains(&column))))
            }
            Block::Verbatim(lines) => Some(indented(lines)),
            Block::Folded(line, page) => Some(format!("{line}\n\n{}", page.text())),
            Block::Curve(..) | Block::Pairs(..) => None,
        };
        printable(&self.0.iter().filter_map(block).collect::<Vec<String>>().join("\n"))
    }
}

fn escaped_for_html(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn sentence_in_html(text: &str) -> String {
    let piece = |(piece, is_name): &(String, bool)| match escaped_for_html(piece) {
        piece if *is_name => format!("<code>{piece}</code>"),
        piece => piece,
    };
    pieces(text).iter().map(piece).collect()
}

/// Pieces of `text` and whether each is a name. With an odd backtick, none is.
fn pieces(text: &str) -> Vec<(String, bool)> {
    let text = printable(text).replace('\n', "\\n");
    if text.matches('`').count() % 2 == 1 {
        return vec![(text, false)];
    }
    text.split('`')
        .enumerate()
        .filter(|(_, piece)| !piece.is_empty())
        .map(|(index, piece)| (piece.to_owned(), index % 2 == 1))
        .collect()
}
