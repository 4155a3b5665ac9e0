//! Has the kernel refuse every write outside some files and folders.

use landlock::{ABI, AccessFs, CompatLevel, Compatible, RestrictSelfAttr, RulesetError, path_beneath_rules};
use landlock::{Ruleset, RulesetAttr, RulesetCreatedAttr};
use std::path::PathBuf;

/// For this thread and all that it starts, and from Linux 7.0 on for the threads that are there already.
pub(super) fn restrict_to(open: &[PathBuf]) -> Result<(), RulesetError> {
    // Linux 6.2. Before that, any file could still be truncated.
    let writes = AccessFs::from_write(ABI::V3);
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(writes)?
        .create()?
        .set_compatibility(CompatLevel::BestEffort)
        .add_rules(path_beneath_rules(open, writes))?
        .all_threads(true)?
        .restrict_self()
        .map(drop)
}
