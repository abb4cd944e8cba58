//! Gateways that offer little, and gateways that lie.

use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use cid::Cid;
use cid::multihash::Multihash;
use lmp_tests::{Project, Run};
use sha2::{Digest, Sha256};

use crate::packages::{Files, Package, Publisher, assert_in_force, files_in, framed, install};
use crate::server::{Request, Response, Server};

const CAR: &[&str] = &["Content-Type: application/vnd.ipld.car; version=1"];
const RAW: &[&str] = &["Content-Type: application/vnd.ipld.raw"];

/// A project with version 1 installed, and version 2 on offer.
struct Upgrade {
    project: Project,
    before: Files,
    old: Package,
    new: Package,
    _publisher: Publisher,
}

impl Upgrade {
    fn new() -> Self {
        let publisher = Publisher::new();
        let [old, new] = ["1.0.0", "2.0.0"].map(|version| publisher.package(version));
        let project = publisher.customer(&old);
        Self { before: files_in(project.root()), project, old, new, _publisher: publisher }
    }

    /// Asks a gateway for `uri`, which must fail with `code` and change nothing.
    #[track_caller]
    fn refused_at(&self, uri: &str, server: &Server, code: i32) -> Run {
        let patience = if code == 4 { "1" } else { "60" };
        let run = install(&self.project, &[uri, "--gateway", &server.url, "--timeout", patience]);
        assert!(files_in(self.project.root()) == self.before, "{run:?}");
        run.exits(code)
    }

    #[track_caller]
    fn refused(
        &self,
        answer: impl Fn(&Request, Response) -> io::Result<()> + Send + Sync + 'static,
    ) -> Run {
        self.refused_at(&self.new.uri(), &Server::start(answer), 3)
    }

    #[track_caller]
    fn refused_car(&self, car: Vec<u8>) -> Run {
        self.refused(move |_, response| response.send(200, CAR, &car))
    }
}

fn blocks_only(blocks: Files) -> impl Fn(&Request, Response) -> io::Result<()> {
    move |request, response| match request.query.as_str() {
        "format=raw" => response.file(blocks.get(request.ipfs_path().0), RAW),
        _ => response.send(406, &[], "no CAR here"),
    }
}

/// Like a plain web server, it answers a folder with a page, whatever the query.
fn files_only(files: Files) -> impl Fn(&Request, Response) -> io::Result<()> {
    move |request, response| match request.ipfs_path().1 {
        "" => response.send(200, &["Content-Type: text/html"], "<html>Index of /</html>"),
        path => response.file(files.get(path), &[]),
    }
}

fn car_of(sections: &[Vec<u8>]) -> Vec<u8> {
    sections.iter().flat_map(|section| framed(section)).collect()
}

/// A block with its true CID, and the two as a section of a CAR.
fn block(codec: u64, bytes: &[u8]) -> (Cid, Vec<u8>) {
    let cid = Cid::new_v1(codec, Multihash::wrap(0x12, &Sha256::digest(bytes)).unwrap());
    (cid, [&cid.to_bytes(), bytes].concat())
}

fn altered(mut files: Files, chosen: impl Fn(&str) -> bool) -> Files {
    let (_, bytes) = files.iter_mut().find(|(name, _)| chosen(name)).unwrap();
    bytes[0] ^= 1;
    files
}

#[test]
fn a_gateway_is_read_in_whichever_way_it_offers() {
    let publisher = Publisher::new();
    let package = publisher.package("1.0.0");
    // Children before parents, one block twice, and a busy first answer.
    let mut sections = package.sections();
    sections[1..].reverse();
    sections.push(sections[1].clone());
    let (car, busy) = (car_of(&sections), AtomicBool::new(true));
    let untidy = Server::start(move |request, response| match request.path.as_str() {
        _ if busy.swap(false, Ordering::Relaxed) => response.send(503, &[], "busy"),
        "/moved" => response.send(200, CAR, &car),
        _ => response.send(301, &["Location: /moved"], ""),
    });
    let gateways = [
        (untidy, "as a CAR file"),
        (Server::start(blocks_only(package.blocks())), "block by block"),
        (Server::start(files_only(package.files())), "file by file"),
    ];
    for (server, how) in gateways {
        let project = Project::empty();
        let run = install(
            &project,
            &[&package.uri(), "--gateway", &server.url, "--trust", &publisher.key],
        );
        let log = run.exits(0).stderr;
        assert!(
            log.lines().rfind(|line| line.starts_with("Reading")).unwrap().ends_with(how),
            "{log}"
        );
        assert_in_force(&project, &package);
    }
}

