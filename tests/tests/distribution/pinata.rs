//! Publishing to a stand-in that follows Pinata's documentation. The live service is never called.

use std::io;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use lmp_tests::{Project, Run, binary};
use serde_json::{Value, json};

use crate::packages::{Files, Package, Publisher, assert_in_force, files_in, install};
use crate::server::{Request, Response, Server};

const TOKEN: &str = "test-header-part.test-claims-part.test-signature-part";
const AS_FOLDER: &str = "/pinning/pinFileToIPFS";
const AS_CAR: &str = "/v3/files";
const OTHER_CID: &str = "bafybeiczsscdsbs7ffqz55asqdf3smv6klcw3gofszvwlyarci47bgf354";

struct Setup {
    publisher: Publisher,
    package: Package,
}

impl Setup {
    fn new() -> Self {
        let publisher = Publisher::new();
        let package = publisher.package("1.0.0");
        Self { publisher, package }
    }

    /// Both of Pinata's addresses are always replaced, so that no default is ever reached.
    fn command(&self, folder: &str, api: &Server, gateway: &Server) -> Command {
        let mut command = self.publisher.project.command(binary("lmp"));
        command.args(["mind", "publish", folder, "--pinata", "--timeout", "2"]);
        command.env("PINATA_API_URL", &api.url).env("PINATA_GATEWAY_DOMAIN", &gateway.url);
        command.env("PINATA_JWT", TOKEN).env("PINATA_GROUP_ID", "group-1");
        command
    }

    /// Runs it, and checks that no part of the token shows anywhere.
    fn publish(&self, api: &Server, gateway: &Server) -> Run {
        let run = Run::of(&mut self.command(&self.package.folder, api, gateway));
        let project = &self.publisher.project;
        let written = files_in(project.root()).into_values();
        let shown = written.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        for text in shown.chain([format!("{run:?} {:?}", gateway.requests())]) {
            assert!(TOKEN.split('.').all(|part| !text.contains(part)), "{text}");
        }
        assert_eq!(project.path("registry.json").exists(), run.code == 0, "{run:?}");
        run
    }

    fn api(&self) -> Server {
        let cid = self.package.cid.clone();
        Server::start(move |request, response| pinned(request, response, &cid))
    }

    fn gateway(&self) -> Server {
        serving(self.package.files())
    }
}

fn serving(files: Files) -> Server {
    Server::start(move |request, response| response.file(files.get(request.ipfs_path().1), &[]))
}

fn pinned(request: &Request, response: Response, cid: &str) -> io::Result<()> {
    let answer = match request.path.as_str() {
        _ if request.headers["authorization"] != format!("Bearer {TOKEN}") => {
            return response.send(401, &[], "");
        }
        AS_FOLDER => {
            json!({ "IpfsHash": cid, "PinSize": 1, "Timestamp": "", "isDuplicate": false })
        }
        AS_CAR => json!({ "data": { "id": "1", "cid": cid, "group_id": null } }),
        _ => return response.send(404, &[], ""),
    };
    response.send(200, &[], answer.to_string())
}

fn field(request: &Request, name: &str) -> Vec<u8> {
    request.form().into_iter().find(|part| part.name == name).unwrap().bytes
}

#[test]
fn a_folder_is_pinned_read_back_recorded_and_installable() {
    let setup = Setup::new();
    let (api, gateway, package) = (setup.api(), setup.gateway(), &setup.package);
    setup.publish(&api, &gateway).exits(0).says("pinned publicly");

    let [upload] = &api.requests()[..] else { panic!("one upload") };
    let sent = upload.form().into_iter().filter(|part| part.name == "file");
    let sent = sent.map(|part| (part.filename.split_once('/').unwrap().1.to_owned(), part.bytes));
    assert!(sent.collect::<Files>() == package.files());
    let options: Value = serde_json::from_slice(&field(upload, "pinataOptions")).unwrap();
    assert_eq!(options, json!({ "cidVersion": 1, "groupId": "group-1" }));
    assert_eq!(gateway.requests().len(), package.files().len());

    let index: Value =
        serde_json::from_str(&setup.publisher.project.read("registry.json")).unwrap();
    let entry = &index["minds"][0];
    assert_eq!((&entry["availability"], &entry["cid"]), (&json!("pinned"), &json!(package.cid)));
    assert_eq!(
        entry["files"]["mind.sig"],
        format!("{}/ipfs/{}/mind.sig", gateway.url, package.cid)
    );

    let (project, index) = (Project::empty(), setup.publisher.project.path("registry.json"));
    install(
        &project,
        &["team@1.0.0", "--registry", index.to_str().unwrap(), "--trust", &setup.publisher.key],
    )
    .exits(0);
    assert_in_force(&project, package);
}

