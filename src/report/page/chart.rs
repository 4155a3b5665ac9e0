//! The charts of a page, as SVG.

use super::comparison::duration;
use crate::cost::timing::Metric;
use crate::data::Class;
use crate::data::Growth;
use crate::data::text::{measured, printable};
use plotters::coord::Shift;
use plotters::prelude::*;

const RED: RGBColor = RGBColor(207, 34, 46);
const BLUE: RGBColor = RGBColor(9, 105, 218);
const GREY: RGBColor = RGBColor(110, 119, 129);
const FONT: (&str, u32) = ("sans-serif", 16);

type Drawn = Result<(), Box<dyn std::error::Error>>;
type Line = (String, RGBColor, Vec<(f64, f64)>);

fn svg(draw: impl FnOnce(&DrawingArea<SVGBackend<'_>, Shift>) -> Drawn) -> String {
    let mut svg = String::new();
    let drawn = draw(&SVGBackend::with_string(&mut svg, (680, 320)).into_drawing_area());
    if drawn.is_ok() { svg } else { "The chart could not be drawn.".to_owned() }
}

/// Draws the lines with their points, and the legend. A macro, since each kind of axis is a type.
macro_rules! draw_lines {
    ($chart:expr, $lines:expr, $legend:expr) => {{
        for (label, colour, points) in $lines {
            let series = $chart.draw_series(LineSeries::new(points, colour.stroke_width(2)).point_size(3))?;
            series.label(label).legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], colour.stroke_width(2)));
        }
        Ok($chart
            .configure_series_labels()
            .position($legend)
            .label_font(FONT)
            .background_style(WHITE.mix(0.85))
            .draw()?)
    }};
}

fn highest(lines: &[Line]) -> f64 {
    lines.iter().flat_map(|(.., points)| points).map(|point| point.1).fold(0.0, f64::max)
}

/// Cost against size, log-log, beside what the allowed class would make of the first point.
pub(super) fn curve(growth: &Growth, axis: &str) -> String {
    let sizes: Vec<f64> = growth.sizes.iter().map(|&size| size.max(1) as f64).collect();
    // A logarithmic scale has no zero.
    let costs: Vec<f64> = growth.costs.iter().map(|cost| cost.max(0.1)).collect();
    let shape = |size: f64| match growth.allowed {
        Class::Flat => 1.0,
        Class::Log => (size + 1.0).log2(),
        Class::Root => size.sqrt(),
        Class::Linear | Class::Worse => size,
    };
    let allowed = sizes.iter().map(|&size| (size, costs[0] * shape(size) / shape(sizes[0]))).collect();
    let lines: [Line; 2] = [
        (
            format!("measured: {}", growth.found.adjective()),
            RED,
            sizes.iter().copied().zip(costs.iter().copied()).collect(),
        ),
        (format!("{}, from the same start", growth.allowed.adjective()), GREY, allowed),
    ];
    let lowest = costs.iter().copied().fold(f64::INFINITY, f64::min);
    svg(|area| {
        let across = sizes[0] / 1.5..sizes[sizes.len() - 1] * 1.5;
        let up = lowest / 2.0..highest(&lines) * 2.0;
        let mut chart = ChartBuilder::on(area)
            .margin(12)
            .x_label_area_size(44)
            .y_label_area_size(88)
            .build_cartesian_2d(across.log_scale(), up.log_scale())?;
        let mut mesh = chart.configure_mesh();
        mesh.label_style(FONT)
            .light_line_style(TRANSPARENT)
            .x_label_formatter(&|size| measured(*size))
            .y_label_formatter(&|cost| measured(*cost));
        mesh.x_desc(axis).y_desc(printable(&growth.counter.name)).draw()?;
        draw_lines!(chart, lines, SeriesLabelPosition::UpperLeft)
    })
}

/// The CPU time of both subjects in each pair.
pub(super) fn pairs(metric: &Metric, names: &[String; 2]) -> String {
    let points = |times: &[f64]| (1..).map(f64::from).zip(times.iter().copied()).collect();
    let lines: [Line; 2] = [
        (printable(&names[0]), GREY, points(&metric.baseline)),
        (printable(&names[1]), BLUE, points(&metric.candidate)),
    ];
    svg(|area| {
        let across = 0.5..metric.baseline.len() as f64 + 0.5;
        let up = 0.0..highest(&lines).max(1.0) * 1.35;
        let mut chart = ChartBuilder::on(area)
            .margin(12)
            .x_label_area_size(44)
            .y_label_area_size(88)
            .build_cartesian_2d(across, up)?;
        let mut mesh = chart.configure_mesh();
        mesh.label_style(FONT)
            .light_line_style(TRANSPARENT)
            .disable_x_mesh()
            .y_labels(6)
            .x_labels(metric.baseline.len().min(12));
        mesh.x_label_formatter(&|pair| measured(*pair))
            .y_label_formatter(&|time| duration(*time))
            .x_desc("pair")
            .y_desc("CPU time")
            .draw()?;
        draw_lines!(chart, lines, SeriesLabelPosition::UpperRight)
    })
}
