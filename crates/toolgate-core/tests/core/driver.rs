//! The driver, taken through its steps by a host whose disk and store are made up.

mod back_office;
mod calls;
mod counters;
mod host;
mod lookup;
mod parts;
mod scripts;
