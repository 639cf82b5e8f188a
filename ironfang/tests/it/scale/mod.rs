//! What a call costs when much is stored, counted in what the database reads.

mod paging;
mod reading;
mod seed;
