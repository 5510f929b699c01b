//! The decoders in other languages, and starting those that can run here.

pub(super) mod language;
mod table;
#[cfg(test)]
mod tests;

use rayon::iter::Either;
use rayon::prelude::*;

use super::Child;
use crate::decoders::Needs;
use crate::{OracleInfo, Selection, Skipped};
use table::{DECODERS, Decoder};

/// Every oracle in another language, whether or not it can run here.
pub(crate) fn all() -> impl Iterator<Item = OracleInfo> {
    DECODERS.iter().flat_map(oracles).map(|(_, info)| info)
}

/// Starts those that are selected, side by side, and returns them and those that cannot run.
pub(crate) fn start_built_in(selection: &Selection, needs: &Needs) -> (Vec<Child>, Vec<Skipped>) {
    let started = DECODERS
        .par_iter()
        .with_max_len(1)
        .flat_map_iter(|it| start(it, selection, needs));
    started.partition_map(|it| it)
}

fn oracles(decoder: &Decoder) -> impl Iterator<Item = (&'static str, OracleInfo)> {
    decoder.ways.iter().map(|&(way, dialect, reads)| {
        let mut info = OracleInfo::built_in(decoder.name, way, dialect, reads);
        info.start = decoder.language.start();
        (way, info)
    })
}

/// Builds the decoder's adapter if need be, and starts it once for each way.
fn start(decoder: &Decoder, selection: &Selection, needs: &Needs) -> Vec<Either<Child, Skipped>> {
    let ways = Vec::from_iter(oracles(decoder).filter(|(_, info)| selection.wants(info)));
    if ways.is_empty() {
        return Vec::new();
    }
    let compiling = || (selection.on_compile)(decoder.name);
    let adapter = decoder.language.prepare(&compiling);
    // If this build fails, the report says that there was no coverage.
    let traced =
        (needs.coverage && adapter.is_ok()).then(|| decoder.language.prepare_traced(&compiling));
    let start = |way, info: OracleInfo| {
        let command = adapter.as_ref().map_err(ToString::to_string)?.command(way);
        let traced = traced.iter().flatten().next().map(|it| it.command(way));
        Child::built_in(command, traced, info.filling(&needs.fields), selection)
            .map_err(|failure| format!("the adapter {failure}"))
    };
    let started = |(way, oracle): (_, OracleInfo)| match start(way, oracle.clone()) {
        Ok(child) => Either::Left(child),
        Err(cause) => Either::Right(Skipped {
            oracle,
            reason: format!("{cause}; install {}", decoder.needs),
        }),
    };
    ways.into_iter().map(started).collect()
}
