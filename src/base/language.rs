//! The languages that keylint reads, and how their files are written.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Language {
    Python,
    Rust,
    Lua,
    /// Commands as they are typed into `redis-cli`.
    Transcript,
}

/// What can be said about a language's files without parsing them.
pub(crate) struct Notation {
    pub extension: &'static str,
    /// What starts a comment that runs to the end of the line.
    pub comment: &'static str,
    /// Whether `'` opens a string. Otherwise it may stand alone, as in a lifetime.
    pub has_single_quotes: bool,
    /// Whether one of a file's first two lines may name its encoding.
    pub declares_encoding: bool,
}

impl Language {
    pub const ALL: [Language; 4] = [Language::Python, Language::Rust, Language::Lua, Language::Transcript];

    pub fn of_path(path: &str) -> Option<Language> {
        let (_, extension) = path.rsplit_once('.')?;
        Self::ALL.into_iter().find(|language| language.notation().extension == extension)
    }

    pub fn notation(self) -> Notation {
        let plain =
            |extension, comment| Notation { extension, comment, has_single_quotes: true, declares_encoding: false };
        match self {
            Language::Python => Notation { declares_encoding: true, ..plain("py", "#") },
            Language::Rust => Notation { has_single_quotes: false, ..plain("rs", "//") },
            Language::Lua => plain("lua", "--"),
            Language::Transcript => plain("redis", "#"),
        }
    }
}
