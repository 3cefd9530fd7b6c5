//! A file's people on the disk, so that an import takes little memory while it runs.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, PoisonError};

use strum::VariantArray;

use crate::order::{self, Slot};
use crate::{Person, Standing};

/// A place holds a person's offset, and then their standing.
const PLACE_BYTES: usize = size_of::<u64>() + 1;
const MAX_BATCH_BYTES: usize = 2 * 1024 * 1024;

pub struct SpoolWriter {
    people: BufWriter<File>,
    offset: u64,
    slots: Vec<Slot>,
}

/// Reading it blocks, so a clone can be handed to another thread.
#[derive(Clone)]
pub struct Spool {
    files: Arc<Mutex<Files>>,
    pub(super) people: usize,
}

struct Files {
    /// JSON, one person on each line, in the order of the rows.
    people: BufReader<File>,
    /// A place for each person, in the order that they will join.
    places: File,
}

impl SpoolWriter {
    pub fn new(rows: usize) -> io::Result<Self> {
        let people = BufWriter::new(tempfile::tempfile()?);
        Ok(Self { people, offset: 0, slots: Vec::with_capacity(rows) })
    }

    pub fn rows(&self) -> usize {
        self.slots.len()
    }

    pub fn add(&mut self, person: &Person) -> io::Result<()> {
        self.slots.push(Slot::new(person, self.offset));
        let mut line = serde_json::to_vec(person)?;
        line.push(b'\n');
        self.offset += line.len() as u64;
        self.people.write_all(&line)
    }

    /// Puts the people in order, once each. Also gives their [`order::fingerprint`].
    pub fn finish(mut self) -> io::Result<(Spool, u64)> {
        order::arrange(&mut self.slots);
        let mut places = BufWriter::new(tempfile::tempfile()?);
        for slot in &self.slots {
            places.write_all(&slot.offset.to_le_bytes())?;
            places.write_all(&[slot.standing as u8])?;
        }
        let files = Files {
            // The buffer is small, since people are read out of order and each read refills it.
            people: BufReader::with_capacity(1024, self.people.into_inner()?),
            places: places.into_inner()?,
        };
        let spool = Spool { files: Arc::new(Mutex::new(files)), people: self.slots.len() };
        Ok((spool, order::fingerprint(&self.slots)))
    }
}

impl Spool {
    /// Up to `count` people from the `first` on, or fewer if they are unusually large.
    pub fn read(&self, first: usize, count: usize) -> io::Result<Vec<Person>> {
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        let mut places = vec![[0; PLACE_BYTES]; count.min(self.people.saturating_sub(first))];
        files.places.seek(SeekFrom::Start((first * PLACE_BYTES) as u64))?;
        files.places.read_exact(places.as_flattened_mut())?;

        let mut people = Vec::new();
        let mut bytes = 0;
        let mut line = String::new();
        let mut at = files.people.stream_position()?;
        for [offset @ .., standing] in places {
            let offset = u64::from_le_bytes(offset);
            files.people.seek_relative(offset as i64 - at as i64)?;
            line.clear();
            at = offset + files.people.read_line(&mut line)? as u64;
            let standing = Standing::VARIANTS[usize::from(standing)];
            people.push(Person { standing, ..serde_json::from_str(&line)? });
            bytes += line.len();
            if bytes > MAX_BATCH_BYTES {
                break;
            }
        }
        Ok(people)
    }
}
