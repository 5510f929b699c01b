//! For `prove`: its covering inputs on every back end, at every lane, word and chunk edge.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::ON_THE_MODEL;
use super::part::{self, Part};
use super::toolchain::Probe;
use crate::ladder::Rung;
use crate::{text, workspace};

/// A line for each machine. An input on which a back end differs is kept in `findings`.
pub fn rungs(cover: &Path, findings: &Path) -> Result<Vec<Rung>> {
    let compare = |probe: &Probe, backend: &str| {
        let printed = probe.run("edges", &[backend], cover)?;
        match verdict(&printed, backend)? {
            Verdict::Absent => Ok(None),
            Verdict::Agrees(scans) => Ok(Some(format!("{backend} agrees in {scans} scans"))),
            Verdict::Differs(input) => {
                let path = findings.join(format!("input-{backend}"));
                workspace::write(&path, input)?;
                let replay = text::shell_words([workspace::relative(&path)]);
                bail!("{backend} differs from scalar; where it runs, jsontally repro {replay}")
            }
        }
    };
    let required = |probe: &Probe, backend| match compare(probe, backend)? {
        Some(detail) => Ok(detail),
        None => bail!("the probe has no {backend} back end"),
    };
    let host = || {
        let probe = Probe::host()?;
        let mut details = vec![required(&probe, "portable")?];
        for backend in ["avx2", "avx512"] {
            let skip = || format!("SKIP {backend}, which this CPU lacks");
            details.push(compare(&probe, backend)?.unwrap_or_else(skip));
        }
        Ok(details.join("; "))
    };
    let parts: [Part; 4] = [
        ("host", &host),
        ("avx512", &|| {
            Ok(required(&Probe::avx512_model()?, "avx512")? + ON_THE_MODEL)
        }),
        ("aarch64", &|| required(&Probe::aarch64()?, "neon")),
        ("wasm32", &|| required(&Probe::wasm32()?, "simd128")),
    ];
    part::run_all("prove/edges", &parts)
}

#[derive(Debug, PartialEq)]
enum Verdict {
    Absent,
    Agrees(u64),
    Differs(Vec<u8>),
}

fn verdict(printed: &str, backend: &str) -> Result<Verdict> {
    match Vec::from_iter(printed.split_whitespace())[..] {
        [other] if other != backend => Ok(Verdict::Absent),
        [ran, "agrees", scans] if ran == backend => {
            let scans = scans.parse()?;
            ensure!(scans > 0, "{backend} was given no input");
            Ok(Verdict::Agrees(scans))
        }
        [ran, "differs", input] if ran == backend => Ok(Verdict::Differs(hex::decode(input)?)),
        _ => bail!("the probe printed {printed:?}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_scans_on_the_back_end_that_was_asked_for_agree() {
        let of = |printed| verdict(printed, "neon").ok();
        assert_eq!(of("neon\nagrees 18\n"), Some(Verdict::Agrees(18)));
        assert_eq!(
            of("neon\ndiffers 5b\n"),
            Some(Verdict::Differs(b"[".into()))
        );
        assert_eq!(of("portable\n"), Some(Verdict::Absent));
        for printed in ["", "neon\n", "neon\nagrees 0\n", "portable\nagrees 18\n"] {
            assert_eq!(of(printed), None, "{printed}");
        }
    }
}
