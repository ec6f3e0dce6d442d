//! Counts every key of one dump, or of one from each primary of a cluster.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;

use super::classify::Sorter;
use super::facts::{self, Memory};
use super::record::Record;
use super::{Census, Facts, Scope};
use crate::base::Name;
use crate::base::error::{Error, Result};
use crate::rdb::{Damage, Dump};
use crate::redis::cost::{Model, Release, Scale};

/// Dumps whose headers have been read, so that a wrong file is refused before any long work.
pub(crate) struct Dumps(Vec<(PathBuf, Dump<Box<dyn Read>>)>);

impl Dumps {
    pub fn open(files: &[PathBuf], progress: &ProgressBar) -> Result<Self> {
        let open = |path: &Path| -> std::result::Result<_, Damage> {
            let file = File::open(path)?;
            let size = file.metadata().map(|it| it.is_file().then_some(it.len()))?;
            progress.set_length(progress.length().unwrap_or(0) + size.unwrap_or(0));
            Dump::open(Box::new(progress.wrap_read(file)) as Box<dyn Read>, size)
        };
        let real: Vec<_> = files.iter().map(|path| path.canonicalize().unwrap_or_else(|_| path.clone())).collect();
        if let Some(again) = (0..files.len()).find(|&position| real[..position].contains(&real[position])) {
            return Err(Error::new(format!(
                "{} is given twice, so its keys would count twice",
                files[again].display()
            )));
        }
        let dumps = files.iter().map(|path| Ok((path.clone(), open(path).map_err(unreadable(path))?)));
        dumps.collect::<Result<_>>().map(Self)
    }

    /// `asked` is the release to price for, in place of the one that wrote the dumps.
    pub(super) fn count(
        self,
        scope: Scope,
        configured: Model,
        asked: Option<Release>,
        sorter: &mut Sorter,
    ) -> Result<Census> {
        let mut census = Census { facts: self.facts(configured), primaries: self.0.len(), ..Census::default() };
        census.facts.model = census.facts.model.on(asked.unwrap_or(census.facts.model.release));
        for (path, mut dump) in self.0 {
            count_keys(&mut dump, scope, &mut census, sorter).map_err(unreadable(&path))?;
            census.facts.is_cluster |= dump.has_slots;
        }
        census.sampled = census.total_keys;
        Ok(census)
    }

    fn facts(&self, configured: Model) -> Facts {
        let mut facts = Facts { model: configured, is_cluster: self.0.len() > 1, is_dump: true, ..Facts::default() };
        let headers = || self.0.iter().flat_map(|(_, dump)| &dump.headers);
        let versions = headers().filter_map(|(name, value)| Some((name.strip_suffix("-ver")?, value.clone())));
        facts::product(versions).iter().for_each(|(product, version)| facts.name(product, version));
        // A dump does not say how its server was built.
        if configured.release == (Release { is_debian: true, ..facts.model.release }) {
            facts.model = configured;
        }
        let used = headers().filter(|(name, _)| name == "used-mem").flat_map(|(_, value)| value.parse::<u64>());
        facts.memory = used.reduce(u64::saturating_add).map(|used| Memory { used, ..Memory::default() });
        facts
    }
}

fn count_keys(
    dump: &mut Dump<impl Read>,
    mut scope: Scope,
    census: &mut Census,
    sorter: &mut Sorter,
) -> std::result::Result<(), Damage> {
    let (mut scale, mut record) = (Scale::new(census.facts.model), Record { weight: 1.0, ..Record::default() });
    let mut is_first = true;
    while let Some(key) = dump.next_key(&mut record.name, &mut scale)? {
        record.database = key.database.try_into().unwrap_or(i64::MAX);
        // Databases come in order. If the first is empty, a report on it would help no one.
        scope.is_all |= std::mem::take(&mut is_first) && record.database != 0 && !scope.is_chosen;
        if !scope.is_all && record.database != scope.database {
            dump.value(&key, &record.name, &scale, None)?;
            *census.left_out.entry(record.database).or_default() += 1;
            continue;
        }
        record.kind = Some(key.kind.clone());
        let place = sorter.place_of(&record);
        record.fields.clear();
        let value =
            dump.value(&key, &record.name, &scale, sorter.wants_example(&place).then_some(&mut record.fields))?;
        (record.expires, record.encoding) = (Some(key.expires), Some(Name::new_static(value.encoding)));
        (record.length, record.is_stored_size) = (value.length, value.length.is_none());
        (record.bytes, record.bytes_alone) = (Some(value.bytes), Some(value.bytes_alone));
        sorter.add(place, &record);
        census.total_keys += 1;
    }
    Ok(())
}

fn unreadable(path: &Path) -> impl Fn(Damage) -> Error {
    move |cause| Error::new(format!("cannot read {}: {cause}", path.display()))
}
