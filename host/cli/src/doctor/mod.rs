//! `lmp doctor`: checks that each link from policy to agent holds. It changes nothing.

mod handshake;

use std::fmt::{self, Display};
use std::path::Path;

use anyhow::Result;
use lmp_engine::{Engine, Settings};
use lmp_policy::{Policy, PolicyFile};
use lmp_trust::{Home, Role, StoredKey};
use serde::Serialize;
use serde_json::json;

use crate::exit::Exit;
use crate::hosts::{self, Item, Site, Wiring};
use crate::output;
use crate::project::WorkspaceArg;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    workspace: WorkspaceArg,
    /// Print the checks as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let root = args.workspace.root()?;
    let mut report = Report::default();
    let policy = report.minds(&Engine::new(Settings::default())?, &root);
    if let Some(policy) = &policy {
        report.trust(policy);
    }
    match Site::open(&root) {
        Ok(site) => {
            report.attempt(Area::Git, |report| report.git(&site, policy.as_ref()));
            report.attempt(Area::Hooks, |report| {
                let wirings = hosts::inspect(&site)?;
                report.hooks(&wirings);
                report.servers(&root, &wirings)
            });
        }
        Err(error) => report.add(Status::Fail, Area::Git, format_args!("{error:#}")),
    }
    let healthy = report.checks.iter().all(|check| check.status != Status::Fail);
    match args.json {
        true => output::json(&json!({ "healthy": healthy, "checks": report.checks }))?,
        false => report.checks.iter().try_for_each(output::text)?,
    }
    Ok(if healthy { Exit::PASS } else { Exit::FAILED })
}

#[derive(Default)]
struct Report {
    checks: Vec<Check>,
}

#[derive(Serialize)]
struct Check {
    status: Status,
    area: Area,
    message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    Warn,
    Fail,
}

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Area {
    Mind,
    Trust,
    Git,
    Hooks,
    Mcp,
}

impl Report {
    fn minds(&mut self, engine: &Engine, root: &Path) -> Option<Policy> {
        let policy = PolicyFile::open(root).ok().flatten().map(|file| file.policy().clone());
        match engine.guide(root, None) {
            Ok(guide) => {
                for mind in guide.minds() {
                    let (manifest, status) = (mind.manifest(), mind.signature_status());
                    let message = format!(
                        "{} {} is {status}, with {} rules",
                        manifest.name,
                        manifest.version,
                        manifest.rules.len()
                    );
                    self.add(Status::Ok, Area::Mind, message);
                }
                // Files that cannot be listed are Git's trouble, which is reported there.
                for advice in guide.upgrade_advice().unwrap_or_default() {
                    self.add(Status::Warn, Area::Mind, advice);
                }
                if policy.is_none() {
                    self.add(
                        Status::Warn,
                        Area::Mind,
                        "there is no policy here; `lmp init` writes one",
                    );
                }
            }
            Err(lmp_engine::Error::Refused(problem)) => {
                let cure = problem.cure.map(|cure| format!("; {cure}")).unwrap_or_default();
                self.add(Status::Fail, Area::Mind, problem.message + &cure);
            }
            Err(error) => self.add(Status::Fail, Area::Mind, error),
        }
        policy
    }

    fn trust(&mut self, policy: &Policy) {
        let trust = policy.trust();
        match trust.with_role(Role::Approver).count() {
            0 => self.add(
                Status::Warn,
                Area::Trust,
                "there is no approver, so only an administrator's merge can change the policy; \
                 enrol one with `lmp trust add KEY --role approver`",
            ),
            1 => self.add(
                Status::Warn,
                Area::Trust,
                "there is only one approver; enrol a second before that key is lost",
            ),
            count => self.add(Status::Ok, Area::Trust, format_args!("there are {count} approvers")),
        }
        let own = Home::locate()
            .into_iter()
            .flat_map(|home| [Role::Approver, Role::Publisher].map(|role| home.key_path(role)));
        let ssh = std::env::home_dir().map(|home| home.join(".ssh/id_ed25519"));
        for path in own.chain(ssh) {
            // The public half beside it says whether a private key is any of LMP's business.
            let public = lmp_trust::keys::read_public_key(&lmp_trust::keys::public_path(&path));
            if public.is_ok_and(|(key, _)| trust.allows(&key, Role::Approver, None))
                && StoredKey::read(&path).is_ok_and(|key| !key.is_protected())
            {
                let path = path.display();
                let message = format!(
                    "the approver key {path} has no passphrase, so an agent could use it; run `ssh-keygen -p -f {path}`"
                );
                self.add(Status::Warn, Area::Trust, message);
            }
        }
    }

