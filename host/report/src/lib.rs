//! Renders LMP evidence for people, agents and CI.
