//! Compiles the bundled rules, so that no user's first run has to.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, thread};

use anyhow::{Context, Error, Result};
use lmp_codegen::Compiler;

pub struct Component {
    pub sha256: String,
    pub bytes: Vec<u8>,
}

/// Source text of a `&[NativeCode]`. Where this machine cannot compile for the target it is empty,
/// and the binary compiles each rule on first use.
pub fn table(components: &[Component], out: &Path) -> Result<String> {
    let compiler = match Compiler::new(&env::var("TARGET")?) {
        Ok(compiler) => compiler,
        Err(why) => {
            println!("cargo::warning=the bundled rules will be compiled on first use: {why}");
            return Ok("&[]".into());
        }
    };
    let name = |rule: &Component| format!("{}-{:016x}.native", rule.sha256, compiler.identity());
    let missing = components.iter().map(|rule| (rule, out.join(name(rule))));
    compile(&compiler, &missing.filter(|(_, path)| !path.exists()).collect::<Vec<_>>())?;

    let entries = components.iter().map(|rule| {
        let bytes = format!("include_bytes!(concat!(env!(\"OUT_DIR\"), \"/{}\"))", name(rule));
        let code = format!("const {{ &lmp_sandbox::PageAligned(*{bytes}) }}");
        format!("    unsafe {{ NativeCode::new({:?}, {code}) }},\n", rule.sha256)
    });
    Ok(format!("&[\n{}]", entries.collect::<String>()))
}

/// There are dozens of rules, and few change at once: hence the threads, and the reuse.
fn compile(compiler: &Compiler, work: &[(&Component, PathBuf)]) -> Result<()> {
    let next = AtomicUsize::new(0);
    let worker = || -> Result<()> {
        while let Some((rule, path)) = work.get(next.fetch_add(1, Ordering::Relaxed)) {
            let partial = path.with_extension("partial");
            fs::write(&partial, compiler.compile(&rule.bytes).map_err(Error::msg)?)
                .and_then(|()| fs::rename(&partial, path))
                .with_context(|| path.display().to_string())?;
        }
        Ok(())
    };
    let jobs: usize = env::var("NUM_JOBS")?.parse()?;
    thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(worker)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("the compiler panicked"))
    })
}
