//! The lenient dialect's fixed stack of open arrays and objects.

use crate::HazardKind;

const LEVELS: usize = 1024;

/// One bit per open container, set for an object.
#[derive(Clone, Debug, Default)]
pub(crate) struct Nesting {
    objects: [u64; LEVELS / 64],
    depth: usize,
}

impl Nesting {
    pub(crate) const EMPTY: Self = Self {
        objects: [0; LEVELS / 64],
        depth: 0,
    };

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.depth == 0
    }

    /// Whether the innermost open container is an object.
    #[inline]
    pub(crate) fn in_object(&self) -> bool {
        let level = self.depth.wrapping_sub(1);
        let word = self.objects.get(level / 64);
        word.is_some_and(|word| word >> (level % 64) & 1 == 1)
    }

    #[inline]
    pub(crate) fn open(&mut self, is_object: bool) -> Result<(), HazardKind> {
        let word = self.objects.get_mut(self.depth / 64);
        let word = word.ok_or(HazardKind::TooDeep)?;
        let bit = self.depth % 64;
        *word = *word & !(1 << bit) | u64::from(is_object) << bit;
        self.depth += 1;
        Ok(())
    }

    #[inline]
    pub(crate) fn close(&mut self, is_object: bool) -> Result<(), HazardKind> {
        if self.is_empty() || self.in_object() != is_object {
            return Err(HazardKind::NotJson);
        }
        self.depth -= 1;
        Ok(())
    }
}
