//! The report of `check` for a terminal.

use std::io::{self, Write};

use jsontally_oracles::Law;
use jsontally_oracles::text::quantity;
use jsontally_report::check::{Check, Crash, Found, Skip, Status, Waiver};

use crate::output::{self, BAD, NOTABLE, label, printable, row};

pub const IDLE: &str = "built nothing, so any count would pass against it";

pub fn print(out: &mut impl Write, check: &Check) -> io::Result<()> {
    print_totals(out, check)?;
    print_profiles(out, check)?;
    (super::fuzzing::notes(check.fuzzing.as_ref()).iter())
        .try_for_each(|it| label(out, "NOTE", it))?;
    print_notes(out, &check.skipped, &check.waivers)?;
    writeln!(out)?;
    print_faults(out, &check.crashes, &check.findings)?;
    for name in &check.idle {
        writeln!(out, "{BAD}{name} {IDLE}{BAD:#}\n")?;
    }
    let summary = format!("{}; {:.1} s", conclusion(check), check.seconds);
    output::verdict(out, check.status, &summary)
}

pub fn print_notes(out: &mut impl Write, skipped: &[Skip], waivers: &[Waiver]) -> io::Result<()> {
    for Skip { name, reason } in skipped {
        label(out, "SKIP", &format!("{name}: {reason}"))?;
    }
    (waivers.iter()).try_for_each(|it| label(out, "WAIVER", &use_of(it)))
}

pub fn print_faults(out: &mut impl Write, crashes: &[Crash], findings: &[Found]) -> io::Result<()> {
    for it in crashes {
        let (oracle, detail) = (&it.oracle, printable(&it.detail));
        writeln!(out, "{NOTABLE}{oracle}{NOTABLE:#} {detail}")?;
        writeln!(out, "  input:  {}\n  replay: {}\n", it.excerpt, it.command)?;
    }
    for it in findings {
        let (law, dialect, detail) = (&it.law, &it.dialect, printable(&it.detail));
        let dialect = (law != Law::Agree.name()).then(|| format!(" ({dialect})"));
        writeln!(
            out,
            "{BAD}law {law} is broken{BAD:#}{}: {detail}",
            dialect.unwrap_or_default()
        )?;
        writeln!(out, "  from:   {}", it.shrunk_from)?;
        (it.after.iter()).try_for_each(|it| writeln!(out, "  after:  {it}"))?;
        writeln!(out, "  input:  {}\n  replay: {}\n", it.excerpt, it.command)?;
    }
    Ok(())
}

pub fn use_of(waiver: &Waiver) -> String {
    let Waiver { covers, reason, .. } = waiver;
    match waiver.matched {
        0 => format!("matches nothing: {covers} ({reason})"),
        times => format!("used {}: {covers} ({reason})", quantity(times, "time")),
    }
}

fn print_totals(out: &mut impl Write, check: &Check) -> io::Result<()> {
    let headings = "oracle|version|dialect|accepted|rejected|built, then rejected|unsupported|crashed|timed out";
    let mut rows = vec![Vec::from_iter(headings.split('|').map(String::from))];
    rows.extend(check.oracles.iter().map(|it| {
        let oracle = row![it.oracle.name, it.oracle.version, it.oracle.dialect];
        let answered = row![it.accepted, it.rejected, it.built_before_error];
        let others = row![it.unsupported, it.crashed, it.timed_out];
        [oracle, answered, others].concat()
    }));
    // The totals leave out the probes, so with those alone there is only the list of oracles.
    if check.inputs == 0 {
        rows.iter_mut().for_each(|row| row.truncate(3));
    }
    output::table(out, 3, &rows)
}

fn print_profiles(out: &mut impl Write, check: &Check) -> io::Result<()> {
    if !check.decoders.is_empty() {
        writeln!(out)?;
    }
    for profile in &check.decoders {
        let (decoder, accepts) = (&profile.decoder, &profile.accepts);
        let bound = match &profile.bounded_by {
            Some(dialect) => format!("the {dialect} dialect bounds it on these inputs"),
            None => "no dialect is known to bound it".to_owned(),
        };
        writeln!(out, "{decoder}: {bound}")?;
        if !accepts.is_empty() {
            writeln!(out, "  beyond JSON it accepts {}", accepts.join("; "))?;
        }
        let mut oracles = check.oracles.iter();
        if oracles.all(|it| it.oracle.decoder != *decoder || it.finished_trees_only) {
            let unseen = "what it builds before an error was not checked";
            writeln!(out, "  it reports only finished trees, so {unseen}")?;
        }
    }
    Ok(())
}

/// What broke, and apart from that what was tried.
pub fn conclusion(check: &Check) -> String {
    let by_law = check.broken_by_law.iter();
    let by_law = String::from_iter(by_law.map(|(law, times)| format!(", {law} on {times}")));
    let mut parts = vec![match check.broken {
        0 if check.status != Status::Pass => "it did not pass".to_owned(),
        0 => "no input breaks a law".to_owned(),
        broken => format!("a law is broken on {}{by_law}", quantity(broken, "input")),
    }];
    let inputs = format!(
        "{} ({} valid)",
        quantity(check.inputs, "input"),
        check.valid
    );
    let decoders = check.oracles.iter().map(|it| &it.oracle.decoder);
    parts.push(tried(&inputs, check.probes, decoders.collect()));
    parts.extend(refused(check.refused));
    let counter = match check.subject {
        Some(_) => "subject",
        None if check.laws.iter().any(|it| it == Law::Agree.name()) => "decoders",
        None => &format!("{} back end", check.backend),
    };
    let laws = check.laws.join(", ");
    parts.extend((!laws.is_empty()).then(|| format!("tested the {counter} for {laws}")));
    parts.extend(check.seed.map(|seed| format!("seed {seed}")));
    let failures = check.oracles.iter().map(|it| it.crashed + it.timed_out);
    let failures = failures.sum::<u64>().max(check.crashes.len() as u64);
    parts.join("; ") + &caveats(&check.skipped, failures, &check.waivers, &check.errors)
}

/// `decoders` has the decoder of each oracle.
pub fn tried(inputs: &str, probes: u64, mut decoders: Vec<&String>) -> String {
    let (probes, oracles) = (
        quantity(probes, "probe"),
        quantity(decoders.len(), "oracle"),
    );
    decoders.dedup();
    let decoders = quantity(decoders.len(), "decoder");
    format!("tried {inputs} and {probes} against {oracles} of {decoders}")
}

pub fn refused(inputs: u64) -> Option<String> {
    (inputs > 0).then(|| format!("refused {inputs} more"))
}

/// What a verdict has to be read with.
pub fn caveats(skipped: &[Skip], failures: u64, waivers: &[Waiver], errors: &[String]) -> String {
    let caveats = [
        (skipped.len() as u64, "oracles skipped"),
        (failures, "crashes or timeouts of an oracle"),
        (waivers.iter().map(|it| it.matched).sum(), "waived"),
        (errors.len() as u64, "errors"),
    ];
    let caveats = caveats.into_iter().filter(|(number, _)| *number > 0);
    String::from_iter(caveats.map(|(number, what)| format!("; {what}: {number}")))
}
