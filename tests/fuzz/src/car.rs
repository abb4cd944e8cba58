//! CAR files.

use anyhow::Result;
use lmp_ipfs::{Dag, Folder, car};

use crate::{Input, Target};

pub fn target() -> Result<Target> {
    let chunked = vec![7; 300_000];
    let folders: [&[(&str, &[u8])]; 4] = [
        &[("a.txt", b"hello")],
        &[
            ("mind.json", b"{}"),
            ("empty", b""),
            ("rules/a.wasm", b"\0asm"),
            ("rules/b/c", b"\0asm"),
        ],
        &[("é/a", b"1"), ("é/b", b"2"), ("z/a", b"1"), ("z/b", b"2")],
        &[("large", &chunked)],
    ];
    let (mut seeds, mut known) = (Vec::new(), Vec::new());
    for files in folders {
        let folder = Folder::from_files(files.iter().copied())?;
        let dag = Dag::of(&folder)?;
        seeds.push(Input { name: "car".into(), bytes: car::write(&dag)? });
        known.push((dag.root(), folder));
    }
    let check = move |input: &Input| {
        let Ok((root, folder)) = car::read(&input.bytes) else { return false };
        // A mutation cannot make a new hash, but it may swap one root for another.
        if let Some((_, original)) = known.iter().find(|(other, _)| *other == root) {
            assert_eq!(&folder, original);
        } else {
            assert_eq!(Dag::of(&folder).expect("an accepted folder can be stored").root(), root);
        }
        true
    };
    Ok(Target {
        seeds,
        words: &[
            "\0",
            "\x01",
            "\x12 ",
            "\x7f",
            "U",
            "p",
            "\n",
            "\x08\x01",
            "\u{7ff}\u{7ff}",
            "..",
            "/",
        ],
        check: Box::new(check),
    })
}
