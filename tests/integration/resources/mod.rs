//! Resources, and the other things that real systems wait for.

mod capacity;
mod endings;
mod lines;
mod mistakes;
mod mixed;
mod scene;
mod several;
mod turns;
mod work;
