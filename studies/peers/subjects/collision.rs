//! The hash-collision challenge of nesevis/shrinking-challenge, written from its description.

macro_rules! collision {
    ($module:ident, $modulus:literal, $last_key:literal) => {
        pub mod $module {
            use crate::subjects::{Answer, Subject, ops};
            use std::collections::{BTreeMap, BTreeSet};

            ops!(Op { Put(key <= $last_key, value <= 9) });

            /// Keys that are equal modulo the modulus share a slot. A put answers with every key's value.
            #[derive(Default)]
            pub struct Slots(BTreeMap<u32, u32>, BTreeSet<u32>);

            impl Subject for Slots {
                type Op = Op;
                type Model = BTreeMap<u32, u32>;

                fn model(map: &mut Self::Model, &Op::Put(key, value): &Op) -> Answer {
                    map.insert(key, value);
                    map.values().copied().collect()
                }

                fn apply(&mut self, &Op::Put(key, value): &Op) -> Answer {
                    self.0.insert(key % $modulus, value);
                    self.1.insert(key);
                    self.1.iter().map(|key| self.0[&(key % $modulus)]).collect()
                }
            }
        }
    };
}

collision!(hundred, 100, 999);
collision!(thousand, 1000, 9999);