#[test]
fn a_car_is_sent_when_the_folder_is_forbidden_or_gets_another_cid() {
    for forbidden in [true, false] {
        let setup = Setup::new();
        let cid = setup.package.cid.clone();
        let api = Server::start(move |request, response| match request.path.as_str() {
            AS_FOLDER if forbidden => {
                response.send(403, &[], r#"{"error":{"reason":"NO_SCOPES_FOUND"}}"#)
            }
            AS_FOLDER => pinned(request, response, OTHER_CID),
            _ => pinned(request, response, &cid),
        });
        // The import is asynchronous.
        let (files, asked) = (setup.package.files(), AtomicUsize::new(0));
        let gateway = Server::start(move |request, response| {
            let ready = asked.fetch_add(1, Ordering::Relaxed) > 0;
            response.file(files.get(request.ipfs_path().1).filter(|_| ready), &[])
        });
        setup.publish(&api, &gateway).exits(0);
        let upload = api.requests().pop().unwrap();
        assert!(field(&upload, "file") == setup.package.car());
        for (name, value) in [("network", "public"), ("car", "true"), ("group_id", "group-1")] {
            assert_eq!(field(&upload, name), value.as_bytes());
        }
    }
}

#[test]
fn errors_are_reported_without_the_token_and_record_nothing() {
    let setup = Setup::new();
    let gateway = setup.gateway();
    for (status, attempts, complaint) in [
        (401, 1, "PINATA_JWT"),
        (403, 2, "scopes"),
        (413, 1, "413"),
        (429, 4, "429"),
        (500, 4, "500"),
        (200, 1, "without a CID"),
        (307, 1, "307"),
    ] {
        let elsewhere = format!("Location: {}", gateway.url);
        let api = Server::start(move |request, response| {
            let sent = &request.headers["authorization"];
            let message = format!("bad {sent}, signed {}", sent.rsplit('.').next().unwrap());
            let body = json!({ "error": { "code": status, "message": message } });
            response.send(status, &["Retry-After: 0", &elsewhere], body.to_string())
        });
        setup.publish(&api, &gateway).exits(4).says(complaint).says("[token]");
        assert_eq!(api.requests().len(), attempts, "{status}");
    }
    let rechunking = Server::start(|request, response| pinned(request, response, OTHER_CID));
    setup.publish(&rechunking, &gateway).exits(4).says(OTHER_CID);
    assert!(gateway.requests().is_empty());
}

#[test]
fn a_gateway_that_forbids_a_new_pin_at_first_is_asked_again() {
    let setup = Setup::new();
    let (files, asked) = (setup.package.files(), AtomicUsize::new(0));
    let gateway =
        Server::start(move |request, response| match asked.fetch_add(1, Ordering::Relaxed) {
            0 => response.send(403, &[], ""),
            _ => response.file(files.get(request.ipfs_path().1), &[]),
        });
    setup.publish(&setup.api(), &gateway).exits(0).says("Trying again");
}

#[test]
fn nothing_is_recorded_until_every_file_has_come_back() {
    let setup = Setup::new();
    let mut files = setup.package.files();
    files.get_mut("mind.sig").unwrap()[0] ^= 1;
    setup
        .publish(&setup.api(), &serving(files.clone()))
        .exits(3)
        .says("mind.sig came back different");
    files.remove("mind.sig");
    setup.publish(&setup.api(), &serving(files)).exits(4).says("404");
}

#[test]
fn bad_packages_and_settings_are_refused_before_anything_is_sent() {
    let setup = Setup::new();
    let (api, gateway) = (setup.api(), setup.gateway());
    let signed = || setup.command(&setup.package.folder, &api, &gateway);
    for variable in ["PINATA_JWT", "PINATA_GROUP_ID"] {
        Run::of(signed().env_remove(variable)).exits(2).says(variable);
    }
    // Not a loopback address, yet one that could only ever lead to the stand-in.
    let off_loopback = api.url.replace("127.0.0.1", "0.0.0.0");
    for variable in ["PINATA_API_URL", "PINATA_GATEWAY_DOMAIN"] {
        Run::of(signed().env(variable, &off_loopback)).exits(2).says("plain HTTP");
    }
    let project = &setup.publisher.project;
    project
        .lmp(&["mind", "publish", &setup.package.folder, "--kubo", &off_loopback])
        .exits(2)
        .says("plain HTTP");

    let unsigned = setup.publisher.unsigned("2.0.0");
    Run::of(&mut setup.command(&unsigned, &api, &gateway)).exits(3).says("unsigned");
    project.write("registry.json", r#"{"registryVersion": 2}"#);
    Run::of(&mut signed()).exits(2).says("format 2");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(project.path("key"), project.path("built/1.0.0/link")).unwrap();
        Run::of(&mut signed()).exits(3).says("symlink");
        project.lmp(&["mind", "cid", &setup.package.folder]).exits(3).says("is a link");
    }
    assert!(api.requests().is_empty());
}
