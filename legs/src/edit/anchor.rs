//! An edit that is given as text to find and text to put there.
//!
//! A line end in that text matches LF or CRLF.

use crate::nearest;

const ABSENT: &str = "`find` does not occur";
const NAMED_LINES: usize = 10;

/// The line of `find`, and `text` with it replaced. `file` is for the message.
pub fn replace(
    text: &str,
    find: &str,
    replace: &str,
    file: &str,
) -> Result<(usize, String), String> {
    let (at, edited) = replace_once(text, find, replace).map_err(|problem| {
        let hint = (problem == ABSENT).then(|| nearest::text(find, text));
        format!("{problem} in {file}{}", hint.unwrap_or_default())
    })?;
    Ok((line_of(text, at), edited))
}

fn line_of(text: &str, offset: usize) -> usize {
    text[..offset].matches('\n').count() + 1
}

/// The offset of `find`, and `text` with it replaced.
fn replace_once(text: &str, find: &str, replace: &str) -> Result<(usize, String), String> {
    if find.is_empty() {
        return Err("`find` is empty, so it matches everywhere".into());
    }
    let crlf = !text.contains(find) && text.contains("\r\n");
    let [find, replace] =
        [find, replace].map(|it| it.replace('\n', if crlf { "\r\n" } else { "\n" }));
    let at = text.find(&find).ok_or(ABSENT)?;
    // Searching from both ends also sees occurrences that overlap.
    if text.rfind(&find) != Some(at) {
        let starts = std::iter::successors(Some(at), |&at| {
            let next = text.ceil_char_boundary(at + 1);
            Some(next + text[next..].find(&find)?)
        });
        let lines = starts
            .take(NAMED_LINES + 1)
            .map(|at| line_of(text, at).to_string());
        let mut lines = Vec::from_iter(lines);
        lines
            .iter_mut()
            .skip(NAMED_LINES)
            .for_each(|it| *it = "and more".into());
        return Err(format!(
            "`find` occurs several times, at lines {},",
            lines.join(", ")
        ));
    }
    if find == replace {
        return Err("the edit changes nothing".into());
    }
    Ok((at, text.replacen(&find, &replace, 1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_occurrences_are_several() {
        let several = replace_once("éééx\néé", "éé", "b").unwrap_err();
        assert!(several.contains("lines 1, 1, 2,"), "{several}");
        assert_eq!(replace_once("xaa", "aa", "b"), Ok((1, "xb".into())));
    }

    #[test]
    fn an_anchor_of_several_lines_fits_a_crlf_file() {
        let edited = replace_once("a\r\nb\r\n", "a\nb", "b\na");
        assert_eq!(edited, Ok((0, "b\r\na\r\n".into())));
    }
}
