//! Tests that drive the `vis` binary as a user would.

mod support;