    fn git(&mut self, site: &Site, policy: Option<&Policy>) -> Result<()> {
        let Some(git) = site.git() else {
            self.add(
                Status::Warn,
                Area::Git,
                "this is not a Git repository, so every run judges the whole workspace",
            );
            return Ok(());
        };
        let Some(head) = git.head()? else {
            self.add(Status::Ok, Area::Git, "there is no commit yet, so every file counts as new");
            return Ok(());
        };
        let base = policy.and_then(Policy::base).unwrap_or("HEAD");
        git.merge_base(&head, &git.resolve(base)?)?;
        self.add(Status::Ok, Area::Git, format_args!("changes are compared with {base}"));
        if policy.is_some() && git.commit(&head).policy_file(lmp_policy::POLICY_FILE)?.is_none() {
            self.add(
                Status::Warn,
                Area::Git,
                "commit .lending-mind: until then, a change can edit its own policy",
            );
        }
        Ok(())
    }

    fn hooks(&mut self, wirings: &[Wiring]) {
        let hooks: Vec<_> =
            wirings.iter().filter(|wiring| !matches!(wiring.item, Item::Server(_))).collect();
        if hooks.is_empty() {
            self.add(
                Status::Warn,
                Area::Hooks,
                "none are installed; `lmp init --install-hooks` adds them",
            );
        }
        for wiring in hooks {
            let verdict =
                wiring.entry.as_ref().map(|_| "installed".to_owned()).map_err(String::clone);
            self.wiring(Area::Hooks, wiring, verdict);
        }
    }

    fn servers(&mut self, root: &Path, wirings: &[Wiring]) -> Result<()> {
        let servers: Vec<_> =
            wirings.iter().filter(|wiring| matches!(wiring.item, Item::Server(_))).collect();
        if servers.is_empty() {
            self.add(
                Status::Warn,
                Area::Mcp,
                "no agent host is wired up; `lmp init --agent HOST` does that",
            );
            let own = json!({ "command": std::env::current_exe()?, "args": ["mcp"] });
            match handshake::greet(root, &own) {
                Ok(answer) => self.add(Status::Ok, Area::Mcp, answer),
                Err(error) => self.add(Status::Fail, Area::Mcp, format_args!("{error:#}")),
            }
        }
        for wiring in servers {
            if wiring.entry.is_ok() && !wiring.safe_to_start {
                // A cloned project could name any program there, and a diagnosis must be safe to run.
                let message = format!(
                    "{}: its entry is not the one that this lmp writes, so it was not started",
                    wiring.file
                );
                self.add(Status::Warn, Area::Mcp, message);
                continue;
            }
            let greet =
                |entry| handshake::greet(root, &entry).map_err(|error| format!("{error:#}"));
            self.wiring(Area::Mcp, wiring, wiring.entry.clone().and_then(greet));
        }
        Ok(())
    }

    fn wiring(
        &mut self,
        area: Area,
        Wiring { item, file, leaks_paths, .. }: &Wiring,
        verdict: Result<String, String>,
    ) {
        let again =
            if matches!(area, Area::Hooks) { "lmp init --install-hooks" } else { "lmp init" };
        match verdict {
            Ok(_) if *leaks_paths => {
                self.add(
                    Status::Warn,
                    area,
                    format_args!("{file} is tracked but holds this machine's paths; run `{again}`"),
                );
            }
            Ok(finding) => self.add(Status::Ok, area, format_args!("{item} ({file}): {finding}")),
            Err(fault) => self.add(
                Status::Fail,
                area,
                format_args!("{item} ({file}): {fault}; run `{again}`"),
            ),
        }
    }

    fn attempt(&mut self, area: Area, check: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = check(self) {
            self.add(Status::Fail, area, format_args!("{error:#}"));
        }
    }

    fn add(&mut self, status: Status, area: Area, message: impl Display) {
        self.checks.push(Check { status, area, message: message.to_string() });
    }
}

impl Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [status, area] = [format!("{:?}", self.status), format!("{:?}", self.area)]
            .map(|name| name.to_lowercase());
        write!(f, "{status:4}  {area:5}  {}", self.message)
    }
}
