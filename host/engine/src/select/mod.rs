//! Step 1: what is judged, and against what.

mod branch;
mod files;
mod imports;
mod references;
mod sides;
mod view;

pub use self::branch::Branch;
pub use self::files::{Files, Filter};
pub use self::sides::{Pins, Sides};
pub use self::view::{Obstacle, Source, Unopened, View};
