//! Writes results in the form that was asked for.

use crate::api::options::has_colour;
use crate::data::{Error, Result, bail};
use crate::report::page::Page;
use crate::report::painted;
use clap::{Args, ValueEnum};
use std::io::Write;
use std::path::PathBuf;

#[derive(Args)]
pub(super) struct Output {
    /// The form of the results on standard output
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// Also write the results to this file, as one page with charts
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Whether text gets colour [default: as cargo does it]
    #[arg(long, value_name = "WHEN", value_parser = ["auto", "always", "never"])]
    color: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
    Markdown,
}

impl Output {
    /// Refuses now what would otherwise fail after hours of work.
    pub fn check(&self) -> Result<()> {
        let Some(file) = &self.html else { return Ok(()) };
        if !cfg!(feature = "html") {
            bail!("--html needs twincheck's feature `html`");
        }
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty());
        if file.is_dir() || folder.is_some_and(|folder| !folder.is_dir()) {
            return Err(Error::at(file, "is not a file in a folder that exists"));
        }
        Ok(())
    }

    pub fn print_verdicts(&self, text: &str) -> Result<()> {
        if has_colour(self.color.as_deref()) { print(&painted(text)) } else { print(text) }
    }

    pub fn publish(&self, text: &str, json: &serde_json::Value, page: &Page) -> Result<()> {
        match self.format {
            Format::Text => self.print_verdicts(text),
            Format::Json => print(&format!("{json:#}\n")),
            Format::Markdown => print(&page.markdown()),
        }?;
        #[cfg(feature = "html")]
        if let Some(file) = &self.html {
            std::fs::write(file, page.html()).map_err(|error| Error::at(file, error))?;
        }
        Ok(())
    }
}

/// A reader that has had enough, such as `head`, does not change the verdict.
pub(super) fn print(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => bail!("cannot write the results: {error}"),
        _ => Ok(()),
    }
}
