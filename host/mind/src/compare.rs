//! Pairs the entries of two versions of a list.

use std::collections::BTreeMap;

/// The keys whose value differs, in order, each with its old and new value.
pub fn differing<K: Ord, V: PartialEq>(
    old: impl IntoIterator<Item = (K, V)>,
    new: impl IntoIterator<Item = (K, V)>,
) -> impl Iterator<Item = (K, Option<V>, Option<V>)> {
    let mut pairs: BTreeMap<_, _> =
        old.into_iter().map(|(key, value)| (key, (Some(value), None))).collect();
    for (key, value) in new {
        pairs.entry(key).or_insert((None, None)).1 = Some(value);
    }
    pairs.into_iter().filter(|(_, (old, new))| old != new).map(|(key, (old, new))| (key, old, new))
}
