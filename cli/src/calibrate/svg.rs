//! Memory against values, as a picture.

use anyhow::Result;
use bytesize::ByteSize;
use minijinja::{Environment, context};

use super::Report;
use super::plan::round_down;
use super::text::number;

const WIDTH: f64 = 560.0;
const HEIGHT: f64 = 320.0;
const TICKS: u64 = 4;

pub fn draw(report: &Report) -> Result<String> {
    let max_bytes = report.lowest.max_bytes;
    let mut candidates: Vec<_> = report.candidates.iter().collect();
    candidates.retain(|it| it.bounds.max_bytes == max_bytes);
    let values = candidates.iter().map(|it| it.bounds.max_values);
    let lines = candidates.iter().flat_map(|it| &it.decoders);
    let value_step = round_down(values.clone().max().unwrap_or(0) / TICKS).max(1);
    let most_values = values.max().unwrap_or(1);
    let most_heap = lines.map(|it| it.line).max().unwrap_or(1);
    let heap_step = (most_heap / TICKS / 2).next_power_of_two();
    let x = |values: u64| (values as f64 / most_values as f64 * WIDTH).round();
    let y = |heap: u64| (HEIGHT - heap as f64 / most_heap as f64 * HEIGHT).round();

    let series = report.decoders.iter().enumerate().map(|(index, decoder)| {
        let points = candidates
            .iter()
            .map(|it| (x(it.bounds.max_values), &it.decoders[index]));
        context! {
            name => decoder.name,
            line => Vec::from_iter(points.clone().map(|(x, it)| (x, y(it.line)))),
            peaks => Vec::from_iter(points.filter_map(|(x, it)| Some((x, y(it.peak?))))),
        }
    });
    let ticks = |step: u64, most: u64| (0..=most / step).map(move |index| index * step);
    let figures = context! {
        width => WIDTH,
        height => HEIGHT,
        bytes => ByteSize(max_bytes).to_string(),
        series => Vec::from_iter(series),
        x_ticks => Vec::from_iter(ticks(value_step, most_values).map(|it| (x(it), number(it)))),
        y_ticks => Vec::from_iter(ticks(heap_step, most_heap).map(|it| (y(it), ByteSize(it).to_string()))),
    };
    Ok(Environment::new().render_str(include_str!("memory.svg.jinja"), figures)? + "\n")
}
