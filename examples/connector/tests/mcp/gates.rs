//! Each check ahead of the engine, at both doors, with the run still parked afterwards.

use serde_json::json;

use crate::support::assert_has;
use crate::support::flows::{DOORS, Door, Paused, World, assert_code, open_action};

const NOT_IMPLEMENTED: (u16, &str) = (501, "NOT_IMPLEMENTED");
const NO_RUN: (u16, &str) = (404, "RESOURCE_NOT_FOUND");
const DENIED: (u16, &str) = (403, "PERMISSION_DENIED");
const DISABLED: (u16, &str) = (409, "ACTION_DISABLED");
const UNCONFIRMED: (u16, &str) = (428, "ACTION_CONFIRMATION_REQUIRED");
const NO_RECORD: (u16, &str) = (404, "RECORD_NOT_FOUND");
const NO_SCREEN: (u16, &str) = (409, "RESOURCE_CONFLICT");

/// The first match is alice's.
const REVOKE: (&str, &str) = (r#"permissions = ["edit"]"#, "permissions = []");
const HIDE: (&str, &str) = ("exposed_to_ai = true", "exposed_to_ai = false");
const DISABLE: (&str, &str) = ("# MORE", "enabled = false\n# MORE");

async fn paused() -> (World, Paused) {
    let world = World::new().await;
    let run = world.start("relaunch").await;
    (world, run)
}

/// `run_action` and both doors refuse alike after this edit.
async fn check_shared_gate(edit: (&str, &str), expected: (u16, &str)) {
    let (world, run) = paused().await;
    world.edit(&[edit]);
    let start = json!({"action": "relaunch", "recordId": 7, "confirm": true});
    let at_start = world.alice.error("run_action", start).await;
    for door in DOORS {
        assert_eq!(world.refused(door, "alice", &run, expected).await, at_start);
    }
    world.assert_resumable(&run).await;
}

#[tokio::test]
async fn the_engine_must_resume_look_up_and_give_screens() {
    let (world, run) = paused().await;
    for (ability, doors) in [
        ("look_up", &DOORS[..]),
        ("screens", &DOORS),
        ("resume", &[Door::Rest]),
    ] {
        world.edit(&[("[users]", &format!("engine.{ability} = false\n[users]"))]);
        for &door in doors {
            world.refused(door, "alice", &run, NOT_IMPLEMENTED).await;
        }
    }
    world.assert_resumable(&run).await;
}

#[tokio::test]
async fn another_users_run_reads_like_an_unknown_or_a_finished_one() {
    let (world, run) = paused().await;
    let finished = world.on_last_screen().await;
    world
        .resume(Door::Mcp, "alice", &finished, json!({}))
        .await
        .unwrap();
    let unknown = Paused {
        flow: "relaunch".into(),
        id: "unknown".into(),
    };
    world.api.seen();
    for door in DOORS {
        let of_another = world.refused(door, "bob", &run, NO_RUN).await;
        assert_eq!(
            world.refused(door, "alice", &unknown, NO_RUN).await,
            of_another
        );
        assert_eq!(
            world.refused(door, "alice", &finished, NO_RUN).await,
            of_another
        );
    }
    let under_another_flow = Paused {
        flow: "timer".into(),
        id: run.id.clone(),
    };
    world
        .refused(Door::Rest, "alice", &under_another_flow, NO_RUN)
        .await;
    assert_eq!(world.api.routes(), [""; 0]);
    world.assert_resumable(&run).await;
}

#[tokio::test]
async fn permissions_must_be_held_now() {
    check_shared_gate(REVOKE, DENIED).await;
}

#[tokio::test]
async fn the_action_must_be_enabled() {
    check_shared_gate(DISABLE, DISABLED).await;
}

#[tokio::test]
async fn exposure_applies_to_mcp_alone() {
    let (world, run) = paused().await;
    world.edit(&[HIDE]);
    let error = world.refused(Door::Mcp, "alice", &run, DENIED).await;
    assert_has(&error["message"], "not exposed to AI");
    let start = json!({"action": "relaunch", "recordId": 7, "confirm": true});
    assert_eq!(world.alice.error("run_action", start).await, error);
    world
        .resume(Door::Rest, "alice", &run, json!({"name": "Spring"}))
        .await
        .unwrap();
}

#[tokio::test]
async fn the_confirmation_of_the_start_does_not_carry_over() {
    let (world, run) = paused().await;
    let start = json!({"action": "relaunch", "recordId": 7});
    assert_code(&world.alice.error("run_action", start).await, UNCONFIRMED);
    for arguments in [
        json!({"runId": run.id, "values": {"name": "Spring"}}),
        json!({"runId": run.id, "values": {"name": "Spring"}, "confirm": false}),
        json!({"runId": run.id, "values": {"name": "Spring", "confirm": true}}),
    ] {
        assert_code(
            &world.alice.error("resume_run", arguments).await,
            UNCONFIRMED,
        );
    }
    assert_eq!(world.engine.resumes(), 0);
    // REST has no confirmation to give.
    world
        .resume(Door::Rest, "alice", &run, json!({"name": "Spring"}))
        .await
        .unwrap();
}

#[tokio::test]
async fn a_confirmed_resume_passes() {
    let (world, run) = paused().await;
    world.assert_resumable(&run).await;
}

#[tokio::test]
async fn no_action_runs_on_a_system_object() {
    let world = World::new().await;
    world.edit(&[("# MORE", &open_action("system", "sys_users", "relaunch"))]);
    let error = world
        .alice
        .error("run_action", json!({"action": "system", "recordId": 7}))
        .await;
    assert_code(&error, DENIED);
    assert_has(&error["message"], "system object");

    // No run on one can start here, so the engine says that it has one.
    let run = world.start("relaunch").await;
    *world.engine.object.lock().unwrap() = Some("sys_users");
    for door in DOORS {
        assert_eq!(world.refused(door, "alice", &run, DENIED).await, error);
    }
}

#[tokio::test]
async fn only_an_action_on_this_flow_and_object_is_a_candidate() {
    let (world, run) = paused().await;
    let others = open_action("a", "campaigns", "timer") + &open_action("b", "lists", "relaunch");
    let retarget = (r#"flow = "relaunch""#, r#"flow = "approval""#);
    for (edit, why) in [
        (REVOKE, "needs the permission"),
        (retarget, "no action runs this flow"),
    ] {
        world.edit(&[edit, ("# MORE", &others)]);
        for door in DOORS {
            assert_has(
                &world.refused(door, "alice", &run, DENIED).await["message"],
                why,
            );
        }
    }
    world.assert_resumable(&run).await;
}

#[tokio::test]
async fn the_first_candidate_that_passes_admits_or_else_the_first_refuses() {
    for door in DOORS {
        let (world, run) = paused().await;
        let second = open_action("second", "campaigns", "relaunch");
        world.edit(&[
            DISABLE,
            ("# MORE", &format!("{second}permissions = [\"other\"]")),
        ]);
        world.refused(door, "alice", &run, DISABLED).await;

        world.edit(&[
            DISABLE,
            (
                "# MORE",
                &(second + &open_action("third", "campaigns", "relaunch")),
            ),
        ]);
        let answer = world
            .resume(door, "alice", &run, json!({"name": "Spring"}))
            .await;
        assert_eq!(answer.unwrap()["action"], "second");
    }
}

#[tokio::test]
async fn the_caller_must_still_be_able_to_read_the_record() {
    let (world, run) = paused().await;
    for (status, expected) in [
        (404, NO_RECORD),
        (403, NO_RECORD),
        (500, (502, "UPSTREAM_ERROR")),
    ] {
        world.api.on("GET /campaigns/7", status, "");
        let start = json!({"action": "relaunch", "recordId": 7, "confirm": true});
        assert_code(&world.alice.error("run_action", start).await, expected);
        for door in DOORS {
            world.refused(door, "alice", &run, expected).await;
        }
    }
    assert!(
        world
            .api
            .seen()
            .iter()
            .all(|seen| seen.user.as_deref() == Some("alice"))
    );
    world.api.on("GET /campaigns/7", 200, "{}");
    world.assert_resumable(&run).await;
}

#[tokio::test]
async fn a_timer_or_an_approval_is_not_the_callers_to_give() {
    let world = World::new().await;
    for flow in ["timer", "approval"] {
        world.edit(&[("# MORE", &open_action(flow, "campaigns", flow))]);
        let run = world.start(flow).await;
        for door in DOORS {
            world.refused(door, "alice", &run, NO_SCREEN).await;
        }
    }
}

#[tokio::test]
async fn the_checks_come_in_their_order() {
    let world = World::new().await;
    let on_timer = (r#"flow = "relaunch""#, r#"flow = "timer""#);
    world.edit(&[on_timer]);
    let run = Paused {
        flow: "timer".into(),
        ..world.start("relaunch").await
    };

    // Each step adds a fault that an earlier check finds.
    world.refused(Door::Mcp, "alice", &run, NO_SCREEN).await;
    world.api.on("GET /campaigns/7", 404, "");
    world.refused(Door::Mcp, "alice", &run, NO_RECORD).await;
    let unconfirmed = async || {
        world
            .alice
            .error("resume_run", json!({"runId": run.id}))
            .await
    };
    assert_code(&unconfirmed().await, UNCONFIRMED);
    world.edit(&[on_timer, DISABLE]);
    assert_code(&unconfirmed().await, DISABLED);
    world.edit(&[on_timer, DISABLE, REVOKE]);
    assert_has(&unconfirmed().await["message"], "needs the permission");
    world.edit(&[on_timer, DISABLE, REVOKE, HIDE]);
    assert_has(&unconfirmed().await["message"], "not exposed to AI");
    world.refused(Door::Mcp, "bob", &run, NO_RUN).await;
    world.edit(&[on_timer, ("[users]", "engine.screens = false\n[users]")]);
    world.refused(Door::Mcp, "bob", &run, NOT_IMPLEMENTED).await;
}

#[tokio::test]
async fn the_rest_door_needs_a_token_with_the_scope() {
    let (world, run) = paused().await;
    for token in [None, Some("wrong"), Some("alic")] {
        assert_eq!(world.post(token, &run, String::new()).await.status(), 401);
    }
    world.edit(&[(r#"scopes = ["actions:execute"]"#, "scopes = []")]);
    assert_has(
        &world.refused(Door::Rest, "alice", &run, DENIED).await["message"],
        "scope",
    );
    world.assert_resumable(&run).await;
}

#[tokio::test]
async fn a_broken_catalog_admits_nobody_and_is_not_quoted() {
    let (world, run) = paused().await;
    world.edit(&[(r#"token = "bob""#, r#"token = "bob"#)]);
    let response = world.post(Some("alice"), &run, String::new()).await;
    assert_eq!(response.status(), 503);
    assert!(!response.text().await.unwrap().contains("bob"));
    world.assert_resumable(&run).await;
}
