//! Walks the elements of one part of a workbook, holding only the current one in memory.

use std::borrow::Cow;
use std::io::{BufReader, Read, Take};

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::error::{FileError, damaged, unreadable};
use crate::limits::MAX_ROW_BYTES;
use crate::zip_file::Zip;

/// The depth that holds every element.
pub const DOCUMENT: usize = 0;
/// The parser keeps the name of each open element, so these two bound its memory.
const MAX_DEPTH: usize = 64;
const MAX_NAME_BYTES: usize = 256;
/// For the attributes that are read, which are numbers, names, paths and number formats.
const MAX_ATTRIBUTE_BYTES: usize = 1024;

pub struct Xml<'a> {
    reader: Reader<Take<BufReader<Box<dyn Read + 'a>>>>,
    buffer: Vec<u8>,
    element: BytesStart<'static>,
    depth: usize,
}

impl<'a> Xml<'a> {
    pub fn open(zip: &'a mut Zip, path: &str) -> Result<Self, FileError> {
        // The names of parts ignore case.
        let is_part = |name: &str| name.replace('\\', "/").eq_ignore_ascii_case(path);
        let index = zip.index_for_name(path).or_else(|| {
            (0..zip.len()).find(|index| {
                zip.name_for_index(*index).is_some_and(|name| name.is_ok_and(|it| is_part(&it)))
            })
        });
        let index = index.ok_or_else(|| damaged(format!("it lacks {path}")))?;
        let part: Box<dyn Read + 'a> = Box::new(zip.by_index(index).map_err(damaged)?);
        let mut reader = Reader::from_reader(BufReader::new(part).take(0));
        reader.config_mut().expand_empty_elements = true;
        Ok(Self { reader, buffer: Vec::new(), element: BytesStart::new(""), depth: DOCUMENT })
    }

    /// The depth of the element that was opened last, to give to [`Self::next_within`].
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The current element's name, without its namespace's prefix.
    pub fn name(&self) -> &str {
        self.element.local_name().into_inner()
    }

    pub fn attribute(&self, name: &str) -> Result<Option<Cow<'_, str>>, FileError> {
        for attribute in self.element.attributes().with_checks(false) {
            let attribute = attribute.map_err(damaged)?;
            if attribute.key.local_name().into_inner() != name {
                continue;
            }
            if attribute.value.len() > MAX_ATTRIBUTE_BYTES {
                return Err(damaged(format!("an attribute {name} is over 1 KiB")));
            }
            return attribute.normalized_value(XmlVersion::Implicit1_0).map(Some).map_err(damaged);
        }
        Ok(None)
    }

    pub fn number(&self, name: &str) -> Result<Option<usize>, FileError> {
        Ok(self.attribute(name)?.and_then(|text| text.parse().ok()))
    }

    pub fn flag(&self, name: &str) -> Result<Option<bool>, FileError> {
        Ok(self.attribute(name)?.map(|text| matches!(&*text, "1" | "true")))
    }

    /// Opens the next element anywhere inside the one at `depth`. False once that one has ended.
    pub fn next_within(&mut self, depth: usize) -> Result<bool, FileError> {
        self.advance(depth, None)
    }

    /// Adds the text of the element that was just opened, and closes it.
    pub fn read_text(&mut self, text: &mut String) -> Result<(), FileError> {
        let depth = self.depth;
        while self.advance(depth, Some(text))? {}
        Ok(())
    }

    /// Like [`Self::read_text`], for a text in formatted runs. It omits East Asian phonetic hints.
    pub fn read_runs(&mut self, text: &mut String) -> Result<(), FileError> {
        let depth = self.depth;
        while self.next_within(depth)? {
            match self.name() {
                "t" => self.read_text(text)?,
                "rPh" => self.read_text(&mut String::new())?,
                _ => {}
            }
        }
        Ok(())
    }

    fn advance(&mut self, depth: usize, mut text: Option<&mut String>) -> Result<bool, FileError> {
        let too_long = || unreadable("A cell of the workbook holds over 1 MiB of text.");
        while self.depth >= depth {
            self.buffer.clear();
            self.reader.get_mut().set_limit(MAX_ROW_BYTES as u64);
            let event = self.reader.read_event_into(&mut self.buffer);
            if self.reader.get_ref().limit() == 0 {
                return Err(too_long());
            }
            match (event.map_err(damaged)?, &mut text) {
                (Event::Start(element), _) => {
                    self.depth += 1;
                    if self.depth > MAX_DEPTH || element.name().into_inner().len() > MAX_NAME_BYTES
                    {
                        return Err(damaged("its XML is not that of a workbook"));
                    }
                    self.element = element.into_owned();
                    return Ok(true);
                }
                (Event::End(_), _) => self.depth = self.depth.saturating_sub(1),
                (Event::Eof, _) if self.depth == DOCUMENT => break,
                (Event::Eof, _) => return Err(damaged("a part of it is cut short")),
                (Event::Text(more), Some(text)) => text.push_str(&more.xml10_content()),
                (Event::CData(more), Some(text)) => text.push_str(&more.xml10_content()),
                (Event::GeneralRef(name), Some(text)) => {
                    match (
                        name.resolve_char_ref().map_err(damaged)?,
                        resolve_predefined_entity(&name),
                    ) {
                        (Some(character), _) => text.push(character),
                        (None, Some(entity)) => text.push_str(entity),
                        (None, None) => return Err(damaged("a text has an unknown entity")),
                    }
                }
                _ => {}
            }
            if text.as_ref().is_some_and(|text| text.len() > MAX_ROW_BYTES) {
                return Err(too_long());
            }
        }
        Ok(false)
    }
}
