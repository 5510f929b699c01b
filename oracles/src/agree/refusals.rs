//! Holds the fast rules to the plain ones.

use std::hash::{DefaultHasher, Hash, Hasher};

use jsontally_rules::{Rule, Rules};

use super::plain;

/// Tries `input` under all the rules, and under some rules, limits and names that it chooses. Each
/// verdict has to be that of the plain rules, however the input is cut into chunks.
pub fn hold_rules(input: &[u8]) -> Result<(), String> {
    let mut hasher = DefaultHasher::new();
    input.hash(&mut hasher);
    let mut random = fastrand::Rng::with_seed(hasher.finish());
    for rules in [Rules::AMBIGUOUS, any_rules(&mut random)] {
        let whole = rules.check(input);
        let found = whole
            .as_ref()
            .map_err(|it| (it.name(), it.offset() as usize));
        let expected = plain::check(&rules, input);
        if found.copied() != expected {
            return Err(format!(
                "{rules:?} give {found:?}, and the plain ones {expected:?}"
            ));
        }
        let (size, mut checker) = (
            random.usize(1..=1 << random.clone().u8(..7)),
            rules.checker(),
        );
        // What an earlier body leaves must not matter.
        let _ = checker.feed(&input[..random.usize(..=input.len())]);
        checker.restart();
        let fed = input.chunks(size).try_for_each(|it| checker.feed(it));
        let in_chunks = fed.and_then(|()| checker.finish());
        if in_chunks != whole {
            return Err(format!(
                "{rules:?} give {whole:?}, but in chunks of {size} {in_chunks:?}"
            ));
        }
    }
    Ok(())
}

fn any_rules(random: &mut fastrand::Rng) -> Rules {
    let chosen = Rule::ALL.iter().copied().filter(|_| random.u8(..3) == 0);
    let rules = chosen.fold(Rules::NONE, Rules::with);
    match random.u8(..6) {
        0 => rules.with_max_members(random.u64(..4)),
        1 => rules.with_max_name_bytes(random.u64(..14)),
        2 => rules.with_names(["v", "a", "A", "k", "É"]),
        _ => rules,
    }
}
