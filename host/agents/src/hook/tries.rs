//! LMP's own count of how often an agent was sent back. No host's flag or cap plays a part.

use serde::{Deserialize, Serialize};

use crate::limits;

/// The loop in which an agent is sent back.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tries {
    /// Since the last progress.
    count: u32,
    fewest: usize,
    /// A digest of the findings over which the loop was ended.
    abandoned: Option<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Try {
    Again,
    Last,
    GiveUp,
}

impl Tries {
    /// Progress is having fewer faults than ever in this loop. Trading one for another is none.
    pub fn next(&mut self, faults: usize, digest: String) -> Try {
        match &self.abandoned {
            Some(abandoned) if *abandoned == digest => return Try::GiveUp,
            Some(_) => *self = Self::default(),
            None => {}
        }
        if self.count == 0 || faults < self.fewest {
            (self.count, self.fewest) = (0, faults);
        }
        self.count += 1;
        match self.count {
            ..limits::TRIES => Try::Again,
            limits::TRIES => Try::Last,
            _ => {
                self.abandoned = Some(digest);
                Try::GiveUp
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Try::{Again, GiveUp, Last};
    use super::*;

    fn run(rounds: &[(usize, &str)]) -> Vec<Try> {
        let mut tries = Tries::default();
        rounds.iter().map(|&(faults, digest)| tries.next(faults, digest.into())).collect()
    }

    #[test]
    fn trading_one_finding_for_another_is_no_progress() {
        assert_eq!(run(&[(1, "a"), (1, "b"), (2, "c"), (1, "d")]), [Again, Again, Last, GiveUp]);
    }

    #[test]
    fn fewer_findings_earn_three_more_tries() {
        let rounds = [(3, "a"), (3, "a"), (3, "a"), (2, "b"), (2, "b"), (2, "b"), (2, "b")];
        assert_eq!(run(&rounds), [Again, Again, Last, Again, Again, Last, GiveUp]);
    }

    #[test]
    fn an_abandoned_loop_starts_again_only_over_other_findings() {
        let rounds = [(1, "a"), (1, "a"), (1, "a"), (1, "a"), (1, "a"), (2, "b")];
        assert_eq!(run(&rounds)[3..], [GiveUp, GiveUp, Again]);
    }
}
