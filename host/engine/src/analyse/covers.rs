//! Finds the `lmp-allow` comment that covers a place, however many comments a file has.

use std::cmp::Reverse;

use lmp_tree::Suppression;

/// The well-formed comments, by rule and then by where their cover starts.
pub struct Covers<'a>(Vec<Cover<'a>>);

struct Cover<'a> {
    /// Which of the file's comments it is.
    index: usize,
    comment: &'a Suppression,
    /// The nearest cover before it that is for the same rule and ends later.
    outer: Option<usize>,
}

impl<'a> Covers<'a> {
    pub fn new(comments: &'a [Suppression]) -> Self {
        let sound = comments.iter().enumerate().filter(|(_, comment)| comment.problem.is_none());
        let mut sorted: Vec<_> = sound.collect();
        sorted.sort_by_key(|&(index, comment)| {
            (&comment.rule, comment.covers.start, Reverse((comment.covers.end, index)))
        });
        let mut covers = Self(Vec::with_capacity(sorted.len()));
        for (index, comment) in sorted {
            let outer = covers.last_past(covers.0.len(), &comment.rule, comment.covers.end);
            covers.0.push(Cover { index, comment, outer });
        }
        covers
    }

    /// The comment with the narrowest cover around an offset, and its index. Of equals, the first.
    pub fn at(&self, rule: &str, offset: u32) -> Option<(usize, &'a Suppression)> {
        let started = self.0.partition_point(|cover| {
            (cover.comment.rule.as_str(), cover.comment.covers.start) <= (rule, offset)
        });
        let cover = &self.0[self.last_past(started, rule, offset)?];
        Some((cover.index, cover.comment))
    }

    /// Of the first `count` covers, the last that is for this rule and goes on past `offset`.
    fn last_past(&self, count: usize, rule: &str, offset: u32) -> Option<usize> {
        let last = count.checked_sub(1).filter(|&last| self.0[last].comment.rule == rule);
        std::iter::successors(last, |&at| self.0[at].outer)
            .find(|&at| self.0[at].comment.covers.end > offset)
    }
}

#[cfg(test)]
mod tests {
    use lmp_tree::Span;

    use super::*;

    #[test]
    fn the_narrowest_sound_comment_for_the_rule_is_found() {
        let comments = [
            ("a", 0, 30, true),
            ("b", 0, 40, true),
            ("a", 5, 10, true),
            ("a", 5, 10, true),
            ("a", 5, 7, true),
            ("a", 12, 14, false),
            ("a", 20, 30, true),
            ("a", 35, 35, true),
        ]
        .map(|(rule, start, end, sound)| Suppression {
            rule: rule.into(),
            reason: String::new(),
            comment: Span::default(),
            covers: Span::new(start, end),
            problem: (!sound).then(String::new),
        });
        let covers = Covers::new(&comments);
        let found = |rule, offset| covers.at(rule, offset).map(|(index, _)| index);
        let inside = [0, 5, 7, 10, 13, 20, 29].map(|offset| found("a", offset));
        assert_eq!(inside, [0, 4, 2, 0, 0, 6, 6].map(Some));
        assert_eq!([found("a", 30), found("a", 35), found("c", 5)], [None; 3]);
        assert_eq!(found("b", 35), Some(1));
    }
}
