//! What the compiler says of a list of calls.

/// Each mistake is on the line that ends in `//`, and the text after that is in its error.
#[test]
fn a_mistake_is_an_error_on_its_own_line() {
    let project = crate::project::Project::new("mistaken", "");
    for calls in [
        "fn psuh(item: u8); // no method named `psuh`",
        "fn push(item: String); // mismatched types",
        "fn len() { candidate => it.len() as u8 } // mismatched types",
        "fn push(item: u8 in \"many\"); // cannot give values",
        "fn count(file: std::time::Instant) { it.len() } // Instant",
        "fn open() { std::fs::File::open(\"x\") } // can't compare",
        "fn push(&mut self, item: u8); // leave out `self`",
        "#[cost(cheap)] fn len(); // expected `flat`",
        "fn clear(); // listed twice",
        "async fn len(); // needs an async subject",
    ] {
        let head = "twincheck::calls! {\nsuite list { reference: vec![0u8], candidate: vec![0u8] }\nfn clear();";
        project.write("src/lib.rs", &format!("{head}\n{calls}\n}}\n"));
        let (_, output) = project.shell("cargo check --quiet --message-format short");
        let on_its_line = |line: &&str| line.starts_with("src/lib.rs:4:") && line.contains(": error");
        let errors: Vec<&str> = output.lines().filter(on_its_line).collect();
        assert!(errors.concat().contains(calls.split("// ").nth(1).unwrap()), "{calls}\n{output}");
    }
}
