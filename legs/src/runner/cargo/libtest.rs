//! What a test binary prints. Stable libtest has no JSON, so this reads its list and its totals.

use crate::runner::report::Event;
use crate::runner::{Report, bench};
use crate::support::process::Finished;
use crate::test::{Outcome, Test};

/// The names that `--list` printed.
pub fn listed(output: &str) -> Vec<String> {
    let names = output.lines().filter_map(|it| it.strip_suffix(": test"));
    names.map(String::from).collect()
}

/// Each name in a run of many tests, with its word such as `ok`.
pub fn results(output: &str) -> impl Iterator<Item = (&str, &str)> {
    let lines = output.lines();
    let lines = lines.filter_map(|it| it.strip_prefix("test ")?.rsplit_once(" ... "));
    lines.map(|(name, result)| (name.trim_end_matches(" - should panic"), result))
}

/// One run of `test` alone. An abort prints no totals.
pub fn report(test: &Test, finished: &Finished) -> Report {
    let lines = || finished.stdout.lines();
    if !lines().any(|it| it.ends_with("running 1 test")) {
        let said = bench::opening(finished);
        let error = format!("{said} ({})", finished.ending()).trim().into();
        let others = (!finished.succeeded()).then_some(Outcome::Unstarted(error));
        return Report::new(finished, [], others);
    }
    let end = lines()
        .rfind(|it| it.starts_with("test result: "))
        .map(|totals| {
            let seconds = totals.rsplit_once("finished in ");
            Event::Ended {
                outcome: match finished.succeeded() {
                    true if totals.contains(" 1 ignored") => Outcome::Skipped,
                    false if !totals.contains("ok. 1 passed") => Outcome::Failed,
                    _ => Outcome::Passed,
                },
                seconds: seconds.and_then(|it| it.1.strip_suffix('s')?.parse().ok()),
            }
        });
    let events = [Event::Began].into_iter().chain(end);
    Report::new(finished, events.map(|it| (test.clone(), it)), None)
}
