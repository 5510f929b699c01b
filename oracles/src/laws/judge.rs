//! The judge of `check` and `fuzz`: holds each input to the laws, and adds it all up to a report.

use jsontally_report::check::{Check, OracleTotals, Profile as Profiled};
use jsontally_scanner::Backend;

use super::matrix::Rows;
use super::profile::Profile;
use super::{Effort, Judgement, Law};
use crate::inputs::{Aim, Input};
use crate::run::{Judge, Run};
use crate::{Error, Guard, OracleInfo, Outcome, Plan, Row, Settings};

/// Holds the counter and the adapters to their laws on the inputs of `plan`, or behind a guard the
/// decoders to [`Law::Agree`]. Once the oracles have started, any failure is in the report.
pub fn check(settings: &Settings, plan: Plan) -> Result<Check, Error> {
    if settings.selection.guard != Guard::NONE {
        return super::agreement::check(settings, plan);
    }
    let mut run = Run::new(settings, &plan, None)?;
    let mut laws = Laws::new(&run.panel.oracles());
    run.all(plan, &mut laws);
    if !run.has_stopped
        && let Err(error) = laws.find_idle(&mut run)
    {
        run.stop(&error);
    }
    Ok(laws.report(run))
}

#[derive(Default)]
pub(super) struct Laws {
    oracles: Vec<Watched>,
    /// One for each decoder.
    profiles: Vec<(String, Profile)>,
    tested: [bool; Law::ALL.len()],
    rows: Rows,
    report: Check,
}

#[derive(Default)]
struct Watched {
    totals: OracleTotals,
    profile: usize,
    builds_before_errors: bool,
    has_faulty_adapter: bool,
}

impl Judge for Laws {
    const AIM: Aim = Aim::Counts;
    const BATCH_BYTES: usize = 4 << 20;

    fn judge(&mut self, run: &mut Run, inputs: &[Input], rows: &[Row]) -> Result<(), Error> {
        let (oracles, is_generated) = (run.panel.oracles(), run.seed.is_some());
        let mut judgements = run.panel.map(inputs, |at, input| {
            let effort = effort(input, is_generated);
            Judgement::of(&oracles, &input.bytes, &rows[at], effort)
        });
        self.take(run, inputs, rows, &mut judgements)
    }

    /// The answers of a faulty adapter are worthless.
    fn wants_pairs(&self, place: usize, oracle: &OracleInfo, of_all: bool) -> bool {
        (of_all || oracle.is_added()) && !self.oracles[place].has_faulty_adapter
    }
}

impl Laws {
    pub(super) fn new(oracles: &[OracleInfo]) -> Self {
        let mut laws = Self::default();
        for ways in oracles.chunk_by(|a, b| a.decoder == b.decoder) {
            for way in ways {
                let mut watched = Watched::default();
                (watched.totals.oracle, watched.profile) = (way.described(), laws.profiles.len());
                laws.oracles.push(watched);
            }
            laws.profiles
                .push((ways[0].decoder.clone(), Profile::default()));
        }
        laws
    }

    /// Charges what the inputs break, and adds them to the report.
    pub(super) fn take(
        &mut self,
        run: &mut Run,
        inputs: &[Input],
        rows: &[Row],
        judgements: &mut [Judgement],
    ) -> Result<(), Error> {
        let charged = run.charge(inputs, judgements.iter_mut().map(|it| &mut it.violations));
        let oracles = run.panel.oracles();
        for ((input, row), judgement) in inputs.iter().zip(rows).zip(&*judgements) {
            self.record(input, row, judgement);
            self.rows.add(input, row, judgement, &oracles);
        }
        charged
    }

    fn record(&mut self, input: &Input, row: &Row, judgement: &Judgement) {
        let (probe, broken) = (input.purpose(), &judgement.violations);
        (self.tested.iter_mut().zip(judgement.tested)).for_each(|(so_far, now)| *so_far |= now);
        if probe.is_none() {
            self.report.bytes += input.bytes.len() as u64;
            self.report.valid += u64::from(judgement.held.is_some());
        }
        for same_law in broken.chunk_by(|a, b| a.law == b.law) {
            *self
                .report
                .broken_by_law
                .entry(same_law[0].law.to_string())
                .or_default() += 1;
        }
        for (oracle, outcome) in self.oracles.iter_mut().zip(row.outcomes()) {
            let name = Some(&oracle.totals.oracle.name);
            let mut own = broken
                .iter()
                .filter(|it| it.oracle.as_ref() == name)
                .peekable();
            let is_blamed = own.peek().is_some();
            oracle.has_faulty_adapter |= own.any(|it| it.law == Law::Adapter);
            oracle.totals.broken += u64::from(is_blamed);
            oracle.builds_before_errors |= matches!(outcome, Outcome::Rejected(1..));
            let profile = &mut self.profiles[oracle.profile].1;
            profile.compare(judgement, outcome);
            match probe {
                Some(purpose) => profile.note(purpose, judgement, outcome),
                None => add(&mut oracle.totals, outcome),
            }
        }
    }

