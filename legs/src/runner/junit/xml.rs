//! Reads JUnit XML. It has no standard: suites may nest, and either they or their list may be absent.

use anyhow::{Result, ensure};
use quick_xml::events::{BytesStart, Event as Xml};
use quick_xml::{Reader, XmlVersion};

use crate::runner::gist;
use crate::runner::report::Event;
use crate::test::{Outcome, Test};

/// Between the suites, the file and the class of a test.
pub const JOIN: &str = " > ";

/// How Node marks a `failure` outside the test's own code.
const NOT_OF_THE_BODY: [&str; 2] = ["hookFailed", "cancelledByParent"];
/// The frame by which jest calls a hook.
const IN_A_HOOK: &str = "at _callCircusHook (";

/// A `testcase` so far.
struct Case {
    test: Test,
    class: String,
    seconds: Option<f64>,
    outcome: Outcome,
    signal: Option<String>,
}

/// An event or two for each `testcase`. Paths lose the prefix `tree`, which differs between workers.
pub fn events(text: &str, tree: &str) -> Result<Vec<(Test, Event)>> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let (mut events, mut suites, mut case) = (Vec::new(), Vec::new(), None::<Case>);
    let mut depth = 0;
    loop {
        match reader.read_event()? {
            Xml::Start(tag) => match (tag.name().as_ref(), &mut case) {
                (b"testsuite", _) => suites.push(attribute(&tag, "name")?.replace(tree, "")),
                (b"testcase", _) => case = Some(Case::new(&tag, &suites, tree)?),
                (_, Some(case)) => case.add(&tag, &reader.read_text(tag.name())?.decode()?)?,
                _ => depth += 1,
            },
            Xml::End(tag) => match tag.name().as_ref() {
                b"testsuite" => drop(suites.pop()),
                b"testcase" => events.extend(case.take().into_iter().flat_map(Case::events)),
                _ => depth -= 1,
            },
            Xml::Eof => break,
            _ => {}
        }
    }
    ensure!(
        depth == 0 && suites.is_empty() && case.is_none(),
        "it is cut off"
    );
    ensure!(text.contains("<test"), "it has no test suite");
    Ok(events)
}

impl Case {
    fn new(tag: &BytesStart, suites: &[String], tree: &str) -> Result<Self> {
        let [name, class, file] = ["name", "classname", "file"].map(|it| attribute(tag, it));
        let [name, class, file] = [name?, class?, file?].map(|it| it.replace(tree, ""));
        let mut places = [suites, &[file, class.clone()]].concat();
        places.retain(|it| !it.is_empty());
        places.dedup();
        let was_run = !matches!(
            &*attribute(tag, "status")?,
            "notrun" | "disabled" | "skipped"
        );
        Ok(Self {
            test: Test {
                package: places.join(JOIN),
                ..Test::named(name)
            },
            class,
            seconds: attribute(tag, "time")?.parse().ok(),
            outcome: if was_run {
                Outcome::Passed
            } else {
                Outcome::Skipped
            },
            signal: None,
        })
    }

    /// Takes an element of the case. A skip outweighs all, since a test "to do" may fail.
    fn add(&mut self, tag: &BytesStart, text: &str) -> Result<()> {
        let (kind, message) = (attribute(tag, "type")?, attribute(tag, "message")?);
        let is_of_body = match tag.name().as_ref() {
            b"skipped" => {
                self.outcome = Outcome::Skipped;
                return Ok(());
            }
            b"failure" => !NOT_OF_THE_BODY.contains(&&*kind) && !text.contains(IN_A_HOOK),
            // On the JVM any exception is an `error`, and the stack shows where it was thrown.
            b"error" => {
                let method = self.test.name.split(['(', '[']).next().unwrap_or_default();
                text.contains(&format!("at {}.{method}(", self.class))
            }
            _ => return Ok(()),
        };
        if self.outcome == Outcome::Passed {
            self.outcome = match is_of_body {
                true => Outcome::Failed,
                false => Outcome::Unstarted(gist(&format!("{message}\n{text}"))),
            };
            let signal = message.find("signal ").filter(|_| message.contains("(SIG"));
            self.signal = signal.map(|at| gist(&message[at..]));
        }
        Ok(())
    }

    fn events(self) -> impl Iterator<Item = (Test, Event)> {
        let (outcome, seconds) = (self.outcome, self.seconds);
        let events = self.signal.map(Event::Killed).into_iter();
        let events = events.chain([Event::Ended { outcome, seconds }]);
        events.map(move |it| (self.test.clone(), it))
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Result<String> {
    let Some(found) = tag.try_get_attribute(name)? else {
        return Ok(String::new());
    };
    // Node 20 escapes a quote twice.
    let value = found.normalized_value(XmlVersion::Implicit1_0)?;
    Ok(value.trim().replace("&quot;", "\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_red(case: &str) -> bool {
        let events = events(&format!("<testsuite>{case}</testsuite>"), "/tree/").unwrap();
        matches!(
            events[0].1,
            Event::Ended {
                outcome: Outcome::Failed,
                ..
            }
        )
    }

    #[test]
    fn an_error_is_red_only_if_it_passed_through_the_tests_method() {
        for (name, frame, red) in [
            ("adds", "adds", true),
            ("adds(int)[1]", "adds", true),
            ("adds", "addsFixtures", false),
        ] {
            let error = format!("<error><![CDATA[Oops\n\tat a.Sum.{frame}(Sum.java:3)]]></error>");
            let case = format!("<testcase classname='a.Sum' name='{name}'>{error}</testcase>");
            assert_eq!(is_red(&case), red, "{case}");
        }
    }

    #[test]
    fn a_report_must_be_whole() {
        for text in ["", "<html/>", "<testsuites><testsuite><testcase name='a'/>"] {
            assert!(events(text, "/tree/").is_err(), "{text}");
        }
    }
}
