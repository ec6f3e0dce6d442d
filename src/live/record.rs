//! What is known of one key, from a server or from a dump.

use crate::base::Name;
use crate::redis::commands::DataType;

/// A field is None if the server refused the command that gives it.
#[derive(Clone, Default)]
pub(super) struct Record {
    pub name: Vec<u8>,
    pub database: i64,
    /// Its position among the connections.
    pub node: usize,
    /// How many keys it stands for.
    pub weight: f64,
    /// The reply of TYPE.
    pub kind: Option<Name>,
    pub expires: Option<bool>,
    pub encoding: Option<Name>,
    /// The bytes of a String, or the elements of a collection.
    pub length: Option<u64>,
    /// Its share of `used_memory`, and what it would take in a database of its own.
    pub bytes: Option<f64>,
    pub bytes_alone: Option<f64>,
    /// It is a module's value, of which a dump gives only the stored size.
    pub is_stored_size: bool,
    /// The names and sizes of a Hash's fields, where a dump gives them.
    pub fields: Vec<(Vec<u8>, u64)>,
}

impl Record {
    pub fn is(&self, data_type: DataType) -> bool {
        self.kind.as_deref() == Some(data_type.reply_of_type())
    }
}
