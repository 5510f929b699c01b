//! Examines the oracles side by side, and adds it all up to a report.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::iter;
use std::sync::atomic::Ordering::Relaxed;

use jsontally_report::conform::{Conform, Examined, Fault};

use super::exam::Exam;
use super::fuzzing::Conformance;
use super::rows::Origin;
use crate::inputs::Input;
use crate::run::Run;
use crate::text::excerpt;
use crate::{Error, Plan, Settings};

/// Sweeps each oracle, and then gives it the inputs of `plan`. The oracles have to be asked for values. The
/// faults of `baseline` are not new.
pub fn conform(
    settings: &Settings,
    plan: Plan,
    baseline: Option<&Conform>,
) -> Result<Conform, Error> {
    let selection = &settings.selection;
    let mut run = Run::new(settings, &Plan::Files(Box::new(iter::empty())), None)?;
    let (files, later) = match plan {
        Plan::Files(files) => (files, None),
        plan => (Box::new(iter::empty()) as _, Some(plan)),
    };
    // Each oracle comes to them in its own time, and a pipe can be read only once.
    let files = Vec::from_iter(files.filter_map(|it| it.map_err(|why| run.stop(&Error(why))).ok()));
    let infos = run.panel.oracles();
    for ways in infos.chunk_by(|a, b| a.decoder == b.decoder) {
        let unread = files
            .iter()
            .find(|file| !ways.iter().any(|it| it.reads.covers(&file.bytes)));
        let decoder = &ways[0].decoder;
        (run.so_far.errors).extend(
            unread.map(|it| format!("no selected way of {decoder} reads a document like {it}")),
        );
    }
    let mut exams = Vec::from_iter(
        run.panel
            .take_all()
            .into_iter()
            .map(|it| Exam::new(it, selection)),
    );
    // A fault gets the id of the first input that shows it, and a baseline needs the same in every
    // run. Only a run that ends at any fault can let the fuzzer, which is quicker, go first.
    let is_fuzzer_first = settings.fail_fast && baseline.is_none();
    exams
        .iter_mut()
        .for_each(|it| it.fails_fast = is_fuzzer_first);
    if (is_fuzzer_first || sweep_all(&mut run, &mut exams, &files))
        && let Some(plan) = later
    {
        run = Run::new(settings, &plan, None)?;
        let waiting = is_fuzzer_first.then(Vec::new);
        run.all(
            plan,
            &mut Conformance {
                exams: &mut exams,
                baseline,
                waiting,
            },
        );
    } else {
        (run.so_far.errors).extend(exams.iter().flat_map(|it| it.panel.complaints()));
    }
    let (mut oracles, mut values) = (Vec::new(), BTreeMap::new());
    for mut exam in exams {
        run.so_far.errors.append(&mut exam.errors);
        run.so_far.probes += exam.report.inputs;
        let name = &exam.oracle.name;
        if let Some(input) = exam.silent_on.as_ref().filter(|_| exam.oracle.is_added()) {
            let input = excerpt(input);
            (run.so_far.errors).push(format!(
                "{name} accepted {input} and reported no value: its adapter has to reply `ok N HEX`"
            ));
        } else if !exam.has_stopped {
            *values.entry(exam.oracle.decoder.clone()).or_insert(0) += exam.report.values;
        }
        oracles.push(with_faults(exam, &mut run, baseline)?);
    }
    let silent = values.into_iter().filter(|(_, values)| *values == 0);
    run.so_far.errors.extend(silent.map(|(name, _)| {
        format!("no value of {name} was judged: select a way that builds a tree")
    }));
    let faults = oracles
        .iter()
        .flat_map(|it| &it.faults)
        .filter(|it| it.fails())
        .count() as u64;
    let end = run.end(faults > 0);
    Ok(Conform {
        status: end.status,
        faults,
        files: files.len() as u64,
        fuzzing: end.fuzzing,
        oracles,
        skipped: end.skipped,
        errors: end.errors,
        waivers: end.waivers,
        ..Conform::default()
    })
}

/// Takes the exams through the sweeps and `files`, and says whether all came to their end.
pub(super) fn sweep_all(run: &mut Run, exams: &mut [Exam], files: &[Input]) -> bool {
    let progress = &run.settings.selection.progress;
    progress.oracles_due.store(exams.len() as u64, Relaxed);
    let mut results = Vec::from_iter(exams.iter().map(|_| Ok(())));
    let mut slowest_first = Vec::from_iter(exams.iter_mut().zip(&mut results));
    slowest_first.sort_by_key(|(exam, _)| Reverse(exam.oracle.start));
    run.panel.side_by_side(slowest_first, |(exam, result)| {
        let files = (files.iter()).map(|it| (Origin::file(it.to_string()), it.bytes.clone()));
        *result = (exam.sweep()).and_then(|()| exam.step(|it| it.try_each("files", files)));
        exam.panel.restart(&[0]);
        exam.panel.forget();
        progress.oracles.fetch_add(1, Relaxed);
    });
    progress.oracles_due.store(0, Relaxed);
    // After a signal, the faults so far still make the verdict.
    if !progress.is_interrupted.load(Relaxed) {
        results
            .iter()
            .filter_map(|it| it.as_ref().err())
            .for_each(|it| run.stop(it));
    }
    results.iter().all(Result::is_ok)
}

/// Saves the findings of an exam.
fn with_faults(exam: Exam, run: &mut Run, baseline: Option<&Conform>) -> Result<Examined, Error> {
    let mut report = exam.report;
    for charged in exam.faults {
        let waived = run.uses_a_waiver(&charged.violation, &charged.input);
        let is_known = charged.is_in(baseline, &exam.oracle);
        let Some(finding) = charged.finding else {
            if !waived {
                run.store
                    .keep_unconfirmed(&charged.violation.detail, &charged.input)?;
            }
            continue;
        };
        let (path, command) = run.store.save(&finding)?;
        report.faults.push(Fault {
            row: charged.row,
            law: charged.violation.law.to_string(),
            new: !is_known,
            waived,
            after: finding.case().after(),
            path,
            command,
        });
    }
    Ok(report)
}