    /// Any count passes against an oracle that builds nothing. But the inputs need not hold anything
    /// that each oracle builds, so such a one is tried on others.
    fn find_idle(&mut self, run: &mut Run) -> Result<(), Error> {
        for (place, Watched { totals, .. }) in self.oracles.iter().enumerate() {
            let name = &totals.oracle.name;
            if totals.values == 0 {
                match run.panel.built_from_plain_json(place)? {
                    Some(0) => self.report.idle.push(name.clone()),
                    None => {
                        (run.so_far.errors).push(format!("{name} gives no answer about plain JSON"))
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    pub(super) fn report(mut self, run: Run) -> Check {
        let (selection, seed) = (&run.settings.selection, run.seed);
        self.tested[Law::Crash as usize] = run.settings.fail_on_crash;
        let laws = Law::ALL.iter().filter(|&&it| self.tested[it as usize]);
        let backends = Backend::ALL.iter().filter(|backend| backend.is_available());
        // A run on the user's files makes a claim about those alone, and one that was stopped none.
        self.profiles.retain(|_| seed.is_some() && !run.has_stopped);
        let profiles = self.profiles.iter().map(|(decoder, profile)| Profiled {
            decoder: decoder.clone(),
            accepts: profile.accepts(),
            bounded_by: profile.bounded_by().map(|it| it.to_string()),
        });
        let totals = self.oracles.into_iter().map(|it| OracleTotals {
            finished_trees_only: seed.is_some() && !it.builds_before_errors,
            ..it.totals
        });
        let matrix = self.rows.into_matrix(&run.store);
        let end = run.end(!self.report.idle.is_empty());
        Check {
            status: end.status,
            backend: Backend::best().to_string(),
            backends: backends.map(Backend::to_string).collect(),
            subject: selection.subject.clone(),
            dialect: selection.only_dialect().map(|it| it.to_string()),
            laws: laws.map(Law::to_string).collect(),
            seed,
            inputs: end.inputs,
            broken: end.broken,
            probes: end.probes,
            refused: end.refused,
            oracles: totals.collect(),
            decoders: profiles.collect(),
            skipped: end.skipped,
            errors: end.errors,
            findings: end.findings,
            crashes: end.crashes,
            waivers: end.waivers,
            fuzzing: end.fuzzing,
            matrix,
            ..self.report
        }
    }
}

fn effort(input: &Input, is_generated: bool) -> Effort {
    match input.purpose() {
        Some(_) => Effort::OraclesOnly,
        None if is_generated => Effort::OneExperiment,
        None => Effort::Full,
    }
}

fn add(totals: &mut OracleTotals, outcome: &Outcome) {
    *match outcome {
        Outcome::Accepted(_) => &mut totals.accepted,
        Outcome::Rejected(_) => &mut totals.rejected,
        Outcome::Unsupported(_) => &mut totals.unsupported,
        Outcome::Crashed(_) => &mut totals.crashed,
        Outcome::TimedOut => &mut totals.timed_out,
    } += 1;
    totals.built_before_error += u64::from(matches!(outcome, Outcome::Rejected(1..)));
    totals.values = totals.values.saturating_add(outcome.built().unwrap_or(0));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::RustOracle;

    #[test]
    fn the_users_files_get_every_experiment() {
        let input = Input::file("a".into(), "0".into());
        let efforts = [false, true].map(|is_generated| effort(&input, is_generated));
        assert_eq!(efforts, [Effort::Full, Effort::OneExperiment]);
    }

    #[test]
    fn the_pairs_go_to_added_decoders_or_on_request_but_to_no_faulty_adapter() {
        let built_in = RustOracle::named("jiter/pull").unwrap().info.clone();
        let added = OracleInfo {
            command_hash: Some(Default::default()),
            ..OracleInfo::default()
        };
        let oracles = [built_in, added.clone(), added];
        let mut laws = Laws::new(&oracles);
        laws.oracles[2].has_faulty_adapter = true;
        let wanted = |of_all| [0, 1, 2].map(|it| laws.wants_pairs(it, &oracles[it], of_all));
        assert_eq!(wanted(false), [false, true, false]);
        assert_eq!(wanted(true), [true, true, false]);
    }
}
