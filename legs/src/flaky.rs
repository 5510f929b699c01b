//! Chance can give a flaky test a perfect record in one leg, before or after another shows it up.

use std::collections::BTreeMap;

use crate::results::{LegResult, TestResult};
use crate::verdict::Verdict;

/// Takes back all that is credited to a test which is flaky in any of `legs`.
///
/// Returns the ids of the legs that are caught no longer.
pub fn distrust(legs: &mut [LegResult]) -> Vec<String> {
    // Stored results may know a test only by its name.
    let id = |test: &TestResult| test.id.as_ref().unwrap_or(&test.name).clone();
    let mut flaky = BTreeMap::new();
    for leg in legs.iter().rev() {
        for test in leg.tests.iter().filter(|it| it.flaky) {
            flaky.insert(id(test), (test.name.clone(), leg.id.clone()));
        }
    }
    let seen = |test: &TestResult| flaky.get(&id(test)).or(flaky.get(&test.name));
    let mut revoked = Vec::new();
    for leg in legs {
        if let Some(red) = &mut leg.red {
            red.retain(|it| flaky.values().all(|(name, _)| name != it));
        }
        if let (Verdict::Caught, Some((name, witness))) =
            (leg.verdict, leg.tests.iter().find_map(seen))
        {
            leg.verdict = Verdict::BaselineFailed;
            leg.detail = format!(
                "{name} is flaky: it both passed and failed on the same source in the leg {witness}"
            );
            revoked.push(leg.id.clone());
        }
    }
    revoked
}
