//! What the terminal, the page and the Markdown show of `conform`: each decoder, with its ways merged.

use std::io::{self, Write};

use jsontally_oracles::text::quantity;
use jsontally_report::check::{Check, Found, OracleTotals, Status};
use jsontally_report::conform::{Conform, Examined, Fault, Row};
use minijinja::context;
use serde::Serialize;

use super::check_text::{caveats, print_notes};
use super::fuzzing;
use super::render::Document;
use crate::output::{self, BAD, NOTABLE, printable, row};

/// The page and the JSON name them all.
const NAMED_FILES: usize = 3;

#[derive(Serialize)]
struct Decoder<'a> {
    name: &'a str,
    version: &'a str,
    ways: Vec<&'a str>,
    /// The ways that report no value, and so were judged only on what they accept.
    silent: Vec<&'a str>,
    faults: Vec<Merged<'a>>,
    /// Limits, choices and extensions, each under its heading.
    others: [(&'static str, Vec<Merged<'a>>); 3],
}

/// A row, as the first of the ways that share it has it.
#[derive(Serialize)]
struct Merged<'a> {
    row: &'a Row,
    fault: Option<&'a Fault>,
    /// Empty if all do.
    ways: Vec<&'a str>,
    /// `waived` or `known`, if it is a fault that does not fail the run.
    excuse: Option<&'static str>,
    /// The first of the user's files that it explains.
    files: Option<String>,
}

fn decoders(report: &Conform) -> Vec<Decoder<'_>> {
    let decoders = report
        .oracles
        .chunk_by(|a, b| a.oracle.decoder == b.oracle.decoder);
    Vec::from_iter(decoders.map(|ways| {
        let plain = |rows: fn(&Examined) -> &Vec<Row>| {
            merged(ways, |it| {
                Vec::from_iter(rows(it).iter().map(|row| (row, None)))
            })
        };
        Decoder {
            name: &ways[0].oracle.decoder,
            version: &ways[0].oracle.version,
            ways: ways.iter().map(way_of).collect(),
            silent: ways
                .iter()
                .filter(|it| it.values == 0)
                .map(way_of)
                .collect(),
            faults: merged(ways, |it| {
                Vec::from_iter(it.faults.iter().map(|it| (&it.row, Some(it))))
            }),
            others: [
                ("limits", plain(|it| &it.limits)),
                ("choices", plain(|it| &it.choices)),
                ("extensions", plain(|it| &it.extensions)),
            ],
        }
    }))
}

fn files_of(row: &Row) -> Option<String> {
    let (named, more) = row.files.split_at(row.files.len().min(NAMED_FILES));
    let more = (!more.is_empty()).then(|| format!(" and {} more", more.len()));
    (!named.is_empty()).then(|| format!("in {}{}", named.join(", "), more.unwrap_or_default()))
}

fn way_of(it: &Examined) -> &str {
    let way = it
        .oracle
        .name
        .strip_prefix(&it.oracle.decoder)
        .and_then(|it| it.strip_prefix('/'));
    way.unwrap_or(&it.oracle.name)
}

fn merged<'a>(
    ways: &'a [Examined],
    rows: impl Fn(&'a Examined) -> Vec<(&'a Row, Option<&'a Fault>)>,
) -> Vec<Merged<'a>> {
    let mut all = Vec::<Merged>::new();
    for way in ways {
        for (row, fault) in rows(way) {
            let excuse = fault
                .filter(|it| !it.fails())
                .map(|it| if it.waived { "waived" } else { "known" });
            let files = files_of(row);
            match all.iter_mut().find(|it| {
                (&it.row.id, &it.row.detail, it.excuse) == (&row.id, &row.detail, excuse)
            }) {
                Some(same) => {
                    same.ways.push(way_of(way));
                    same.files = same.files.take().or(files);
                }
                None => {
                    let topic = |it: &'a Row| it.id.split('/').next();
                    let after = all.iter().rposition(|it| topic(it.row) == topic(row));
                    all.insert(
                        after.map_or(all.len(), |it| it + 1),
                        Merged {
                            row,
                            fault,
                            ways: vec![way_of(way)],
                            excuse,
                            files,
                        },
                    );
                }
            }
        }
    }
    all.iter_mut()
        .filter(|it| it.ways.len() == ways.len())
        .for_each(|it| it.ways.clear());
    all
}

pub fn document(report: &Conform) -> Document {
    Document {
        page: include_str!("conform.html"),
        markdown: include_str!("conform.md"),
        content: context! {
            status => report.status,
            date => report.date,
            command => report.command,
            version => report.version,
            causes => report.errors,
            skips => report.skipped.len(),
            skipped => report.skipped,
            waivers => report.waivers,
            conclusion => conclusion(report),
            notes => fuzzing::notes(report.fuzzing.as_ref()),
            decoders => decoders(report),
        },
    }
}

