//! Resources, and the other things that real systems wait for.

mod batches;
mod breakdowns;
mod breaks;
mod capacity;
mod combined;
mod endings;
mod gates;
mod lines;
mod market;
mod mistakes;
mod mixed;
mod patience;
mod scene;
mod several;
mod sharing;
mod stocks;
mod turns;
mod watched;
mod work;
