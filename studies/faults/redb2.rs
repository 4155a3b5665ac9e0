//! redb 2.1.1, and 2.1.2 in `../fixed`.

#[path = "common/redb.rs"]
mod table;

use redb2 as redb;
