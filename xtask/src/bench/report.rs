//! The benchmark's timings, and the ratios and tables made from them.

use serde::Deserialize;

use crate::machine::Provenance;
use crate::text;

#[derive(Deserialize)]
pub struct Timings {
    rounds: u32,
    rows: Vec<Row>,
    refusal: Refusal,
    /// Its version, if it is installed.
    pub simdjson: Option<String>,
}

#[derive(Deserialize)]
pub struct Row {
    pub input: String,
    group: String,
    bytes: u64,
    /// The best back end comes first.
    pub timings: Vec<Timing>,
}

#[derive(Deserialize)]
pub struct Timing {
    pub pass: String,
    role: String,
    seconds: Option<f64>,
}

#[derive(Deserialize)]
struct Refusal {
    scanned: u64,
    seconds: f64,
}

impl Timings {
    fn group(&self, group: &str) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(move |row| row.group == group)
    }

    /// The inputs on which every pass was tried.
    pub fn compared(&self) -> impl Iterator<Item = &Row> {
        ["file", "ordinary", "hostile"]
            .into_iter()
            .flat_map(|group| self.group(group))
    }
}

impl Row {
    /// In GB/s.
    pub fn speed(&self, pass: &str) -> Option<f64> {
        let timing = self.timings.iter().find(|timing| timing.pass == pass)?;
        Some(self.bytes as f64 / timing.seconds? / 1e9)
    }

    pub fn best(&self) -> Option<f64> {
        self.speed(&self.timings.first()?.pass)
    }

    pub fn fastest_peer(&self) -> Option<f64> {
        let peers = self.timings.iter().filter(|timing| timing.role == "peer");
        peers
            .filter_map(|peer| self.speed(&peer.pass))
            .reduce(f64::max)
    }
}

fn ratio(a: Option<f64>, b: Option<f64>) -> Option<f64> {
    Some(a? / b?)
}

fn figure(value: Option<f64>) -> String {
    value.map_or("n/a".into(), |value| format!("{value:.2}"))
}

