//! A seeded mutation fuzzer. See `README.md` beside this crate.

mod car;
mod mutate;
mod signed;
mod source;
mod stdio;

use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};

use crate::mutate::Mutator;

#[derive(Parser)]
#[command(about)]
struct Args {
    target: Name,
    #[arg(long, default_value_t = 600)]
    seconds: u64,
    /// The same seed gives the same mutations
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// A folder of further source files to start from
    #[arg(long, value_name = "DIR")]
    sources: Option<PathBuf>,
    /// Run one saved input
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Name {
    Tree,
    Embedded,
    Suppressions,
    Package,
    Envelope,
    Car,
    Stdio,
}

/// What to mutate, and what to do with the result.
struct Target {
    seeds: Vec<Input>,
    /// Fragments worth inserting.
    words: &'static [&'static str],
    check: Check,
}

/// Panics if a promise is broken, and returns whether the input was accepted.
type Check = Box<dyn Fn(&Input) -> bool>;

#[derive(Clone)]
struct Input {
    /// Which file the bytes stand for. It is never mutated.
    name: String,
    bytes: Vec<u8>,
}

/// Inputs are at most tens of kilobytes, so one this slow has found a case that does not scale.
const SLOW: Duration = Duration::from_secs(2);

/// Accepted mutants that are kept to be mutated further.
const POOL: usize = 4096;

fn main() -> Result<()> {
    let args = Args::parse();
    // A main thread's large stack would hide a parser that is given too little.
    let thread = std::thread::Builder::new().stack_size(1 << 20).spawn(move || run(args))?;
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn run(args: Args) -> Result<()> {
    let target = match args.target {
        Name::Tree => source::trees(args.sources.as_deref())?,
        Name::Embedded => source::embedded(),
        Name::Suppressions => source::suppressions(args.sources.as_deref())?,
        Name::Package => signed::packages()?,
        Name::Envelope => signed::envelopes()?,
        Name::Car => car::target()?,
        Name::Stdio => stdio::target(),
    };
    let Some(file) = &args.replay else { return fuzz(&args, target) };
    let saved = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    let end = saved.iter().position(|&byte| byte == b'\n').context("this is no saved input")?;
    let input =
        Input { name: String::from_utf8(saved[..end].to_vec())?, bytes: saved[end + 1..].to_vec() };
    println!("{}", if (target.check)(&input) { "accepted" } else { "rejected" });
    Ok(())
}

fn fuzz(args: &Args, Target { seeds, words, check }: Target) -> Result<()> {
    let path = std::env::temp_dir().join(format!("lmp-fuzz-{}", std::process::id()));
    let mut saved =
        File::create_new(&path).with_context(|| format!("cannot create {}", path.display()))?;
    eprintln!("{} seeds; the input being tried is in {}", seeds.len(), path.display());
    let (originals, mut pool) = (seeds.len(), seeds);
    let mut mutator = Mutator::new(args.seed, words);
    let (start, mut tried, mut accepted) = (Instant::now(), 0_u64, 0_u64);
    while start.elapsed().as_secs() < args.seconds {
        let from = if mutator.below(2) == 0 { originals } else { pool.len() };
        let mut input = pool[mutator.below(from)].clone();
        let donor = &pool[mutator.below(pool.len())];
        mutator.mutate(&mut input.bytes, &donor.bytes);
        save(&mut saved, &input)?;
        let attempt = Instant::now();
        let is_accepted = check(&input);
        ensure!(attempt.elapsed() < SLOW, "{} took {:?}", path.display(), attempt.elapsed());
        tried += 1;
        accepted += u64::from(is_accepted);
        if is_accepted && pool.len() < originals + POOL {
            pool.push(input);
        } else if is_accepted {
            pool[originals + mutator.below(POOL)] = input;
        }
    }
    println!(
        "{:?}: {tried} inputs in {} s, {accepted} accepted, no failure",
        args.target, args.seconds
    );
    Ok(fs::remove_file(path)?)
}

fn save(file: &mut File, input: &Input) -> std::io::Result<()> {
    let record = [input.name.as_bytes(), b"\n", &input.bytes].concat();
    file.rewind()?;
    file.write_all(&record)?;
    file.set_len(record.len() as u64)
}
