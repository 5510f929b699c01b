//! Door against door: both give the same answer for everything that an engine can say.

use connector::flows::{Event, Outcome};
use serde_json::json;

use crate::support::flows::{Door, World};

/// With no wildcard, a new kind of answer cannot be left out of the table.
fn expected(outcome: &Outcome) -> Result<&'static str, (u16, &'static str)> {
    match outcome {
        Outcome::Completed => Ok("completed"),
        Outcome::Screen(..) | Outcome::Waiting(..) => Ok("paused"),
        Outcome::InvalidScreenInput(_) => Err((400, "INVALID_SCREEN_INPUT")),
        Outcome::InvalidSignal(_) => Err((400, "INVALID_SIGNAL")),
        Outcome::Forbidden => Err((403, "PERMISSION_DENIED")),
        Outcome::NotFound => Err((404, "RESOURCE_NOT_FOUND")),
        Outcome::Conflict => Err((409, "RESOURCE_CONFLICT")),
        Outcome::Unavailable => Err((503, "SERVICE_UNAVAILABLE")),
        Outcome::Failed(..) => Err((400, "FLOW_FAILED")),
    }
}

fn every_outcome() -> [Outcome; 10] {
    [
        Outcome::Completed,
        Outcome::Screen("id".into(), Vec::new()),
        Outcome::Waiting("id".into(), Event::Timer),
        Outcome::InvalidScreenInput(vec!["a problem".into()]),
        Outcome::InvalidSignal("$user".into()),
        Outcome::Forbidden,
        Outcome::NotFound,
        Outcome::Conflict,
        Outcome::Unavailable,
        Outcome::Failed(3, anyhow::anyhow!("the step broke")),
    ]
}

#[tokio::test]
async fn both_doors_agree_on_every_engine_answer() {
    let world = World::new().await;
    let run = world.start("relaunch").await;
    let ask = async |door, outcome| {
        *world.engine.answer.lock().unwrap() = Some(outcome);
        world.resume(door, "alice", &run, json!({})).await
    };
    for (for_mcp, for_rest) in every_outcome().into_iter().zip(every_outcome()) {
        let expected = expected(&for_mcp)
            .map(|status| json!(status))
            .map_err(|code| json!(code));
        let answer = ask(Door::Mcp, for_mcp).await;
        assert_eq!(answer, ask(Door::Rest, for_rest).await);
        let answer = answer.map(|envelope| envelope["result"]["status"].clone());
        assert_eq!(
            answer.map_err(|error| json!([error["status"], error["code"]])),
            expected
        );
    }
}
