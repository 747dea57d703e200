//! Through the public API, but here so that mutation testing need build nothing else.

mod accumulators;
mod buckets;
mod estimates;
mod extremes;
