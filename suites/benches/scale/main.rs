//! Each fast side against its bare engine, and each of its calls as the data grows, ages and holds large values.
//!
//!     cargo bench --bench scale -- [queue] [store] [scan]

mod measure;
mod queue;
mod scan;
mod store;

fn main() {
    let named = Vec::from_iter(std::env::args().skip(1).filter(|argument| !argument.starts_with('-')));
    for (name, run) in [("queue", queue::run as fn()), ("store", store::run), ("scan", scan::run)] {
        if named.is_empty() || named.iter().any(|wanted| wanted == name) {
            println!("\n## {name}\n");
            run();
        }
    }
}
