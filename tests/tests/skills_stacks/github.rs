//! GitHub is a stand-in here, written from its REST documentation.

use aromba_tests::{Answer, WebHost};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::server::Server;

const RUNS: &str = "github/failed-runs";
const PULLS: &str = "github/waiting-pulls";
const TOKEN: &str = "a-token-for-this-test";

fn hours_ago(hours: i64) -> String {
    format!("{:.0}", Timestamp::now() - SignedDuration::from_hours(hours))
}

fn workflow_run(workflow: u32, name: &str, event: &str, conclusion: &str) -> Value {
    json!({
        "name": name, "workflow_id": workflow, "head_branch": "trunk", "event": event, "status": "completed",
        "conclusion": conclusion, "updated_at": hours_ago(5), "pull_requests": [],
        "html_url": format!("https://github.com/ada/shop/actions/runs/{workflow}"),
        "head_commit": {"message": "Mend \"conclusion\": \"success\" } ] \\", "author": {"name": "Ada"}},
        "repository": {"name": "shop", "html_url": "https://github.com/ada/shop", "description": null},
    })
}

fn pull(number: u32, title: &str, hours: i64, draft: bool) -> Value {
    json!({
        "number": number, "title": title, "draft": draft, "updated_at": hours_ago(hours), "state": "open", "body": "",
        "html_url": format!("https://github.com/ada/shop/pull/{number}"), "user": {"login": "grace"},
        "milestone": {"number": 1, "title": "v1"}, "labels": [{"name": "bug"}], "head": {"user": {"login": "other"}},
    })
}

/// Serves `ada/shop` to the holder of the token. The runs are on one line and the pulls on many, as either may be.
fn serve(host: &WebHost, runs: Vec<Value>, pulls: Vec<Value>) {
    host.script(move |request, _| {
        let error = |status, message: &str| Answer::new(status, json!({"message": message}).to_string());
        match request.path.trim_start_matches('/') {
            _ if request.header("authorization") != Some(&format!("Bearer {TOKEN}")) => error(401, "Bad credentials"),
            "repos/ada/shop" => {
                Answer::new(200, json!({"default_branch": "trunk", "parent": {"default_branch": "main"}}).to_string())
            }
            "repos/ada/shop/actions/runs" if request.target.contains("branch=trunk") => {
                Answer::new(200, json!({"total_count": runs.len(), "workflow_runs": runs}).to_string())
            }
            "repos/ada/shop/pulls" => Answer::new(200, serde_json::to_string_pretty(&pulls).unwrap()),
            "repos/ada/busy" => error(403, "API rate limit exceeded"),
            "repos/ada/portal/pulls" => Answer::new(200, "<html>Sign in to this network</html>"),
            _ => error(404, "Not Found"),
        }
    });
}

fn watching_shop(server: &Server) -> WebHost {
    server.give_secret("github", "token", &format!("{TOKEN}\n"));
    [RUNS, PULLS].iter().for_each(|chore| server.set(chore, &["repositories=ada/shop"]));
    let host = server.stand_in(&["api.github.com"]);
    serve(&host, vec![], vec![]);
    host
}

#[test]
fn failing_workflows_and_waiting_pull_requests_are_alerts() {
    let server = server!("github");
    let host = watching_shop(&server);
    server.quiet(RUNS).says("ada/shop: no workflow is failing");
    server.quiet(PULLS).says("no pull request has waited 3 days");

    let runs = vec![
        workflow_run(1, "Tests \"é\"", "push", "cancelled"),
        workflow_run(1, "Tests \"é\"", "push", "failure"),
        workflow_run(2, "Lint", "pull_request", "failure"),
        workflow_run(2, "Lint", "push", "success"),
        workflow_run(1, "Tests", "schedule", "timed_out"),
        workflow_run(2, "Lint", "push", "failure"),
        workflow_run(1, "Tests", "push", "success"),
        workflow_run(1, "Tests", "push", "failure"),
    ];
    let pulls =
        vec![pull(7, "Draft", 900, true), pull(8, "Use C:\\temp\t$(x)", 100, false), pull(9, "Fresh", 2, false)];
    serve(&host, runs, pulls);
    server
        .alerts(RUNS, 1)
        .says("ada/shop: \"Tests \"é\"\" has failed 2 times in a row on trunk, last 5 hours ago")
        .says("https://github.com/ada/shop/actions/runs/1");
    server.alerts(PULLS, 1).says("#8 \"Use C:\\temp $(x)\" by grace has waited 4 days");
    server
        .tool("github/repository_status", json!({"repository": "ada/shop"}))
        .ok()
        .says("has failed 2 times")
        .says("#9 \"Fresh\"")
        .never_says("Draft");
}

#[test]
fn a_repository_that_cannot_be_seen_is_never_called_healthy() {
    let server = server!("github");
    let host = watching_shop(&server);
    server
        .set(RUNS, &["repositories=ada/gone", "repositories=ada/busy", "repositories=ada/..", "repositories=ada/shop"]);
    server.blind(RUNS).says("no such repository").says("API rate limit exceeded").says("OWNER/NAME");
    server.set(PULLS, &["repositories=ada/portal"]);
    server.blind(PULLS).says("not JSON");

    server.give_secret("github", "token", "an-expired-token");
    server.blind(PULLS).says("refuses the token").never_says("an-expired-token");
    drop(host);
    server.blind(PULLS).says("did not answer");
}
