//! What tests check, in one model for JavaScript, TypeScript, Python, Rust, Go, Java and C#.
//!
//! [`blocks`] finds the tests that a file declares. [`Outline`] copies its test code into facts.
//! [`Runner`] then runs that code on symbols: it follows helpers, fixtures, constants, tables and
//! loops, and leaves every call into the code under test as a [`Term`]. So these two tests
//!
//! ```text
//! def test_ten():                     @pytest.mark.parametrize("n, cents", [(10, 900)])
//!     total = price(10)               def test_price(n, cents):
//!     self.assertEqual(900, total)        assert price(n) == cents
//! ```
//!
//! both come to the one [`Check`] `price(10) == 900`.

mod blocks;
mod claim;
mod closeness;
mod examples;
mod limits;
mod model;
mod outline;
mod run;
mod styles;
mod syntax;
mod term;

pub use blocks::{Block, BlockKind, RUNNERS, Skip, SkipKind, blocks, skip_triggers, triggers};
pub use claim::{Claim, Relation};

pub use model::{Check, Double, Grip, Guard, GuardKind, Limit, LimitKind, Plugin, Site, Test};
pub use outline::{Dialect, Outline, Role};
pub use run::{Runner, Sources, plain_skips};
pub use syntax::Module;
pub use term::{
    CALL_ARGS, CALL_COUNT, Op, RUN_BY_OTHERS, Term, blend, fold_case, hash_text, on_usual_machine,
    parse_number, stem,
};
