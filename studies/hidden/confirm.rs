//! Each bug by direct calls, with no twincheck: every test fails on the bad version and passes on the fixed one.
//! Do not read this file while you tune the search, or the benchmark is no longer held out.

#[test]
fn circular_buffer() {
    let turned = |turns: usize| {
        let mut buffer = circular_buffer::CircularBuffer::<8, u8>::new();
        (0..8 + turns).for_each(|_| buffer.push_back(1));
        buffer
    };
    assert!(turned(1) == turned(3));
}

#[test]
fn imbl() {
    let mut vector = imbl::Vector::new();
    let append = |vector: &mut imbl::Vector<u8>, lens: &[usize]| {
        lens.iter().for_each(|&len| vector.append(std::iter::repeat_n(0, len).collect()));
    };
    append(&mut vector, &[819, 256, 1_697, 143]);
    (0..196).for_each(|_| vector.push_back(0));
    append(&mut vector, &[192, 741, 1_955, 1_497, 719]);
    vector.insert(66, 0);
    append(&mut vector, &[1_810]);
    assert_eq!(vector.iter().count(), 10_026);
}

#[test]
fn qp_trie() {
    let mut trie = qp_trie::Trie::new();
    trie.insert(vec![1, 2], ());
    trie.remove_prefix(&[1][..]);
    assert_eq!(trie.count(), 0);
}

#[test]
fn radix_trie() {
    let mut trie = radix_trie::Trie::new();
    trie.insert("ab", 1);
    trie.remove("ac");
    assert_eq!(trie.get("ab"), Some(&1));
}

#[test]
fn rb_tree() {
    for len in 1..32 {
        let mut map = rb_tree::RBMap::new();
        (0..len).for_each(|key| _ = map.insert(key, ()));
        assert!((0..len).all(|step| map.remove(&(step * 37 % len)).is_some()));
    }
}

#[test]
fn ropey() {
    let rope = ropey::Rope::from_str(&"a\r\n".repeat(1_000));
    assert_eq!(rope.slice(..2_999).len_lines(), 1_001);
}

#[test]
fn rstar() {
    let mut tree = rstar::RTree::bulk_load((0..25).map(|at| [at, at * 7 % 25]).collect());
    (0..200).for_each(|at| tree.insert([at % 25, at / 8]));
    assert_eq!(tree.size(), 225);
}

#[test]
fn tinyset() {
    for len in 1..8 {
        let mut set = tinyset::SetU64::new();
        (1..=len).for_each(|at| _ = set.insert(u64::MAX / at));
        assert!((1..20).all(|absent| !set.remove(absent)));
    }
}
