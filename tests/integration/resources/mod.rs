//! Resources, and the other things that real systems wait for.

mod turns;
