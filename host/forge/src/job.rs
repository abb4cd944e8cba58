//! One CI job: its base, its pull request, and its comment.

use lmp_evidence::PullRequestRecord;

use crate::api::{Api, PullRequest};
use crate::comment;
use crate::environment::{Environment, Event, variable};
use crate::error::Error;
use crate::forge::Forge;
use crate::github::Github;
use crate::gitlab::Gitlab;
use crate::http::Http;

pub struct Job {
    environment: Environment,
    checkout: Checkout,
}

/// The commit that will be judged.
pub struct Checkout {
    pub commit: String,
    pub parents: Vec<String>,
}

impl Job {
    /// Refuses a checkout that is not the job's. Under `pull_request_target` it is the base, which
    /// would pass whatever the pull request holds.
    pub fn from_env(checkout: Checkout) -> Result<Self, Error> {
        let environment = Environment::read()?;
        let (wanted, is_merged_in) = match &environment.event {
            Event::PullRequest { head, .. } => (head, checkout.parents.get(1) == Some(head)),
            _ => (&environment.commit, false),
        };
        if *wanted != checkout.commit && !is_merged_in {
            return Err(Error::OtherCommit { wanted: wanted.clone(), found: checkout.commit });
        }
        Ok(Self { environment, checkout })
    }

    pub fn forge(&self) -> Forge {
        self.environment.forge
    }

    pub fn repository(&self) -> &str {
        &self.environment.repository
    }

    /// The revision to compare with; none if there is no change, and the whole is to be judged.
    pub fn base(&self) -> Option<String> {
        match &self.environment.event {
            // The full name, which no tag can take.
            Event::PullRequest { target: branch, .. } | Event::Branch { default: branch } => {
                Some(format!("refs/remotes/origin/{branch}"))
            }
            Event::MergeQueue { base, .. } | Event::Push { before: base, .. } => Some(base.clone()),
            Event::Whole => None,
        }
    }

    /// The pull request that brings this very change, with its approving reviews.
    pub fn pull_request(&self) -> Result<Option<PullRequestRecord>, Error> {
        let (api, pull) = match &self.environment.event {
            Event::PullRequest { number, head, target } => self.current(*number, head, target)?,
            // A push takes a pull request out of the queue, so its head is the one that is queued.
            Event::MergeQueue { number: Some(number), .. } => {
                let api = self.api()?;
                let pull = api.pull_request(*number)?;
                (api, pull)
            }
            // Of several commits, only the last need be that pull request's.
            Event::Push { before, branch } if self.checkout.parents.first() == Some(before) => {
                let api = self.api()?;
                let merged = api.merged_as(&self.checkout.commit)?;
                match merged.map(|number| api.pull_request(number)).transpose()? {
                    Some(pull) if pull.target == *branch => (api, pull),
                    _ => return Ok(None),
                }
            }
            _ => return Ok(None),
        };
        let reviews = api.approvals(&pull)?;
        let PullRequest { number, author, head, .. } = pull;
        Ok(Some(PullRequestRecord { number, author, head, reviews }))
    }

    /// Updates the comment of the project in `folder`. Only a pull request's own job has one.
    pub fn comment(&self, folder: &str, markdown: &str) -> Result<(), Error> {
        let Event::PullRequest { number, head, target } = &self.environment.event else {
            return Ok(());
        };
        let (api, _) = self.current(*number, head, target)?;
        comment::update(&*api, *number, folder, markdown)
    }

    /// The pull request, if it is still what this job judges.
    fn current(
        &self,
        number: u64,
        head: &str,
        target: &str,
    ) -> Result<(Box<dyn Api>, PullRequest), Error> {
        let api = self.api()?;
        let pull = api.pull_request(number)?;
        if pull.head == head && pull.target == target {
            Ok((api, pull))
        } else {
            Err(Error::Outdated)
        }
    }

    fn api(&self) -> Result<Box<dyn Api>, Error> {
        let (forge, name) = (self.forge(), self.forge().token_variable());
        let token = variable(name).map_err(|_| Error::NoToken(name))?;
        let http = |address| Http::new(forge, &variable(address)?, &token);
        Ok(match forge {
            Forge::Gitlab => Box::new(Gitlab::new(http("CI_API_V4_URL")?, self.repository())),
            _ => Box::new(Github::new(http("GITHUB_API_URL")?, forge, self.repository())),
        })
    }
}
