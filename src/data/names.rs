//! Names that lead out of a folder to which they are joined.

use super::value::Value;
use serde::{Deserialize, Serialize};
use std::path::is_separator;

/// A call that was refused, since it would have changed a file that is not the subject's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Escape {
    /// Such as "remove".
    pub verb: String,
    pub path: String,
}

/// Whether some text, bytes or characters in `tree` are an absolute path, or have a `..`.
pub(crate) fn leads_out(tree: &Value) -> bool {
    tree.any(&|value| match value {
        Value::Char(c) => is_separator(*c),
        Value::List(items) if matches!(items[..], [Value::Char(_), ..]) => {
            items.windows(2).any(|pair| matches!(pair, [Value::Char('.'), Value::Char('.')]))
        }
        _ => value.bytes().is_some_and(|name| is_way_out(&name)),
    })
}

fn is_way_out(name: &[u8]) -> bool {
    // An engine may trim a name, and C ends one at a NUL.
    let name = name.trim_ascii();
    let mut parts = name.split(|&byte| is_separator(byte.into()) || byte == 0);
    let has_drive = cfg!(windows) && name.get(1) == Some(&b':');
    name.first().is_some_and(|&first| is_separator(first.into())) || has_drive || parts.any(|part| part == b"..")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Datum;

    #[test]
    fn a_name_leads_out_as_text_as_bytes_and_as_characters() {
        let forms = |name: &str| {
            let bytes = name.as_bytes().to_vec();
            let chars = Vec::from_iter(name.chars());
            [Datum::new((1, Some(name.to_owned()))), Datum::new(vec![bytes]), Datum::new(chars)]
                .map(|op| leads_out(&op.tree()))
        };
        for name in ["/", "//a", "..", "a/../..", "../a", " ..\n", "..\0a"] {
            assert_eq!(forms(name), [true; 3], "{name:?}");
        }
        for name in ["", ".", "a.b", "é"] {
            assert_eq!(forms(name), [false; 3], "{name:?}");
        }
        assert_eq!(forms("a/b..c")[..2], [false; 2]);
    }
}
