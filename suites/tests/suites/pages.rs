//! Reports as Markdown and as a page, with hostile text in an op.

use crate::cli::twincheck;
use std::process::Command;

const HOSTILE: &str = r"</pre><script>document.title='owned'</script><img src=x> ``` | \u{1b}[2J";

/// A growth finding whose op holds that text, as Markdown, and the folder with its page.
fn report() -> (String, tempfile::TempDir) {
    let dir = tempfile::tempdir().unwrap();
    let bystanders = r#"(axis: "pending", sizes: [16, 64, 256, 1024])"#;
    let case = format!(r#"(version: 1, suite: "queue", bystanders: {bystanders}, ops: [Find(Page("{HOSTILE}"))])"#);
    std::fs::write(dir.path().join("<b>*case*.ron"), case).unwrap();
    let arguments =
        ["replay", "<b>*case*.ron", "--candidate", "no-key-index", "--format", "markdown", "--html", "page.html"];
    let (status, markdown, errors) = twincheck(dir.path(), &arguments);
    assert_eq!(status, 1, "{errors}");
    (markdown, dir)
}

#[test]
fn in_markdown_an_op_cannot_close_its_fence() {
    let (markdown, _) = report();
    assert!(markdown.starts_with("### queue / no-key-index: growth\n\n`Find` may be logarithmic"), "{markdown}");
    assert!(markdown.contains("\n````text\n1   Find(Page(\"</pre>") && !markdown.contains('\u{1b}'), "{markdown}");
}

#[test]
#[ignore = "needs Chromium; .ci/run runs it"]
fn in_a_browser_the_page_has_its_chart_and_the_op_is_text() {
    let (_, dir) = report();
    let mut browser = Command::new(std::env::var_os("CHROMIUM").unwrap_or_else(|| "chromium".into()));
    browser.args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]);
    let output = browser
        .arg(format!("--user-data-dir={}", dir.path().join("profile").display()))
        .arg(dir.path().join("page.html"))
        .output()
        .unwrap();
    let dom = String::from_utf8(output.stdout).unwrap();
    assert!(dom.contains("<title>twincheck</title>") && dom.contains("&lt;script&gt;document.title"), "{dom}");
    assert!(["<script", "<img", "<b>"].iter().all(|element| !dom.contains(element)), "{dom}");
    assert!(dom.matches("<circle").count() >= 8 && dom.contains("measured: linear"), "{dom}");
}
