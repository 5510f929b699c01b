//! Valid documents after the accidents and attacks that bodies meet.

use arbitrary::Unstructured;

use super::bytes::SIGNIFICANT;
use super::document::document;
use super::draw::Draw;
use super::short::FRAGMENTS;

/// A valid document with one to three things done to it.
pub(super) fn damaged(source: &mut Unstructured<'_>) -> Vec<u8> {
    // Drawn first, so that a document which exhausts the source is still damaged in every way.
    let plan = source.bytes(source.len().min(24)).unwrap_or_default();
    let plan = &mut Unstructured::new(plan);
    let mut bytes = document(source).bytes;
    for _ in 0..=plan.below(3) {
        damage(plan, &mut bytes);
    }
    bytes
}

fn damage(plan: &mut Unstructured<'_>, bytes: &mut Vec<u8>) {
    let at = plan.below(bytes.len() + 1);
    let next = (at + 1).min(bytes.len());
    let some = (next + plan.below(12)).min(bytes.len());
    let (range, replacement) = match plan.below(12) {
        0 => (at..bytes.len(), Vec::new()),
        1 => {
            let colon = bytes.iter().skip(at).position(|&byte| byte == b':');
            return bytes.truncate(at + colon.map_or(0, |distance| distance + 1));
        }
        2 => (at..next, Vec::new()),
        3 => (at..some, Vec::new()),
        4 => (at..at, bytes[at..some].to_vec()),
        5 => (at..next, vec![plan.pick(SIGNIFICANT)]),
        6 => (at..next, vec![plan.below(256) as u8]),
        7 | 8 => (at..at, plan.pick(FRAGMENTS).to_vec()),
        9 => (0..0, plan.pick(FRAGMENTS).to_vec()),
        10 => {
            let lost = plan.pick(b",:\"]} \\");
            return bytes.retain(|&byte| byte != lost);
        }
        _ => (0..bytes.len(), transcoded(plan, bytes)),
    };
    bytes.splice(range, replacement);
}

/// UTF-16 or UTF-32 in either byte order, which Python and Jackson detect and decode.
fn transcoded(plan: &mut Unstructured<'_>, bytes: &[u8]) -> Vec<u8> {
    let mark = plan.pick(&["", "\u{feff}"]);
    let text = format!("{mark}{}", String::from_utf8_lossy(bytes));
    let (narrow, wide) = (text.encode_utf16(), text.chars().map(u32::from));
    match plan.below(4) {
        0 => Vec::from_iter(narrow.map(u16::to_le_bytes)).into_flattened(),
        1 => Vec::from_iter(narrow.map(u16::to_be_bytes)).into_flattened(),
        2 => Vec::from_iter(wide.map(u32::to_le_bytes)).into_flattened(),
        _ => Vec::from_iter(wide.map(u32::to_be_bytes)).into_flattened(),
    }
}
