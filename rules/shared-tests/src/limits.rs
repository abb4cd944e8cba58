//! How far a run goes. Past a limit on steps a test is marked partial; past any other, a value
//! stays a symbol.

/// Nested expressions, statements and calls. A rule's stack is 64 KiB.
pub const DEPTH: u32 = 96;
/// Helpers that call helpers, which also ends any recursion.
pub const CALL_DEPTH: u32 = 10;
/// For one test with all its rows, so that a few huge ones leave steps for the others.
pub const TEST_STEPS: usize = 60_000;
/// For the code of one file outside its tests.
pub const MODULE_STEPS: usize = 60_000;
/// A longer table is compared as one value.
pub const ROWS: usize = 1_000;
/// A longer counted loop is a sample or a soak, not a table.
pub const COUNTED_ROWS: f64 = 16.0;
/// Terms share their parts, so a walk of one could otherwise take exponential time.
pub const WALK: usize = 1_000;
/// Of a longer string only the start and a hash are kept.
pub const TEXT_BYTES: usize = 2_000;
/// What preparing a test, or one row of it, costs in steps.
pub const SET_UP_STEPS: usize = 3;
