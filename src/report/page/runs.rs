//! The pages of runs and surveys.

use super::{Block, Page};
use crate::data::{Blamed, Failure, Weight};
use crate::report::text::blame_cells;
use crate::report::{Finding, Report};

/// Of each verdict, so that accepted rises do not crowd out what a change was made for.
const NOTABLE_ROWS: usize = 3;

impl Page {
    pub fn add_report(&mut self, report: &Report) {
        if let Some(verdict) = report.against_base() {
            return self.add_against_base(report, &verdict);
        }
        if report.passed() {
            self.0
                .push(Block::Heading(format!("{} / {}: pass", report.suite, report.candidates.join(", ")), Some(true)));
            self.0.extend([report.summary()].into_iter().chain(report.coverage()).map(Block::Text));
            return;
        }
        if let Some((heading, rows)) = report.overview() {
            self.0.extend([Block::Heading(heading, Some(false)), Block::Table(rows, 0..2)]);
        }
        report.findings.iter().for_each(|finding| self.add_finding(finding));
        self.0.extend(report.afterword().into_iter().map(Block::Text));
    }

    /// One screen, with all else folded away.
    fn add_against_base(&mut self, report: &Report, verdict: &str) {
        let outcome = if report.passed() { "pass" } else { "FAIL" };
        self.0.push(Block::Heading(format!("{}: {outcome} {verdict}", report.suite), Some(report.passed())));
        let new =
            report.findings.iter().map(|finding| (format!("new: {}. {}", finding.kind(), finding.headline()), finding));
        for (line, finding) in new.chain(report.old_and_fixed()) {
            let mut page = Page::default();
            page.add_details(finding);
            self.0.push(Block::Folded(line, page));
        }
        self.0.extend(report.work_cells(report.changed_work(NOTABLE_ROWS)).map(|cells| Block::Table(cells, 2..5)));
        let unchecked =
            Vec::from_iter(report.notes.of(Weight::Unjudged).chain(report.notes.of(Weight::Warning)).cloned());
        self.0.extend(unchecked.iter().cloned().map(Block::Text));
        let covered = report.coverage().into_iter().filter(|line| !unchecked.contains(line)).map(Block::Text);
        let all = covered.chain(report.work_cells(report.work.iter()).map(|cells| Block::Table(cells, 2..5)));
        self.0.push(Block::Folded(
            format!("Every counter, and what was checked: {}", report.summary()),
            Page(all.collect()),
        ));
    }

    pub(super) fn add_finding(&mut self, finding: &Finding) {
        self.0.push(Block::Heading(
            format!("{} / {}: {}", finding.suite, finding.candidate, finding.kind()),
            Some(false),
        ));
        self.0.push(Block::Text(finding.headline()));
        self.add_details(finding);
    }

    fn add_details(&mut self, finding: &Finding) {
        self.verbatim(finding.stream());
        self.verbatim(finding.evidence());
        self.add_causes(&finding.failure, &finding.blame, finding.axis().unwrap_or_default());
        self.verbatim(finding.remarks());
        self.verbatim(finding.footer());
    }

    fn add_causes(&mut self, failure: &Failure, blame: &[Blamed], axis: &str) {
        self.0.extend(failure.growth().map(|growth| Block::Curve(growth.clone(), axis.to_owned())));
        if !blame.is_empty() {
            self.0.push(Block::Table(blame_cells(failure, blame), 0..1));
        }
    }

    #[cfg(feature = "cli")]
    pub fn add_survey(&mut self, survey: &crate::report::Survey) {
        self.0.push(Block::Heading(
            format!("{} / {}: survey · seed {}", survey.suite, survey.candidate, survey.seed),
            None,
        ));
        for row in survey.highlights().into_iter().map(|index| &survey.rows[index]) {
            self.0.push(Block::Text(crate::report::Survey::headline(row)));
            self.verbatim(row.details());
            self.add_causes(&row.evidence, &row.blame, row.axis());
        }
        self.0.extend(survey.afterword().into_iter().map(Block::Text));
        self.0.push(Block::Table(survey.cells(), 4..6));
    }
}
