//! The `token` and `admin` commands.

use toolcast_platform::cli::Usage;

use crate::support::{DAY, Running, Store};

on_both_stores!(
    token_prints_one_token_for_the_running_server,
    each_change_shows_in_its_list,
    a_mistake_is_named_and_changes_nothing,
);

async fn token_prints_one_token_for_the_running_server(store: Store) {
    let running = Running::start(&store, "").await;
    for (options, organisation, scope) in [
        ("", "default", "connect read write"),
        ("--org 'New shop' --scope connect", "New shop", "connect"),
    ] {
        let token = store.run(&format!("token {options}")).await;
        let caller = running.caller(&token).await;
        assert_eq!([&caller["organisation"], &caller["scope"]], [organisation, scope]);
        store.advance(DAY);
        running.call(&token, "me").await.expect("401 invalid_token");
    }
}

async fn each_change_shows_in_its_list(store: Store) {
    let running = Running::start(&store, "").await;
    let (app, _) = running.connected().await;
    let connection = format!("owner default Editor {} 2027-01-15T08:00:00Z connect read", app.id);
    let remove_client = format!("clients remove {}", app.id);
    for (change, list, row, is_listed) in [
        ("organisations add annexe", "organisations list", "annexe", true),
        ("people add Clerk --org annexe", "people list", "clerk not set", true),
        ("people link clerk", "members list", "clerk annexe membership orders.read", true),
        (
            "members set clerk --org annexe --permission write",
            "members list",
            "clerk annexe write",
            true,
        ),
        ("members set clerk --all", "members list", "clerk default *", true),
        ("members remove clerk --org annexe", "members list", "annexe", false),
        ("people remove CLERK", "people list", "clerk", false),
        ("members list", "members permissions", "orders.read read Read orders.", true),
        ("clients add robot --scope read", "clients list", "robot operator read", true),
        ("clients list", "connections list", &connection, true),
        ("people remove owner", "connections list", "Editor", false),
        (&remove_client, "clients list", "Editor", false),
        ("keys rotate", "keys list", "retired 2027-01-15T08:00:00Z", true),
        ("keys rotate --revoke", "keys list", "retired", false),
        ("tools disable job.get", "tools list", "job.get disabled", true),
        ("tools enable job.get", "tools list", "disabled", false),
        ("keys rotate", "events --limit 1", "tool_switched", false),
    ] {
        store.run(&format!("admin {change}")).await;
        let listed = store.run(&format!("admin {list}")).await;
        let words = Vec::from_iter(listed.split_whitespace()).join(" ");
        assert_eq!(words.contains(row), is_listed, "after {change}:\n{listed}");
    }

    // The owner is made on the first start only.
    running.stop().await;
    assert_eq!(Running::start(&store, "").await.owner_link, None);
}

async fn a_mistake_is_named_and_changes_nothing(store: Store) {
    let _running = Running::start(&store, "").await;
    store.run("admin orgs add annexe").await;
    let before = store.dump().await;
    for (line, why) in [
        (
            "token --org new --scope admin",
            "unknown scope `admin`; this server has: connect, read, write",
        ),
        ("token --ttl 31d", "1s to 30d"),
        ("token --org ' '", "1 to 200 characters"),
        ("token --database-url sqlite:other", "must start with postgres://"),
        ("admin people add Owner", "already exists"),
        ("admin people add clerk --org nowhere", "unknown organisation `nowhere`"),
        (
            "admin people add clerk --permission read",
            "this server has: membership, orders.read, write",
        ),
        ("admin people link nobody", "nobody signs in as `nobody`"),
        ("admin people remove nobody", "nobody signs in as `nobody`"),
        ("admin members set nobody", "nobody signs in as `nobody`"),
        ("admin members set owner --all --permission write", "cannot be used with"),
        ("admin members remove owner --org annexe", "is not in annexe"),
        ("admin clients add web", "--redirect-uri"),
        ("admin clients add web --redirect-uri http://app.test/done", "must use https"),
        ("admin clients add robot --public --scope read", "cannot be used with"),
        ("admin clients add robot --scope admin", "unknown scope `admin`"),
        ("admin clients remove nothing", "no client has the id"),
        ("admin connections revoke nothing", "no live connection"),
        ("admin tools disable nothing", "unknown tool `nothing`"),
    ] {
        let error = store.try_run(line).await.unwrap_err();
        assert!(error.to_string().contains(why), "{line}: {error}");
        assert!(error.is::<Usage>() || error.is::<clap::Error>(), "{line} must exit with 2");
    }
    assert_eq!(store.dump().await, before);
}
