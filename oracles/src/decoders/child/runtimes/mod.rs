//! The decoders in other languages, and starting those that can run here.

mod language;
mod table;
#[cfg(test)]
mod tests;

use rayon::iter::Either;
use rayon::prelude::*;

use super::Child;
use crate::{OracleInfo, Selection, Skipped};
use table::{DECODERS, Decoder};

/// Every oracle in another language, whether or not it can run here.
pub(crate) fn all() -> impl Iterator<Item = OracleInfo> {
    DECODERS.iter().flat_map(oracles).map(|(_, info)| info)
}

/// Starts those that are selected, side by side, and returns them and those that cannot run.
pub(crate) fn start_built_in(selection: &Selection) -> (Vec<Child>, Vec<Skipped>) {
    let started = DECODERS
        .par_iter()
        .with_max_len(1)
        .flat_map_iter(|it| start(it, selection));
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
fn start(decoder: &Decoder, selection: &Selection) -> Vec<Either<Child, Skipped>> {
    let ways = Vec::from_iter(oracles(decoder).filter(|(_, info)| selection.wants(info)));
    if ways.is_empty() {
        return Vec::new();
    }
    let adapter = (decoder.language).prepare(&|| (selection.on_compile)(decoder.name));
    let start = |way, info| {
        let mut command = adapter.as_ref().map_err(ToString::to_string)?.command();
        command.arg(way);
        Child::built_in(command, info, selection)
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
