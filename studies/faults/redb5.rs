//! redb 5.0.1.

#[path = "common/redb.rs"]
mod table;

use redb5 as redb;
