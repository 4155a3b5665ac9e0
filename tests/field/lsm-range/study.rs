//! lsm-tree's answers.

mod tree;

#[test]
fn study() {
    tree::suite("lsm-range", |_| true).check();
}
