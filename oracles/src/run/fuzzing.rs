//! The order of things in `fuzz`.

use std::time::Duration;

use super::{Judge, Run};
use crate::fuzzer::{Fuzzer, SHORT_PROBE_BYTES};
use crate::inputs::probes;
use crate::{Campaign, Error};

/// Coverage finds most of what it can in less time than the long probes take, so it goes first.
const FIRST_TURN: Duration = Duration::from_secs(10);

impl Run<'_> {
    pub(super) fn fuzz<J: Judge>(
        &mut self,
        campaign: Campaign,
        judge: &mut J,
    ) -> Result<(), Error> {
        let (duration, everyone) = (campaign.duration, self.panel.everyone());
        let mut fuzzer = Fuzzer::new(J::AIM, campaign, &self.panel.oracles());
        let mut turns = || {
            self.feed(fuzzer.until(duration.min(FIRST_TURN)), &everyone, judge)?;
            fuzzer.pause();
            judge.catch_up(self)?;
            self.fail_fast(judge)?;
            self.feed(
                &mut probes::of_length(SHORT_PROBE_BYTES + 1..),
                &everyone,
                judge,
            )?;
            self.feed_long_probes(judge)?;
            self.feed(fuzzer.until(duration), &everyone, judge)
        };
        let result = turns();
        self.so_far.fuzzing = Some(fuzzer.report());
        result
    }
}
