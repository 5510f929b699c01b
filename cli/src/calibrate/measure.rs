//! Decodes the hostile shapes and records their peak heap.

use std::collections::BTreeSet;

use indicatif::ProgressBar;
use jsontally::{Decoder, Limits};
use jsontally_oracles::Meter;
use jsontally_oracles::shapes::Shape;
use serde::Serialize;

use super::plan::{Bounds, Workload, round_down};

/// Past either of these, a sweep would take minutes or gigabytes, so only the line is given.
pub const MOST_MEASURED: Bounds = Bounds {
    max_values: 1_100_000,
    max_bytes: 8 << 20,
};

/// What each decoder can take for one body under one pair of limits.
#[derive(Serialize)]
pub struct Candidate {
    #[serde(flatten)]
    pub bounds: Bounds,
    pub decoders: Vec<Worst>,
}

#[derive(Serialize)]
pub struct Worst {
    pub decoder: &'static str,
    /// What the published line allows.
    pub line: u64,
    /// The highest peak and its shape, if any was measured.
    pub peak: Option<u64>,
    pub shape: Option<&'static str>,
}

/// 1 MiB of one shape, without the limits and with them.
#[derive(Serialize)]
pub struct Guarded {
    pub shape: &'static str,
    pub values: u64,
    pub decoders: Vec<BeforeAndAfter>,
}

#[derive(Serialize)]
pub struct BeforeAndAfter {
    pub decoder: &'static str,
    pub before: u64,
    pub after: u64,
    /// The limit that refused it.
    pub refused: Option<&'static str>,
}

pub fn all(
    meter: Meter,
    workload: &Workload<'_>,
    lowest: Bounds,
    guard: Bounds,
) -> (Vec<Candidate>, Vec<Guarded>) {
    let values = lowest.max_values;
    let around = [values / 4, values / 2, values, values * 2].map(round_down);
    let around = around.map(|max_values| Bounds {
        max_values: max_values.max(1),
        ..lowest
    });
    let bounds: BTreeSet<_> = around.into_iter().chain([guard]).collect();

    let progress = ProgressBar::new(((bounds.len() + 1) * Shape::ALL.len()) as u64);
    let candidates = (bounds.into_iter())
        .map(|bounds| sweep(meter, workload, bounds, &progress))
        .collect();
    let shapes = (progress.wrap_iter(Shape::ALL.iter()))
        .map(|shape| guarded(meter, workload.decoders, shape, workload.limits(guard)))
        .collect();
    progress.finish_and_clear();
    (candidates, shapes)
}

fn sweep(meter: Meter, workload: &Workload, bounds: Bounds, progress: &ProgressBar) -> Candidate {
    let unmeasured = |decoder: &Decoder| Worst {
        decoder: decoder.name(),
        line: decoder.heap_bound().at(bounds.max_values, bounds.max_bytes),
        peak: None,
        shape: None,
    };
    let mut decoders: Vec<_> = workload.decoders.iter().map(unmeasured).collect();
    let within_reach = bounds.max_values <= MOST_MEASURED.max_values
        && bounds.max_bytes <= MOST_MEASURED.max_bytes;
    let limits = workload.limits(bounds);
    for shape in Shape::ALL {
        progress.inc(1);
        let Some(body) = within_reach.then(|| shape.at(limits)).flatten() else {
            continue;
        };
        for (worst, &decoder) in decoders.iter_mut().zip(workload.decoders) {
            let admitted = limits.with_dialect(decoder.dialect()).check(&body).is_ok();
            // Quoting a string in an error is slow, and no shape has a longer one than this.
            let peak = admitted.then(|| match shape.name() {
                "one long string" => meter.decoding(decoder, &body),
                _ => meter.building(decoder, &body),
            });
            if peak > worst.peak {
                (worst.peak, worst.shape) = (peak, Some(shape.name()));
            }
        }
    }
    Candidate { bounds, decoders }
}

fn guarded(meter: Meter, decoders: &[Decoder], shape: &Shape, limits: Limits) -> Guarded {
    let body = shape.filling(1 << 20);
    let measure = |&decoder: &Decoder| {
        let before = meter.decoding(decoder, &body);
        let (verdict, counting) =
            meter.peak(|| limits.with_dialect(decoder.dialect()).check(&body));
        BeforeAndAfter {
            decoder: decoder.name(),
            before,
            after: verdict.map_or(counting, |_| counting.max(before)),
            refused: verdict.err().map(|refusal| refusal.limit().name()),
        }
    };
    Guarded {
        shape: shape.name(),
        values: jsontally::count(&body),
        decoders: decoders.iter().map(measure).collect(),
    }
}
