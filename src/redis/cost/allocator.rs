//! jemalloc's size classes, and the string (sds) that most allocations hold.

use super::Server;

pub(super) const POINTER: f64 = 8.0;
const SMALLEST_CLASS: f64 = 8.0;
const CLASSES_PER_DOUBLING: f64 = 4.0;
const TERMINATOR: f64 = 1.0;

/// What `used_memory` grows by when the server asks for `bytes`.
pub(super) fn block(server: Server, bytes: f64) -> f64 {
    if bytes <= SMALLEST_CLASS {
        return SMALLEST_CLASS;
    }
    let quantum = if server == Server::Redis70Debian { 16.0 } else { 8.0 };
    let step = (power_of_two_from(bytes) / 2.0 / CLASSES_PER_DOUBLING).max(quantum);
    (bytes / step).ceil() * step
}

/// The smallest power of two that is at least `least`, and at least 1.
pub(super) fn power_of_two_from(least: f64) -> f64 {
    match least.ceil() as u64 {
        whole @ ..=0x4000_0000_0000_0000 => whole.next_power_of_two() as f64,
        _ => least.log2().ceil().exp2(),
    }
}

/// An sds in a block of its own.
pub(super) fn sds_block(server: Server, length: u64) -> f64 {
    block(server, sds(length))
}

/// An sds with the smallest header that holds its length.
pub(super) fn sds(length: u64) -> f64 {
    match length {
        1..=31 => 1.0 + length as f64 + TERMINATOR,
        _ => flagged_sds(length),
    }
}

/// An sds that has to record spare room or flags, which the one-byte header cannot.
pub(super) fn flagged_sds(length: u64) -> f64 {
    let header = match length {
        0..=252 => 3.0,
        253..=65_530 => 5.0,
        _ => 9.0,
    };
    header + length as f64 + TERMINATOR
}
