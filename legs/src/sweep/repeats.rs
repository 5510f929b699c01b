//! How often a test runs, so that chance does not pass for a catch.
//!
//! A test that passes with the chance p is green g times and red r times with the chance
//! p^g × (1 − p)^r. With g = r that is highest for a fair coin, where it is 4^−r.

use std::time::Duration;

use crate::test::Run;

/// A test that should be green and is not runs up to this often, which tells flaky from broken.
pub const TO_EXPLAIN: usize = 10;

/// Each costs the whole limit.
pub const TO_HANG: usize = 2;

/// A time limit shows a hang only if it is this many times what the test takes without the defect.
pub const ROOM_TO_HANG: u32 = 4;

/// How costly a test is to repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pace {
    Quick,
    Usual,
    Slow,
}

impl Pace {
    pub fn of(run: &Run) -> Self {
        // With room for the clock's noise, and for the start of a tool that does not time its tests.
        let is_slow = match run.own {
            Some(own) => own > Duration::from_millis(2500),
            None => run.wall > Duration::from_secs(10),
        };
        match run.wall {
            _ if is_slow => Self::Slow,
            wall if wall < Duration::from_millis(750) => Self::Quick,
            _ => Self::Usual,
        }
    }

    /// The runs with the defect.
    pub fn red(self) -> usize {
        match self {
            Self::Quick => 7,
            Self::Usual => 5,
            Self::Slow => 2,
        }
    }

    /// The runs after the defect. One came before it; the control's may be retried, so is not counted.
    pub fn green_again(self) -> usize {
        self.red() - 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test::Outcome;

    #[test]
    fn no_coin_of_two_seconds_is_caught_once_in_a_thousand() {
        for (wall, own) in [
            (0.01, Some(0.0)),
            (2.1, Some(2.1)),
            (30.0, Some(2.0)),
            (5.0, None),
        ] {
            let pace = Pace::of(&Run {
                outcome: Outcome::Passed,
                remark: None,
                wall: Duration::from_secs_f64(wall),
                own: own.map(Duration::from_secs_f64),
            });
            let (green, red) = (1 + pace.green_again() as i32, pace.red() as i32);
            for passes in (0..=1000).map(|it| f64::from(it) / 1000.0) {
                assert!(
                    passes.powi(green) * (1.0 - passes).powi(red) < 0.001,
                    "{pace:?}"
                );
            }
        }
    }

    #[test]
    fn a_test_is_slow_by_its_own_time_and_quick_by_what_it_costs() {
        for (wall, own, pace) in [
            (749, None, Pace::Quick),
            (750, Some(0), Pace::Usual),
            (60_000, Some(2500), Pace::Usual),
            (2501, Some(2501), Pace::Slow),
            (10_000, None, Pace::Usual),
            (10_001, None, Pace::Slow),
        ] {
            let run = Run {
                outcome: Outcome::Passed,
                remark: None,
                wall: Duration::from_millis(wall),
                own: own.map(Duration::from_millis),
            };
            assert_eq!(Pace::of(&run), pace, "{wall} {own:?}");
        }
    }
}
