//! Splits a change into parts that each fit one request.

use std::ops::Range;

use super::file_diff::FileDiff;

/// Some lines of one file's diff.
#[derive(Debug, Clone, PartialEq)]
pub struct Section {
    pub file: usize,
    lines: Range<usize>,
}

#[derive(Debug, Default)]
pub struct Part {
    pub sections: Vec<Section>,
    pub size: usize,
}

impl Part {
    pub fn whole(files: &[FileDiff]) -> Self {
        let sections = files.iter().enumerate().map(|(file, diff)| Section { file, lines: 0..diff.lines.len() });
        Self { sections: sections.collect(), size: files.iter().map(FileDiff::size).sum() }
    }

    /// Keeps the order, so that the files of a folder stay together. A file is cut only if it fills a part alone.
    pub fn split(&self, files: &[FileDiff], max_bytes: usize) -> Vec<Self> {
        let mut parts = vec![Self::default()];
        for Section { file, lines } in self.sections.iter().cloned() {
            let heading = files[file].heading().len();
            let (mut start, mut size) = (lines.start, heading);
            let mut add = |lines, size| {
                if parts.last().is_some_and(|part| part.size > 0 && part.size + size > max_bytes) {
                    parts.push(Self::default());
                }
                let part = parts.last_mut().expect("there is one from the start");
                part.sections.push(Section { file, lines });
                part.size += size;
            };
            for index in lines.clone() {
                let length = files[file].lines[index].len();
                if size + length > max_bytes && index > start {
                    add(start..index, size);
                    (start, size) = (index, heading);
                }
                size += length;
            }
            add(start..lines.end, size);
        }
        parts
    }

    pub fn text(&self, files: &[FileDiff]) -> String {
        let of_section =
            |Section { file, lines }: &Section| files[*file].heading() + &files[*file].lines[lines.clone()].concat();
        self.sections.iter().map(of_section).collect::<Vec<_>>().join("\n")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::file_diff::SourceText;
    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn every_line_is_in_one_part_and_a_file_that_fits_is_whole(
            texts in prop::collection::vec(prop::collection::vec("[a-zé ]{0,30}", 0..40), 1..12),
            max_bytes in 100..2000usize,
        ) {
            let added = |(number, lines): (usize, Vec<String>)| {
                let new = SourceText { lines, has_crlf: false };
                FileDiff::new(number.to_string(), number.to_string(), SourceText::default(), Some(new)).unwrap()
            };
            let files: Vec<_> = texts.into_iter().enumerate().map(added).collect();
            let parts = Part::whole(&files).split(&files, max_bytes);
            prop_assert!(parts.iter().all(|part| part.size <= max_bytes));
            for (number, file) in files.iter().enumerate() {
                let own: Vec<_> = parts.iter().flat_map(|part| &part.sections).filter(|it| it.file == number).collect();
                let lines: Vec<_> = own.iter().flat_map(|section| section.lines.clone()).collect();
                prop_assert_eq!(lines, (0..file.lines.len()).collect::<Vec<_>>());
                prop_assert_eq!(own.len() == 1, file.size() <= max_bytes);
            }
        }
    }
}
