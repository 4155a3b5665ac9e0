//! With syncing on, each subsystem gets through every fault. With it off, each is caught.

use crate::common::{finding, search};
use twincheck::{Fault, Kind, Suite};

fn survives_only_if_it_syncs(suite: Suite) {
    let report = suite.run(&search(1).faults([Fault::Names, Fault::Errors])).unwrap();
    assert!(report.passed() && report.images() > 0, "{report}");
    let finding = finding(&suite, search(1).faults([Fault::Power]).candidate("no-fsync"));
    assert_eq!((finding.kind(), finding.fault()), (Kind::Recovery, Some(Fault::Power)), "{finding}");
}

#[test]
#[cfg(feature = "queue")]
fn queue() {
    survives_only_if_it_syncs(twincheck_suites::queue::suite().ops(16_000).trials(0).fault_cases(24).build());
}

#[test]
#[cfg(feature = "store")]
fn store() {
    survives_only_if_it_syncs(twincheck_suites::store::suite().ops(16_000).trials(0).fault_cases(24).build());
}

#[test]
#[cfg(feature = "store")]
fn a_store_that_loses_power_while_its_file_grows_opens_again() {
    let dir = tempfile::tempdir().unwrap();
    let (path, suite) = (dir.path().join("case.ron"), twincheck_suites::store::suite().build());
    let fill = r#"PutMany(shelf: (molecule: b"", partition: None), count: 120, fields: 1)"#;
    let ops = format!("[{fill}, Reopen, InjectFault(Power)]");
    std::fs::write(&path, format!(r#"(version: 1, suite: "store", setup: (groups: 1, cache: 0), ops: {ops})"#))
        .unwrap();
    let report = suite.replay(&path, &search(1)).unwrap();
    assert!(report.passed() && report.to_string().contains("1 case replayed"), "{report}");
}

#[test]
#[cfg(feature = "scan")]
fn scan() {
    survives_only_if_it_syncs(twincheck_suites::scan::suite().ops(100).trials(0).fault_cases(1).build());
}
