//! When commands may be sent, to stay within `--rate`.

use std::time::{Duration, Instant};

const LONGEST_PIPELINE: u64 = 500;
/// A pipeline holds at most this part of a second's commands, so that a low rate also means short bursts.
const PIPELINES_PER_SECOND: u64 = 10;

pub(super) struct Pace {
    commands_per_second: u64,
    next_send: Instant,
}

impl Pace {
    pub fn new(commands_per_second: u64, now: Instant) -> Self {
        Self { commands_per_second, next_send: now }
    }

    pub fn pipeline_length(&self) -> usize {
        (self.commands_per_second / PIPELINES_PER_SECOND).clamp(1, LONGEST_PIPELINE) as usize
    }

    /// Books the time for so many commands, and says how long to wait before sending them.
    pub fn wait_for(&mut self, commands: usize, now: Instant) -> Duration {
        let start = self.next_send.max(now);
        self.next_send = start + Duration::from_secs_f64(commands as f64 / self.commands_per_second as f64);
        start - now
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pipeline_waits_out_the_last_one_and_idle_time_earns_no_burst() {
        let start = Instant::now();
        let mut pace = Pace::new(1000, start);
        let sends = [(250, 0), (500, 50), (125, 250), (125, 60_000), (1, 60_000)];
        let waits = sends.map(|(commands, at)| pace.wait_for(commands, start + Duration::from_millis(at)).as_millis());
        assert_eq!(waits, [0, 200, 500, 0, 125]);
    }

    #[test]
    fn a_burst_is_a_tenth_of_a_second_within_limits() {
        let lengths = [1, 200, 20_000].map(|rate| Pace::new(rate, Instant::now()).pipeline_length());
        assert_eq!(lengths, [1, 20, 500]);
    }
}
