//! One answer of another build.

use super::WholeAnswer;
use super::table::Table;
use serde::{Deserialize, Serialize};
use std::fmt;

/// An answer's `Debug` text. Until it is known to differ, its hash is enough.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Written {
    pub hash: u64,
    /// Answers that differ may rightly have this hash.
    pub is_loose: bool,
    pub text: Option<Box<Text>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Text {
    pub whole: WholeAnswer,
    pub tables: Vec<Table>,
}

impl Written {
    pub fn tables(&self) -> &[Table] {
        self.text.as_ref().map_or(&[], |text| &text.tables)
    }
}

impl fmt::Debug for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let whole = self.text.as_ref().map(|text| &text.whole);
        f.write_str(whole.map_or("…", |whole| if f.alternate() { &whole.pretty } else { &whole.plain }))
    }
}