pub fn print(out: &mut impl Write, report: &Conform) -> io::Result<()> {
    let decoders = decoders(report);
    decoders.iter().try_for_each(|it| print_decoder(out, it))?;
    if decoders.len() > 1 {
        let mut rows = vec![row!["decoder", "version", "faults", "limits", "extensions"]];
        rows.extend(decoders.iter().map(|it| {
            row![
                it.name,
                it.version,
                it.faults.len(),
                it.others[0].1.len(),
                it.others[2].1.len()
            ]
        }));
        output::table(out, 2, &rows)?;
        writeln!(out)?;
    }
    (fuzzing::notes(report.fuzzing.as_ref()).iter())
        .try_for_each(|it| output::label(out, "NOTE", it))?;
    print_notes(out, &report.skipped, &report.waivers)?;
    output::verdict(
        out,
        report.status,
        &format!("{}; {:.1} s", conclusion(report), report.seconds),
    )
}

fn print_decoder(out: &mut impl Write, decoder: &Decoder) -> io::Result<()> {
    writeln!(
        out,
        "{}",
        printable(&format!("{} {}", decoder.name, decoder.version))
    )?;
    if !decoder.silent.is_empty() {
        writeln!(
            out,
            "  no value was judged for {}",
            printable(&decoder.silent.join(", "))
        )?;
    }
    for it in &decoder.faults {
        let Some(fault) = it.fault else { continue };
        let style = if fault.fails() { BAD } else { NOTABLE };
        let word = it.excuse.unwrap_or("fault");
        writeln!(
            out,
            "  {style}{word}{style:#} {}: {}",
            it.row.id,
            sentence(it, &it.row.detail)
        )?;
        (fault.after.iter()).try_for_each(|it| writeln!(out, "    after:  {it}"))?;
        writeln!(out, "    input:  {}", it.row.excerpt)?;
        (it.row.reading.iter()).try_for_each(|it| writeln!(out, "    reads:  {it}"))?;
        writeln!(out, "    replay: {}", printable(&fault.command))?;
    }
    for (heading, rows) in decoder.others.iter().filter(|it| !it.1.is_empty()) {
        writeln!(out, "  {heading}")?;
        for it in rows {
            let text = match *heading {
                "extensions" => &format!("{}: {:.60}", it.row.detail, it.row.excerpt),
                _ => &it.row.detail,
            };
            writeln!(out, "    {}", sentence(it, text))?;
        }
    }
    writeln!(out)
}

fn sentence(merged: &Merged, text: &str) -> String {
    let ways = (!merged.ways.is_empty()).then(|| merged.ways.join(", "));
    let notes = Vec::from_iter(ways.into_iter().chain(merged.files.clone()));
    printable(&match notes.is_empty() {
        true => text.into(),
        false => format!("{text}  ({})", notes.join("; ")),
    })
}

/// What was found, and apart from that what was tried.
pub fn conclusion(report: &Conform) -> String {
    let decoders = decoders(report);
    let count = |excuse| {
        Vec::from_iter(
            decoders
                .iter()
                .map(|it| it.faults.iter().filter(|it| it.excuse == excuse).count()),
        )
    };
    let (failing, known) = (count(None), count(Some("known")).iter().sum::<usize>());
    let mut parts = vec![match (failing.iter().sum(), report.status) {
        (0, Status::Pass) if decoders.iter().all(|it| it.faults.is_empty()) => {
            "no fault".to_owned()
        }
        (0, Status::Pass) => "no new fault".to_owned(),
        (0_usize, _) => "it did not pass".to_owned(),
        (faults, _) => format!(
            "{} in {}",
            quantity(faults, "fault"),
            quantity(failing.iter().filter(|it| **it > 0).count(), "decoder")
        ),
    }];
    parts.extend(
        report
            .baseline
            .iter()
            .map(|path| format!("known from {path}: {known}")),
    );
    let inputs = quantity(
        report.oracles.iter().map(|it| it.inputs).sum::<u64>(),
        "document",
    );
    parts.push(format!(
        "gave {inputs} to {} of {}",
        quantity(report.oracles.len(), "oracle"),
        quantity(decoders.len(), "decoder")
    ));
    parts.extend((report.files > 0).then(|| format!("tried {}", quantity(report.files, "file"))));
    parts.join("; ") + &caveats(&report.skipped, 0, &report.waivers, &report.errors)
}

/// As far as JUnit and SARIF need it: the faults that fail the run are its findings.
pub fn as_check(report: &Conform) -> Check {
    let totals = |it: &Examined| OracleTotals {
        oracle: it.oracle.clone(),
        broken: it.faults.iter().filter(|it| it.fails()).count() as u64,
        ..OracleTotals::default()
    };
    let findings = report.oracles.iter().flat_map(|oracle| {
        let name = &oracle.oracle.name;
        oracle
            .faults
            .iter()
            .filter(|it| it.fails())
            .map(move |it| Found {
                name: format!("{name} {}", it.row.id),
                law: it.law.clone(),
                detail: format!("{name} {}", it.row.detail)
                    + &files_of(&it.row).map_or(String::new(), |it| format!(", {it}")),
                excerpt: it.row.excerpt.clone(),
                path: it.path.clone(),
                command: it.command.clone(),
                ..Found::default()
            })
    });
    Check {
        status: report.status,
        command: report.command.clone(),
        version: report.version.clone(),
        date: report.date.clone(),
        seconds: report.seconds,
        oracles: report.oracles.iter().map(totals).collect(),
        findings: findings.collect(),
        skipped: report.skipped.clone(),
        errors: report.errors.clone(),
        waivers: report.waivers.clone(),
        ..Check::default()
    }
}
