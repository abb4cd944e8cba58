//! What `install` accepts, from CAR files, folders and registry indexes.

use std::fs;

use lmp_tests::Project;
use serde_json::{Value, json};

use crate::packages::{Package, Publisher, assert_in_force, files_in, install};
use crate::server::Server;

#[test]
fn an_unknown_signer_is_shown_and_accepted_for_that_mind_alone() {
    let publisher = Publisher::new();
    let package = publisher.package("1.0.0");
    let key = publisher.project.read("key.pub");
    let project = Project::empty();
    install(&project, &[&package.car_file])
        .exits(3)
        .says("--trust")
        .says(key.split(' ').nth(1).unwrap().trim());
    install(&project, &[&package.car_file, "--trust", key.trim(), "--dry-run"]).exits(0);
    install(&Project::empty(), &[&package.car_file, "--trust", key.trim()]).says("needs approval");
    assert!(files_in(project.root()).is_empty());

    let report =
        install(&project, &[&package.car_file, "--trust", key.trim(), "--json"]).exits(0).json();
    assert_eq!(report["cid"], package.cid);
    assert_in_force(&project, &package);

    publisher.start("other");
    publisher.project.lmp(&["mind", "build", "minds/other", "--out", "other"]).exits(0);
    publisher.project.lmp(&["mind", "sign", "other", "--key", "key"]).exits(0);
    install(&project, &[publisher.project.path("other").to_str().unwrap()])
        .exits(3)
        .says("--trust");
}

#[test]
fn an_upgrade_shows_its_diff_and_a_downgrade_must_be_asked_for() {
    let publisher = Publisher::new();
    let old = publisher.package("1.0.0");
    publisher.edit("minds/team/mind.toml", "severity = \"required\"", "severity = \"advisory\"");
    let new = publisher.package("1.1.0");
    let project = publisher.customer(&old);

    install(&project, &[&new.car_file]).exits(0).says("team.no-fetch").says("advisory");
    let upgraded = files_in(project.root());
    install(&project, &[&old.car_file]).exits(2).says("--allow-downgrade");
    assert!(files_in(project.root()) == upgraded);
    install(&project, &[&old.car_file, "--allow-downgrade"]).exits(0);
    assert_in_force(&project, &old);
}

#[test]
fn unsigned_and_damaged_packages_go_nowhere() {
    let publisher = Publisher::new();
    let (package, unsigned) = (publisher.package("1.0.0"), publisher.unsigned("2.0.0"));
    let project = Project::empty();
    install(&project, &[&unsigned, "--trust", &publisher.key]).exits(3);
    project.lmp(&["mind", "export", &unsigned]).exits(3).says("lmp mind sign");

    let car = package.car();
    fs::write(&package.car_file, &car[..car.len() / 2]).unwrap();
    install(&project, &[&package.car_file, "--trust", &publisher.key]).exits(3).says("cut short");
    install(&project, &["missing.car"]).exits(2).says("does not exist");
    install(&project, &["ipfs://nonsense"]).exits(2).says("not a CID");
    install(&project, &[&package.uri()]).exits(2).says("--gateway");
    assert!(files_in(project.root()).is_empty());
}

#[test]
fn an_index_is_not_believed() {
    let publisher = Publisher::new();
    let [old, new] = ["1.0.0", "2.0.0"].map(|version| publisher.package(version));
    let cars = [&old, &new].map(|package| (package.cid.clone(), package.car()));
    let gateway = Server::start(move |request, response| {
        let found = cars.iter().find(|(cid, _)| cid == request.ipfs_path().0);
        response.file(found.map(|(_, car)| car), &[])
    });
    let entry = |package: &Package| {
        let export = publisher.project.lmp(&["mind", "export", &package.folder, "--json"]).json();
        json!({
            "id": "team", "version": export["version"], "digest": export["digest"], "cid": package.cid,
            "signer": publisher.project.read("key.pub").trim(), "availability": "local", "gateway": gateway.url,
        })
    };
    let project = Project::empty();
    let from = |minds: Value, args: &[&str]| {
        let index = json!({ "registryVersion": 1, "minds": minds }).to_string();
        let server = Server::start(move |_, response| response.send(200, &[], &index));
        install(
            &project,
            &[args, &["--registry", &format!("{}/registry.json", server.url)]].concat(),
        )
    };

    let honest = json!([entry(&old), entry(&new)]);
    from(honest.clone(), &["team@1.0.0"]).exits(3).says("--trust");
    from(honest.clone(), &["team@3.0.0"]).exits(2).says("team@1.0.0, team@2.0.0");
    let mut rolled_back = entry(&old);
    rolled_back["version"] = json!("9.0.0");
    from(json!([rolled_back]), &["team", "--trust", &publisher.key]).exits(3).says("is team 1.0.0");
    assert!(files_in(project.root()).is_empty());

    from(honest, &["team", "--trust", &publisher.key]).exits(0);
    assert_in_force(&project, &new);
}