fn geometric_mean(ratios: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    let logs: Vec<f64> = ratios
        .map(|ratio| ratio.map(f64::ln))
        .collect::<Option<_>>()?;
    (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
}

pub fn markdown(timings: &Timings, provenance: &Provenance) -> String {
    format!(
        "# Speed\n\n{}\n\
         Each figure is the fastest criterion sample of {} rounds over all inputs. The counter runs \
         with hazards and all five limits on, is built with no compiler flags, and has its count \
         checked on every call. The peers are built with `target-cpu=native`; simd-json's copy of \
         its input is not timed. Stage 1 is simdjson's first stage alone, as its package was built, \
         and is not among the peers. The low token limits are 500 bytes for a string and 32 for a \
         number. Generated inputs are 1 MiB. n/a: the pass rejects that input, or cannot run here.\n\n\
         ![GB/s by input](bench.svg)\n\n## Ratios\n\n{}\n## Further figures\n\n{}\n## GB/s\n\n{}\n\
         ## The rules\n\nEach input is held to all the rules that it passes, without the counter. \
         json-threat-protection runs with its check for repeated names.\n\n{}",
        provenance.markdown(),
        timings.rounds,
        ratios(timings),
        further_figures(timings),
        speeds(timings),
        rules(timings),
    )
}

fn ratios(timings: &Timings) -> String {
    let is_baseline = |row: &&Row| row.input == "citm_catalog";
    let baseline = timings
        .compared()
        .find(is_baseline)
        .or(timings.compared().next());
    let slower = format!(
        "time per byte ÷ that of {}",
        baseline.map_or("", |row| &row.input)
    );
    let head = [
        "input",
        "best back end ÷ fastest peer",
        "avx2 ÷ fastest peer",
        "avx2 ÷ stage 1 on AVX2",
        "lenient ÷ strict",
        "lenient ÷ serde_json skip",
        "time with token limits ÷ without",
        "time in 4 KiB chunks ÷ in one slice",
        &slower,
    ];
    let rows = timings.compared().map(|row| {
        [
            row.input.clone(),
            figure(ratio(row.best(), row.fastest_peer())),
            figure(ratio(row.speed("avx2"), row.fastest_peer())),
            figure(ratio(row.speed("avx2"), row.speed("stage 1, avx2"))),
            figure(ratio(row.speed("lenient"), row.best())),
            figure(ratio(row.speed("lenient"), row.speed("serde_json skip"))),
            figure(ratio(row.speed("no token limits"), row.best())),
            figure(ratio(row.best(), row.speed("4 KiB chunks"))),
            figure(ratio(baseline.and_then(Row::best), row.best())),
        ]
    });
    text::markdown_table(head, rows)
}

fn further_figures(timings: &Timings) -> String {
    let gains = timings
        .group("file")
        .map(|row| ratio(row.best(), row.fastest_peer()));
    let mut rows = vec![[
        "best back end ÷ fastest peer, geometric mean over the files given".to_owned(),
        figure(geometric_mean(gains)),
    ]];
    for row in timings.group("small") {
        rows.extend(row.timings.iter().map(|timing| {
            let label = format!("ns for a body of {} bytes, {}", row.bytes, timing.pass);
            [label, figure(timing.seconds.map(|seconds| seconds * 1e9))]
        }));
    }
    let sizes = timings.group("size");
    rows.extend(sizes.map(|row| {
        [
            format!("GB/s on {} of API rows", row.input),
            figure(row.best()),
        ]
    }));
    let Refusal { scanned, seconds } = timings.refusal;
    let refusal = "to refuse 1 GiB of zeros at 80,000 values";
    rows.push([format!("bytes scanned {refusal}"), scanned.to_string()]);
    rows.push([format!("µs {refusal}"), figure(Some(seconds * 1e6))]);
    text::markdown_table(["what", "figure"], rows)
}

fn rules(timings: &Timings) -> String {
    let rows = timings.group("rules").map(|row| {
        [
            row.input.clone(),
            figure(row.best()),
            figure(ratio(row.best(), row.speed("json-threat-protection"))),
            figure(ratio(row.best(), row.speed("serde_json skip"))),
        ]
    });
    let head = [
        "input",
        "GB/s",
        "÷ json-threat-protection",
        "÷ serde_json skip",
    ];
    text::markdown_table(head, rows)
}

fn speeds(timings: &Timings) -> String {
    let passes = timings.compared().take(1).flat_map(|row| &row.timings);
    let passes: Vec<&str> = passes.map(|timing| timing.pass.as_str()).collect();
    let mut table = format!(
        "| input | {} |\n|{}\n",
        passes.join(" | "),
        " --- |".repeat(passes.len() + 1)
    );
    for row in timings.compared() {
        let cells: Vec<_> = passes.iter().map(|pass| figure(row.speed(pass))).collect();
        table += &format!(
            "| {} | {} |\n",
            text::markdown(&row.input),
            cells.join(" | ")
        );
    }
    table
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn ratios_are_taken_against_the_fastest_peer_that_accepts_the_input() {
        let row = |input, ours| {
            let timings = json!([
                { "pass": "avx2", "role": "backend", "seconds": ours },
                { "pass": "slow", "role": "peer", "seconds": 16.0 },
                { "pass": "fast", "role": "peer", "seconds": 8.0 },
                { "pass": "rejects", "role": "peer", "seconds": null },
                { "pass": "stage 1, avx2", "role": "reference", "seconds": 0.5 },
                { "pass": "no token limits", "role": "variant", "seconds": 2.0 },
                { "pass": "lenient", "role": "variant", "seconds": 10.0 },
            ]);
            json!({ "input": input, "group": "file", "bytes": 1_000_000_000, "timings": timings })
        };
        let rows = [row("<b>", 4.0), row("citm_catalog", 1.0)];
        let timings =
            json!({ "rounds": 1, "rows": rows, "refusal": { "scanned": 1, "seconds": 1.0 } });
        let timings = serde_json::from_value(timings).unwrap();

        let report = markdown(&timings, &Provenance::default());
        assert!(
            report.contains(" | 2.00 | 2.00 | 0.12 | 0.40 | n/a | 2.00 | n/a | 4.00 |"),
            "{report}"
        );
        assert!(report.contains("files given | 4.00 |"), "{report}");
        let chart = crate::bench::chart::svg(&timings).unwrap();
        assert!(chart.contains(r#"<rect y="22" width="60" "#), "{chart}");
        assert!(!(report + &chart).contains("<b>"));
    }
}
