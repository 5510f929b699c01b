//! What each two oracles were compared on, since agreeing about nothing is no pass.

use std::collections::BTreeMap;

use jsontally_report::diff::Diff;

use super::readings::{Ground, Readings, pairs};
use crate::OracleInfo;

/// For each pair of oracles, the most that they were compared on.
pub(super) struct Grounds(Vec<([usize; 2], Ground)>);

impl Grounds {
    pub(super) fn new(oracles: usize) -> Self {
        Self(pairs(oracles).map(|it| (it, Ground::Nothing)).collect())
    }

    /// Says whether any values were compared on this input.
    pub(super) fn add(&mut self, readings: &Readings) -> bool {
        let mut has_values = false;
        for (pair, most) in &mut self.0 {
            if *most != Ground::Values || !has_values {
                let ground = readings.ground(*pair);
                has_values |= ground == Ground::Values;
                *most = ground.max(*most);
            }
        }
        has_values
    }

    /// Fills in what was not compared, and returns why that is no pass if two decoders were compared
    /// on less than `enough`. The ways of one decoder count as two only if there is no other.
    pub(super) fn report(
        &self,
        oracles: &[OracleInfo],
        enough: Ground,
        report: &mut Diff,
    ) -> Option<String> {
        let mut of_decoders = BTreeMap::new();
        for &(pair, ground) in &self.0 {
            match ground {
                Ground::Nothing => report
                    .never_compared
                    .push(pair.map(|it| oracles[it].name.clone())),
                Ground::Acceptance => {}
                Ground::Values => pair
                    .iter()
                    .for_each(|&it| report.oracles[it].acceptance_only = false),
            }
            let decoders = pair.map(|it| oracles[it].decoder.clone());
            let most = of_decoders.entry(decoders).or_insert(ground);
            *most = ground.max(*most);
        }
        let is_one_decoder = of_decoders.len() == 1;
        of_decoders.retain(|_, ground| *ground != Ground::Values);
        report.no_values.extend(of_decoders.keys().cloned());
        of_decoders.retain(|[a, b], ground| *ground < enough && (a != b || is_one_decoder));
        let ([first, second], _) = of_decoders.pop_first()?;
        let pairs = match of_decoders.len() {
            _ if first == second => format!("the ways of {first}"),
            0 => format!("{first} and {second}"),
            more => format!("{first} and {second}, nor for {more} more pairs of decoders"),
        };
        Some(format!(
            "no value was compared for {pairs}: both have to accept an input and report its value, \
             which for a struct is the member v; or pass --allow-acceptance-only"
        ))
    }
}
