use crate::owner::ODD_NAMES;

const FRESHNESS: &str = "data/freshness";

#[test]
fn data_that_stopped_changing_is_named_with_its_age() {
    let server = server!("data");
    ODD_NAMES.iter().for_each(|name| server.write(&format!("/srv/my bot/out/{name}/rows"), "1"));
    server.write("/srv/my bot/bot.sqlite", "1");
    server.set(FRESHNESS, &["paths=/srv/my bot/out", "paths=/srv/my bot/bot.sqlite", "hours=6"]);
    server.quiet(FRESHNESS).says("/srv/my bot/out changed");

    server.age("/srv/my bot", 3);
    server.sh_in("/srv/my bot/out", "touch -d 'next year' future");
    server.alerts(FRESHNESS, 2).says("/srv/my bot/out has not changed for 3 days, and should every 6 hours");

    server.write("/srv/my bot/out/two\nlines/rows", "2");
    server.write("/srv/my bot/bot.sqlite-wal", "2");
    server.quiet(FRESHNESS);

    server.sh("rm -r '/srv/my bot/out/'*").ok();
    server.alerts(FRESHNESS, 1).says("holds no file");
}
