//! `toolcast diff`.

use serde_json::{Value, json};

use crate::project::{Project, TRACK};

fn edited() -> Project {
    let project = Project::new();
    project.write("old.yaml", project.read("catalog.yaml"));
    project.append("catalog.yaml", TRACK);
    project.replace("catalog.yaml", "Price parcels.", "Price a parcel.");
    project
}

#[test]
fn changes_are_sorted_and_only_a_breaking_one_fails() {
    let project = edited();
    assert_eq!(project.toolcast("diff old.yaml old.yaml").success(), "No changes.\n");
    let expected = "Compatible:\n  tool shipping.track: added\n\n\
        Description only:\n  scope shipping:quote: description changed\n";
    assert_eq!(project.toolcast("diff old.yaml catalog.yaml").success(), expected);

    let undone = project.toolcast("diff catalog.yaml old.yaml");
    assert!(undone.stdout.starts_with("Breaking:\n  tool shipping.track: removed\n"), "{undone:?}");
    assert_eq!(undone.failure(1), "error: 1 breaking change\n");
    assert!(project.toolcast("diff absent.yaml old.yaml").failure(2).contains("absent.yaml"));
}

#[test]
fn json_has_each_change_with_its_place() {
    let project = edited();
    project.replace("catalog.yaml", "max: 100,", "max: 50,");
    let run = project.toolcast("diff old.yaml catalog.yaml --format json");
    let report: Value = run.stdout.parse().unwrap();
    assert_eq!(run.status, 1);
    assert_eq!(["breaking", "compatible", "description"].map(|it| &report[it]), [1, 1, 1]);
    let change = json!({
        "impact": "breaking", "kind": "tool", "name": "orders.list", "path": "input.limit",
        "message": "`maximum` changed from 100 to 50",
    });
    assert_eq!(report["changes"][0], change);
}

#[test]
fn each_side_includes_the_files_beside_it() {
    let project = Project::empty();
    for (side, scope) in [("old", "read"), ("new", "write")] {
        let catalog = "{ catalog: 1, server: { name: a }, products: {}, include: [scopes.yaml] }";
        project.write(&format!("{side}/catalog.yaml"), catalog);
        project.write(&format!("{side}/scopes.yaml"), format!("scopes: {{ {scope}: A. }}"));
    }
    let run = project.toolcast("diff old/catalog.yaml new/catalog.yaml");
    assert_eq!(
        run.stdout,
        "Breaking:\n  scope read: removed\n\nCompatible:\n  scope write: added\n"
    );
}
