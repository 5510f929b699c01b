//! The benchmark as a bar chart.

use svg::Document;
use svg::node::element::{Rectangle, Text};

use super::report::{Row, Timings};
use crate::text;

const WIDTH: f64 = 760.0;
const LABELS: f64 = 230.0;
const BAR: f64 = 11.0;
const ROW: f64 = 3.0 * BAR + 10.0;
const COLOURS: [&str; 3] = ["#0b5fa5", "#7fb2dc", "#d98e04"];

fn bars(row: &Row) -> [Option<f64>; 3] {
    [row.best(), row.speed("avx2"), row.fastest_peer()]
}

pub fn svg(timings: &Timings) -> String {
    let rows: Vec<_> = timings.compared().collect();
    let fastest = rows
        .iter()
        .flat_map(|row| bars(row))
        .flatten()
        .fold(0.0, f64::max);
    let scale = (WIDTH - LABELS - 50.0) / fastest;
    let height = ROW * (rows.len() + 1) as f64;
    let label = |x: f64, y: f64, words: &str| Text::new(text::line(words)).set("x", x).set("y", y);
    let bar = |x: f64, y: f64, width: f64, colour: &str| {
        let rectangle = Rectangle::new().set("x", x).set("y", y).set("fill", colour);
        rectangle
            .set("width", width.round())
            .set("height", BAR - 1.0)
    };

    let mut chart = Document::new()
        .set("viewBox", (0, 0, WIDTH, height))
        .set("font-family", "sans-serif")
        .set("font-size", 11)
        .add(bar(0.0, 0.0, WIDTH, "white").set("height", height))
        .add(label(10.0, 22.0, "GB/s, longer is faster"));
    for (index, series) in ["best back end", "AVX2", "fastest peer"]
        .into_iter()
        .enumerate()
    {
        let x = LABELS + 130.0 * index as f64;
        chart = chart
            .add(bar(x, 13.0, BAR, COLOURS[index]))
            .add(label(x + 16.0, 22.0, series));
    }
    for (index, row) in rows.into_iter().enumerate() {
        let top = ROW * (index + 1) as f64;
        chart = chart.add(label(LABELS - 8.0, top + 20.0, &row.input).set("text-anchor", "end"));
        for (series, speed) in bars(row).into_iter().enumerate() {
            let Some(speed) = speed else { continue };
            let (y, width) = (top + BAR * series as f64, (speed * scale).round());
            chart = chart.add(bar(LABELS, y, width, COLOURS[series])).add(label(
                LABELS + width + 4.0,
                y + 9.0,
                &format!("{speed:.1}"),
            ));
        }
    }
    format!("{chart}\n")
}
