//! Follows the depth across a word without visiting its brackets one by one.

use super::word::{Word, low_halves};

/// The depth after a word's brackets, or `None` if they may take it past `max`.
///
/// `None` is certain unless `max` is under 64 and a closer came at depth zero.
#[inline(always)]
pub(super) fn after<W: Word>(depth: u64, openers: W, closers: W, max: u64) -> Option<u64> {
    let (opened, closed) = (openers.lanes(), closers.lanes());

    // Usually no lane has enough brackets to reach zero or the limit, whatever their order.
    let (mut level, mut may_hit_zero, mut may_pass_max) = (depth, false, false);
    for (opened, closed) in opened.as_ref().iter().zip(closed.as_ref()) {
        let (up, down) = (
            u64::from(opened.count_ones()),
            u64::from(closed.count_ones()),
        );
        may_hit_zero |= down > level;
        level = level.wrapping_add(up);
        may_pass_max |= level > max;
        level = level.wrapping_sub(down);
    }
    if !(may_hit_zero | may_pass_max) {
        return Some(level);
    }

    let dips = greatest_lead(closers, openers).lanes();
    let peaks = greatest_lead(openers, closers).lanes();
    let mut level = depth;
    for lane in 0..W::LANES {
        // Ignoring the closers at depth zero ends the same as starting that much deeper.
        level = level.max(dips.as_ref()[lane]);
        if level + peaks.as_ref()[lane] > max {
            return None;
        }
        level += u64::from(opened.as_ref()[lane].count_ones());
        level -= u64::from(closed.as_ref()[lane].count_ones());
    }
    Some(level)
}

/// For each lane, the most by which the marks of `leader` outnumber those of `rival` in any prefix.
///
/// Each field holds that lead, and how much of it the rival has made up by the field's end. Two
/// neighbours combine into a field twice as wide, until one fills the lane.
#[inline(always)]
fn greatest_lead<W: Word>(leader: W, rival: W) -> W {
    let (mut lead, mut made_up) = (leader, rival);
    macro_rules! combine {
        ($($half:literal)*) => {$(
            let low = low_halves::<W>($half);
            let (first_lead, second_lead) = (lead & low, lead.lanes_shr($half) & low);
            let (first_made_up, second_made_up) = (made_up & low, made_up.lanes_shr($half) & low);
            let cancelled = fields_min(first_made_up, second_lead, $half);
            lead = first_lead.lanes_add(second_lead).lanes_sub(cancelled);
            made_up = first_made_up.lanes_add(second_made_up).lanes_sub(cancelled);
        )*};
    }
    combine!(1 2 4 8 16 32);
    let _ = made_up;
    lead
}

/// The smaller of `a` and `b` in each field of `2 * half` bits, where neither is over `half`.
#[inline(always)]
fn fields_min<W: Word>(a: W, b: W, half: u32) -> W {
    if half == 1 {
        return a & b;
    }
    // Each field's top bit stops the borrow, which where `a < b` sets the rest of the high half.
    let low = low_halves::<W>(half);
    let top = !low & !low.lanes_shl(half - 1);
    let a_is_less = (a | top).lanes_sub(b).lanes_shr(half - 1);
    b ^ (a ^ b) & a_is_less
}