#[test]
fn wrong_data_is_refused_however_it_is_served() {
    let upgrade = Upgrade::new();
    let new = &upgrade.new;
    let mut flipped = new.car();
    *flipped.last_mut().unwrap() ^= 1;
    upgrade.refused_car(flipped).says("does not match");
    // Validly signed by the trusted publisher, but not what was asked for.
    upgrade.refused_car(upgrade.old.car()).says("is missing");
    upgrade.refused(files_only(upgrade.old.files())).says("do not add up");
    upgrade.refused_car(b"\x05hello".to_vec()).says("not a CAR");

    let leaf = altered(new.blocks(), |cid| cid.starts_with("bafkrei"));
    upgrade.refused(blocks_only(leaf)).says("does not match");
    let guidance = altered(new.files(), |path| path == "guidance.md");
    upgrade.refused(files_only(guidance)).says("do not add up");
}

#[test]
fn truncated_data_is_refused() {
    let upgrade = Upgrade::new();
    let (car, sections) = (upgrade.new.car(), upgrade.new.sections());
    upgrade.refused_car(Vec::new()).says("cut short");
    upgrade.refused_car(car[..car.len() - 1].to_vec()).says("cut short");
    upgrade.refused_car(car_of(&sections[..sections.len() - 1])).says("is missing");
    let length = format!("Content-Length: {}", car.len());
    let dropped = move |_: &Request, response: Response| {
        response.begin(200, &[CAR[0], &length])?.write_all(&car[..car.len() / 2])
    };
    upgrade.refused(dropped).says("cut short");
}

#[test]
fn oversized_and_endless_data_is_refused() {
    let upgrade = Upgrade::new();
    let header = car_of(&upgrade.new.sections()[..1]);
    let announced = |_: &Request, response: Response| {
        let mut stream = response.begin(200, &[CAR[0], "Content-Length: 999999999999"])?;
        stream.read(&mut [0]).map(drop)
    };
    upgrade.refused(announced).says("over the limit");
    upgrade.refused_car([&header[..], b"\xff\xff\xff\xff\xff\x01"].concat()).says("over the limit");

    let endless = |again: Vec<u8>| {
        let header = header.clone();
        upgrade.refused(move |_, response| response.endless(CAR, &header, &again))
    };
    endless(vec![0; 4096]).says("malformed");
    endless(framed(&block(0x55, b"small").1)).says("over the limit");
    endless(framed(&block(0x55, &vec![7; 1 << 20]).1)).says("over the limit");

    for kind in [RAW, &[]] {
        let flood = move |request: &Request, response: Response| match request.query.contains("car")
        {
            true => response.send(406, &[], ""),
            false => response.endless(kind, b"", &[b'x'; 1 << 16]),
        };
        upgrade.refused(flood).says("over the limit");
    }
}

#[test]
fn a_name_that_would_leave_the_folder_is_refused() {
    let upgrade = Upgrade::new();
    for name in ["../x", "../../x", "..", "/x", "a\\..\\x"] {
        // A dag-pb folder with one link, whose hashes are all true.
        let (file, file_section) = block(0x55, b"planted");
        let link =
            [&[0x0a][..], &framed(&file.to_bytes()), &[0x12], &framed(name.as_bytes())].concat();
        let (root, root_section) =
            block(0x70, &[&[0x12][..], &framed(&link), b"\x0a\x02\x08\x01"].concat());
        let car = car_of(&[upgrade.new.sections().remove(0), root_section, file_section]);
        let server = Server::start(move |_, response| response.send(200, CAR, &car));
        upgrade.refused_at(&format!("ipfs://{root}"), &server, 3).says("not a safe file name");

        let manifest = serde_json::json!({ "files": { name: "" } }).to_string();
        let server = Server::start(files_only([("mind.json".to_owned(), manifest.into())].into()));
        upgrade.refused_at(&upgrade.new.uri(), &server, 3).says("not a safe file name");
        assert!(server.requests().last().unwrap().path.ends_with("/mind.json"));
    }
    assert!(!upgrade.project.outside("x").exists());
}

#[test]
fn silence_a_trickle_and_endless_retries_or_redirects_end_in_an_error() {
    let upgrade = Upgrade::new();
    let fails = |server: &Server| upgrade.refused_at(&upgrade.new.uri(), server, 4);
    let trickle = |first: Vec<u8>| {
        Server::start(move |_, Response(mut stream)| {
            stream.write_all(&first)?;
            loop {
                stream.write_all(b"a")?;
                std::thread::sleep(Duration::from_millis(100));
            }
        })
    };
    let head = format!("HTTP/1.1 200 OK\r\n{}\r\n\r\n", CAR[0]);
    let slow = [
        Server::start(|_, Response(mut stream)| stream.read(&mut [0]).map(drop)),
        trickle(b"HTTP/1.1 200 OK\r\nX-Padding: ".to_vec()),
        trickle([head.as_bytes(), b"\xff\x1f"].concat()),
    ];
    let busy = Server::start(|_, response| response.send(429, &["Retry-After: 0"], "slow down"));
    let circle = Server::start(|_, response| response.send(302, &["Location: /again"], ""));
    for server in &slow {
        fails(server).says("too slow");
    }
    fails(&busy).says("429: slow down");
    assert_eq!(busy.requests().len(), 4);
    fails(&circle).says("too many times");
}
