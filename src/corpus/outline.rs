//! Splits a case file into its fields and ops, each with its line, without knowing their types.
//!
//! One pass over the bytes enforces the limits before RON sees anything, and lets the version be
//! read from a file whose other fields this release does not understand.

/// A cause, and the line that it is about.
pub(super) type Flaw = (usize, String);

pub(crate) const MOST_OPS: usize = 1_000_000;
const MOST_LEVELS: usize = 128;

/// A stretch of the file, without the blanks and comments around it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece<'a> {
    pub text: &'a str,
    pub line: usize,
}

#[derive(Default)]
pub(super) struct Outline<'a> {
    /// Name and value.
    pub fields: Vec<(Piece<'a>, Piece<'a>)>,
    /// The items of the field `ops`.
    pub ops: Vec<Piece<'a>>,
}

/// Gathers the tokens of one piece.
#[derive(Default)]
struct Gather {
    /// Start, line and end.
    span: Option<(usize, usize, usize)>,
}

impl Gather {
    fn add(&mut self, start: usize, line: usize, end: usize) {
        self.span.get_or_insert((start, line, end)).2 = end;
    }

    fn take<'a>(&mut self, text: &'a str) -> Option<Piece<'a>> {
        self.span.take().map(|(start, line, end)| Piece { text: &text[start..end], line })
    }
}

impl<'a> Outline<'a> {
    /// Fills in the outline as far as the text is sound.
    pub fn scan(&mut self, text: &'a str) -> Result<(), Flaw> {
        let bytes = text.as_bytes();
        let (mut at, mut line) = (0, 1);
        let mut open: Vec<(u8, usize)> = Vec::new();
        let (mut field, mut op) = (Gather::default(), Gather::default());
        let (mut name, mut closed) = (None::<Piece<'a>>, false);
        while at < bytes.len() {
            let (start, first_line, byte) = (at, line, bytes[at]);
            let (end, blank) = token_end(text, at)
                .ok_or_else(|| (line, "a string or comment starts here and never ends".to_owned()))?;
            at = end;
            if byte == b'\n' || end > start + 1 {
                line += text[start..end].matches('\n').count();
            }
            if blank {
                continue;
            }
            let in_ops = open.len() >= 2 && name.is_some_and(|name| name.text == "ops");
            if matches!(byte, b')' | b']' | b'}') {
                match open.pop() {
                    Some((closer, _)) if closer == byte => {}
                    Some((closer, from)) => {
                        return Err((
                            line,
                            format!(
                                "found `{}`, but the bracket from line {from} needs `{}`",
                                byte as char, closer as char
                            ),
                        ));
                    }
                    None => return Err((line, format!("`{}` closes nothing", byte as char))),
                }
            }
            match (open.len(), byte) {
                (0, b'(') if !closed => {}
                (0, b')') | (1, b',') => {
                    closed = byte == b')';
                    match (name.take(), field.take(text)) {
                        (Some(name), Some(value)) => self.fields.push((name, value)),
                        (None, None) if closed => {}
                        _ => return Err((line, "expected `name: value`".to_owned())),
                    }
                }
                (0, _) if closed => return Err((line, "text after the end of the case".to_owned())),
                (0, _) => return Err((line, "not a case file: expected `(`".to_owned())),
                (1, b':') if name.is_none() => name = field.take(text),
                (level, _) => {
                    field.add(start, first_line, end);
                    if in_ops && (level == 1 || (level, byte) == (2, b',')) {
                        self.ops.extend(op.take(text));
                        if self.ops.len() > MOST_OPS {
                            return Err((line, "more than the limit of 1,000,000 ops".to_owned()));
                        }
                    } else if in_ops {
                        op.add(start, first_line, end);
                    }
                }
            }
            if let Some(bracket) = b"([{".iter().position(|&opener| opener == byte) {
                open.push((b")]}"[bracket], line));
                // The case's own brackets do not count against its values.
                if open.len() > MOST_LEVELS + if in_ops { 2 } else { 1 } {
                    return Err((line, format!("nested past the limit of {MOST_LEVELS} levels")));
                }
            }
        }
        match open.last() {
            Some((closer, from)) => {
                Err((line, format!("the file ends before the `{}` for line {from}; is it cut short?", *closer as char)))
            }
            None if closed => Ok(()),
            None => Err((line, "the file is empty".to_owned())),
        }
    }
}

pub(super) struct Token<'a> {
    pub start: usize,
    pub text: &'a str,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// Those of one value, without blanks and comments.
pub(super) fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut start = 0;
    while let Some((end, is_blank)) = token_end(text, start) {
        if !is_blank {
            tokens.push(Token { start, text: &text[start..end] });
        }
        start = end;
    }
    tokens
}

/// Where the token at `start` ends, and whether it is blank or a comment. `None` if it never ends.
fn token_end(text: &str, start: usize) -> Option<(usize, bool)> {
    let bytes = text.as_bytes();
    match &bytes[start..] {
        [b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b':', ..] => Some((start + 1, false)),
        [b' ' | b'\t' | b'\r' | b'\n', ..] => Some((start + 1, true)),
        [b'/', b'/', ..] => Some((text[start..].find('\n').map_or(text.len(), |length| start + length), true)),
        [b'/', b'*', ..] => {
            let (mut at, mut depth) = (start + 2, 1);
            while depth > 0 {
                let change = match bytes.get(at..at + 2)? {
                    b"/*" => 1,
                    b"*/" => -1,
                    _ => 0,
                };
                depth += change;
                at += if change == 0 { 1 } else { 2 };
            }
            Some((at, true))
        }
        [quote @ (b'"' | b'\''), ..] => {
            let mut at = start + 1;
            while bytes.get(at)? != quote {
                at += if bytes[at] == b'\\' { 2 } else { 1 };
            }
            Some((at + 1, false))
        }
        [b'r', b'"' | b'#', ..] | [b'b', b'r', b'"' | b'#', ..] => {
            let after = start + if bytes[start] == b'r' { 1 } else { 2 };
            let hashes = bytes[after..].iter().take_while(|&&byte| byte == b'#').count();
            if bytes.get(after + hashes) != Some(&b'"') {
                return Some((after + hashes, false));
            }
            let (body, closer) = (after + hashes + 1, format!("\"{}", "#".repeat(hashes)));
            text[body..].find(&closer).map(|length| (body + length + closer.len(), false))
        }
        _ => {
            let first = text[start..].chars().next()?;
            let mut end = start + first.len_utf8();
            while !first.is_whitespace()
                && end < bytes.len()
                && matches!(bytes[end], b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_')
            {
                end += 1;
            }
            Some((end, first.is_whitespace()))
        }
    }
}
