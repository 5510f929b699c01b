//! Doctests, which are compiled as they run, and are known by their item, since a line can move.

use super::libtest;
use crate::test::Outcome;

/// What a doctest documents, such as `src/lib.rs - add`, and its line if the name has one.
fn parse(name: &str) -> (&str, Option<u32>) {
    let parts = name.rsplit_once("(line ");
    let parts = parts.and_then(|(item, rest)| Some((item, rest.split_once(')')?.0.parse().ok()?)));
    parts.map_or((name.trim_end(), None), |(item, line)| {
        (item.trim_end(), Some(line))
    })
}

pub fn is_doctest(name: &str) -> bool {
    name.contains(" -")
}

/// Those of `all` on the item of `name`, and nearest to its line if it has one.
pub fn find<'a>(name: &str, all: &'a [String]) -> Vec<&'a str> {
    let (item, line) = parse(name);
    let distance = |it: &&str| Some(parse(it).1?.abs_diff(line?));
    let mut found = Vec::from_iter(
        all.iter()
            .map(String::as_str)
            .filter(|it| parse(it).0 == item),
    );
    let nearest = found.iter().map(distance).min();
    found.retain(|it| Some(distance(it)) == nearest);
    found
}

/// A filter that selects the doctest and few others. rustdoc splits filters at spaces.
pub fn filter(name: &str) -> &str {
    let (item, _) = parse(name);
    item.split(' ').rfind(|word| *word != "-").unwrap_or(item)
}

/// How the doctest `name`, one of `all` on clean source, fared in the `output` of rustdoc.
///
/// It keeps its place among those of its item, unless the edit has added or removed one.
pub fn outcome(name: &str, all: &[String], output: &str) -> Option<Outcome> {
    let (item, line) = parse(name);
    let siblings = Vec::from_iter(all.iter().map(|it| parse(it)).filter(|it| it.0 == item));
    let mut results = Vec::from_iter(libtest::results(output).filter(|it| parse(it.0).0 == item));
    results.sort_by_key(|it| parse(it.0).1);
    let place = siblings.iter().filter(|it| it.1 < line).count();
    let &(name, result) = results
        .get(place)
        .filter(|_| results.len() == siblings.len())?;
    let is_own = |block: &&str| parse(block.lines().next().unwrap_or_default()) == parse(name);
    let said = output
        .split("\n---- ")
        .skip(1)
        .find(is_own)
        .unwrap_or(output);
    Some(match result {
        "ok" => Outcome::Passed,
        "FAILED" if !said.contains("Couldn't compile the test") => Outcome::Failed,
        "FAILED" => Outcome::Unbuilt("the doctest does not compile".into()),
        _ => Outcome::Skipped,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all() -> [String; 3] {
        [
            "a.rs - f (line 9)",
            "a.rs - f (line 15)",
            "a.rs - g (line 30)",
        ]
        .map(String::from)
    }

    #[test]
    fn a_line_only_breaks_a_tie() {
        let all = all();
        assert_eq!(find("a.rs - g (line 9)", &all), [&all[2]]);
        assert_eq!(find("a.rs - f (line 13)", &all), [&all[1]]);
        assert_eq!(find("a.rs - f", &all), all[..2]);
        assert_eq!([filter(&all[0]), filter("a.rs - (line 1)")], ["f", "a.rs"]);
    }

    #[test]
    fn a_doctest_is_followed_to_its_new_line_and_must_compile() {
        let all = all();
        let moved = "test a.rs - f (line 21) ... FAILED\ntest a.rs - f (line 15) ... ok\n";
        assert_eq!(outcome(&all[0], &all, moved), Some(Outcome::Passed));
        assert_eq!(outcome(&all[1], &all, moved), Some(Outcome::Failed));
        let unbuilt =
            format!("{moved}---- a.rs - f (line 21) stdout ----\nCouldn't compile the test.");
        assert!(matches!(
            outcome(&all[1], &all, &unbuilt),
            Some(Outcome::Unbuilt(_))
        ));
        assert_eq!(
            outcome(&all[0], &all, "test a.rs - f (line 9) ... FAILED"),
            None
        );
    }
}
