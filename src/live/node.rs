//! One connection, which can send only the commands listed here, and only so fast.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use redis::{Connection, FromRedisValue, Value};

use super::Address;
use super::pace::Pace;
use crate::base::error::{Error, Result};

/// Everything that keylint sends, apart from AUTH and SELECT. None writes, and none returns any part of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Read {
    Hello,
    Info,
    ConfigGet,
    MallocStats,
    NoTouch,
    ClusterSlots,
    ClusterId,
    KeyCount,
    Scan,
    Type,
    Ttl,
    Encoding,
    Usage,
    StringLength,
    HashLength,
    ListLength,
    SetLength,
    ZsetLength,
    StreamLength,
    FieldLength,
}

impl Read {
    pub fn name(self) -> &'static str {
        match self {
            Self::Hello => "HELLO",
            Self::Info => "INFO",
            Self::ConfigGet => "CONFIG GET",
            Self::MallocStats => "MEMORY MALLOC-STATS",
            Self::NoTouch => "CLIENT NO-TOUCH",
            Self::ClusterSlots => "CLUSTER SLOTS",
            Self::ClusterId => "CLUSTER MYID",
            Self::KeyCount => "DBSIZE",
            Self::Scan => "SCAN",
            Self::Type => "TYPE",
            Self::Ttl => "PTTL",
            Self::Encoding => "OBJECT ENCODING",
            Self::Usage => "MEMORY USAGE",
            Self::StringLength => "STRLEN",
            Self::HashLength => "HLEN",
            Self::ListLength => "LLEN",
            Self::SetLength => "SCARD",
            Self::ZsetLength => "ZCARD",
            Self::StreamLength => "XLEN",
            Self::FieldLength => "HSTRLEN",
        }
    }

    /// What the report lacks if this command is refused. None if the refusal is not worth reporting.
    pub fn gives(self) -> Option<&'static str> {
        Some(match self {
            Self::Info => "memory in use, fragmentation and the eviction policy",
            Self::ConfigGet => "the encoding limits; the project's are assumed",
            Self::Type => "types and sizes",
            Self::Ttl => "the share without a TTL",
            Self::Encoding => "encodings",
            Self::Usage => "measured bytes and the biggest keys",
            Self::StringLength => "the sizes of Strings",
            Self::FieldLength => "the sizes of fields",
            Self::HashLength | Self::ListLength | Self::SetLength | Self::ZsetLength | Self::StreamLength => {
                "the number of elements"
            }
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Refusal {
    ForSomeKeys,
    /// The command is not sent again, since each try shows in the server's ACL log and error counts.
    Always,
}

pub(super) type Question<'a> = (Read, Vec<&'a [u8]>);

#[derive(Clone, Copy)]
pub(crate) struct Manners {
    pub commands_per_second: u64,
    pub timeout: Duration,
}

pub(super) struct Node {
    pub address: Address,
    pub manners: Manners,
    /// How many of its cluster's slots it serves. None outside a cluster.
    pub slots: Option<u64>,
    connection: Connection,
    pace: Pace,
    refused: BTreeMap<Read, Refusal>,
}

impl Node {
    pub fn open(address: Address, manners: Manners) -> Result<Self> {
        let connection = address.connect(manners.timeout)?;
        let pace = Pace::new(manners.commands_per_second, Instant::now());
        let mut node = Self { address, manners, slots: None, connection, pace, refused: BTreeMap::new() };
        // Asking for a length would otherwise count as a use of the key, and change what is evicted.
        node.ask::<Value>(Read::NoTouch, &["ON"])?;
        Ok(node)
    }

    pub fn with_slots(self, slots: Option<u64>) -> Self {
        Self { slots, ..self }
    }

    /// The databases that have keys, each with their number. None if INFO is refused.
    pub fn databases(&mut self) -> Result<Option<BTreeMap<i64, u64>>> {
        let database = |line: &str| {
            let (number, counts) = line.strip_prefix("db")?.split_once(":keys=")?;
            Some((number.parse().ok()?, counts.split(',').next()?.parse().ok()?))
        };
        Ok(self.ask::<String>(Read::Info, &["keyspace"])?.map(|text| text.lines().filter_map(database).collect()))
    }

    pub fn refused(&self) -> &BTreeMap<Read, Refusal> {
        &self.refused
    }

    pub fn pipeline_length(&self) -> usize {
        self.pace.pipeline_length()
    }

    /// None if the server refuses, or replies with something else than a `T`.
    pub fn ask<T: FromRedisValue>(&mut self, read: Read, arguments: &[&str]) -> Result<Option<T>> {
        let question = (read, arguments.iter().map(|it| it.as_bytes()).collect());
        Ok(self.ask_all(&[question])?.pop().flatten())
    }

    /// For a command without which there is no report.
    pub fn require<T: FromRedisValue>(&mut self, read: Read, arguments: &[&str]) -> Result<T> {
        self.ask(read, arguments)?.ok_or_else(|| {
            let permission = read.name().to_lowercase().replace(' ', "|");
            Error::new(format!("{} refused {}, without which keylint cannot sample it", self.address, read.name()))
                .help(format!("give the user `+{permission}`; behind a proxy or Sentinel, name the server itself"))
        })
    }

    pub fn ask_all<T: FromRedisValue>(&mut self, questions: &[Question]) -> Result<Vec<Option<T>>> {
        let mut answers = Vec::with_capacity(questions.len());
        for batch in questions.chunks(self.pipeline_length()) {
            let is_sent: Vec<_> =
                batch.iter().map(|(read, _)| self.refused.get(read) != Some(&Refusal::Always)).collect();
            self.send(batch.iter().zip(&is_sent).filter(|(_, is_sent)| **is_sent).map(|(question, _)| question))?;
            for ((read, _), is_sent) in batch.iter().zip(is_sent) {
                let reply = if is_sent { self.receive(*read)? } else { None };
                answers.push(reply.and_then(|reply| T::from_redis_value(reply).ok()));
            }
        }
        Ok(answers)
    }

    fn send<'q>(&mut self, questions: impl Iterator<Item = &'q Question<'q>>) -> Result<()> {
        let mut pipeline = redis::pipe();
        for (read, arguments) in questions {
            let mut words = read.name().split(' ');
            pipeline.cmd(words.next().unwrap_or_default()).arg(words.next()).arg(arguments);
        }
        if pipeline.is_empty() {
            return Ok(());
        }
        std::thread::sleep(self.pace.wait_for(pipeline.len(), Instant::now()));
        let sent = self.connection.send_packed_command(&pipeline.get_packed_pipeline());
        sent.map_err(|error| self.address.failure(&error, self.manners.timeout))
    }

    /// Replies are read one by one because `Pipeline::query` waits out the timeout again for each of them.
    fn receive(&mut self, read: Read) -> Result<Option<Value>> {
        let reply = self.connection.recv_response();
        let error = match reply.map_err(|error| self.address.failure(&error, self.manners.timeout))? {
            Value::ServerError(error) => error,
            Value::Nil => return Ok(None),
            value => return Ok(Some(value)),
        };
        let details = error.details().unwrap_or_default();
        match error.code() {
            // The key has changed or moved since SCAN, or is on another node.
            "WRONGTYPE" | "MOVED" | "ASK" => {}
            "NOAUTH" => {
                return Err(Error::new(format!("{} needs a password", self.address)).help(
                    "put the login in the URL, and the URL in KEYLINT_REDIS_URL to keep it off the command line",
                ));
            }
            "NOPERM" if !details.contains("to run") => _ = self.refused.insert(read, Refusal::ForSomeKeys),
            "NOPERM" | "ERR" if !details.contains("max number of clients") => {
                self.refused.insert(read, Refusal::Always);
            }
            code => {
                let cause = self.address.without_password(&format!("{code} {details}"));
                return Err(Error::new(format!("{} cannot answer {}: {cause}", self.address, read.name())));
            }
        }
        Ok(None)
    }
}
