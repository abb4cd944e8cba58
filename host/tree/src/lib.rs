//! Turns source bytes into the flat tree that LMP rules read.
